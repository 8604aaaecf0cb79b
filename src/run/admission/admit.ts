import type { Config } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import { agentOf } from '../../domain/rivals/rivals.js';
import type { Job, Source } from '../../domain/spec.js';
import { FORMAT, type Spec } from '../../domain/spec.js';
import { until } from '../../files/watch.js';
import type { Env } from '../../git/git.js';
import { shownAs } from '../../store/contest.js';
import type { Home } from '../../store/home.js';
import { RunFolder } from '../../store/run-folder.js';
import { markUnreleased, namesOf, newId, removeRun } from '../../store/runs.js';
import { supersedeEarlier } from '../../store/succession.js';
import { takeTask } from '../../store/task-lock.js';
import { workRoot } from '../../store/work-root.js';
import { withShownId, withShownTitle } from '../environment/redact.js';
import { OpenRun } from '../open-run.js';
import { freezeHiddenTests, warningsOfHidden } from './hidden-tests.js';
import { assertFollows, assertJoinable } from './joining.js';
import { arrive, leaseFor, warningsOfFailover } from './moved.js';
import { assertChecked } from './safeguards.js';

/** A spec before it has an identity and a deadline. */
export type NewRun = Source & Job & Partial<Pick<Spec, 'start' | 'id' | 'lease' | 'deadline'>>;

export type Draft = NewRun & Pick<Spec, 'server'> & Partial<Pick<Spec, 'workflowId' | 'execution'>>;

export interface Admission {
  run: RunFolder;
  /** True when the task had a live run already, and `run` is that one. */
  joined: boolean;
}

/** Ends the run that has a task, if no workflow will take it any further. */
export type Vacate = (holder: RunFolder) => Promise<void>;

/** How long to wait for the task's previous run, which is ending, to finish cleaning up. */
const RELEASE_MS = 90_000;

/**
 * Freezes a run's spec and environment in a new folder, and takes its task's lock or joins the run that has it.
 * `prepare` is what should be spent neither on a draft that is refused, nor out of the run's time.
 */
export async function admit(
  home: Home,
  draft: Draft,
  env: Env,
  vacate?: Vacate,
  prepare?: () => Promise<void>,
): Promise<Admission> {
  if (draft.mode === 'task' || draft.mode === 'review') assertChecked(draft.config, draft.task);
  await prepare?.();
  await home.create();
  const run = new RunFolder(home, draft.id ?? newId());
  const take = () => takeTask(run, (earlier) => assertFollows(run.spec, earlier));
  let holder: RunFolder | undefined;
  try {
    await markUnreleased(run);
    await Promise.all([run.keepFirst('env', env), run.keepFirst('spec', freeze(home, run.id, draft, env))]);
    await freezeHiddenTests(run, env);
    holder = await take();
    if (holder !== run && !holder.has('ending')) await vacate?.(holder);
    while (holder.has('ending') || shownAs(holder).has('outcome')) {
      await awaitRelease(holder);
      holder = await take();
    }
    if (holder !== run) assertJoinable(run.spec, holder);
  } finally {
    if (holder !== run) await removeRun(run);
  }
  // Opening the spec refuses a run in a format that this version must not write to.
  if (holder.spec) holder.events.append({ type: 'run.started' });
  await supersedeEarlier(holder);
  if (holder === run && run.spec.lease) await arrive(new OpenRun(run));
  return { run: holder, joined: holder !== run };
}

function freeze(home: Home, id: string, draft: Draft, env: Env): Spec {
  const now = Date.now();
  const given = { env, spec: draft };
  const shown = draft.mode === 'merge' ? draft : { ...draft, task: withShownTitle(draft.task, given) };
  if (shown.mode !== 'merge' && !draft.board && !draft.retry) shown.task = withShownId(shown.task, given);
  const { branch, workflowId } = namesOf(shown.task.id, id);
  return {
    format: FORMAT,
    host: home.host,
    ...shown,
    id,
    lease: leaseFor(home, draft),
    warnings: [
      ...draft.warnings,
      ...(draft.mode === 'merge' ? [] : warningsOfHidden(draft, draft.task)),
      ...warningsOfFailover(draft),
    ],
    workflowId: draft.workflowId ?? workflowId,
    start: draft.start ?? draft.base.commit,
    branch,
    config: configOf(draft),
    workRoot: workRoot(home, env),
    startedAt: new Date(now).toISOString(),
    deadline: draft.deadline ?? new Date(now + draft.config.timeout).toISOString(),
  };
}

function configOf(draft: Draft): Config {
  if (draft.mode !== 'task') return draft.config;
  const { config, rival, partsOn } = draft;
  // Each of a board's tasks has had its own exam.
  if (partsOn) return { ...config, examiner: undefined };
  return rival && !rival.isReplaced ? { ...config, agent: agentOf(config, rival.name) } : config;
}

async function awaitRelease(previous: RunFolder): Promise<void> {
  const giveUpAt = Date.now() + RELEASE_MS;
  await until(previous.dir, () => (previous.custody !== 'held' || Date.now() > giveUpAt ? true : undefined));
  if (previous.custody === 'released') return;
  throw refused(
    `The task's last run, ${previous.id}, has ended but still holds its worktree or processes. See why with "gaffer show ${previous.id}", then run "gaffer reconcile".`,
  );
}
