import { loadBoard } from '../../config/board.js';
import { loadTask } from '../../config/task-file.js';
import { type Overrides, overridden } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import { isUrl } from '../../domain/repo-name.js';
import type { EndedRun } from '../../domain/run.js';
import type { Retry, Source } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import type { Env } from '../../git/git.js';
import type { RunFolder } from '../../store/run-folder.js';
import { lineOf } from '../../store/succession.js';
import { runsOfTask } from '../../store/task-lock.js';
import { guidanceOf } from '../agent/briefing.js';
import { originalOf } from '../agent/originals.js';
import { retentionOf } from '../ending/retention.js';
import { OpenRun } from '../open-run.js';
import { reviewsBefore } from '../review-context.js';
import type { NewRun } from './admit.js';
import { catchUp, type Work } from './catch-up.js';
import { coderHadFinished, commitsByHand, conversationOf, standingObjection } from './left-off.js';
import { readSource } from './source.js';

/**
 * A new run of an ended run's task: from its branch, against its base, and under today's configuration. A review is
 * made again, of the same commits.
 */
export async function draftRetry(
  folder: RunFolder,
  { text, takeover, ...flags }: { text?: string } & Pick<Retry, 'takeover'> & Overrides,
  env: Env,
): Promise<NewRun> {
  const old = new OpenRun(folder);
  const { spec } = old;
  if (spec.mode === 'merge') throw refused(`Run ${spec.id} is a merge. See what is left to merge with: gaffer inbox`);
  const ended = endedView(folder);
  const asker = spec.mode === 'plan' ? 'planner' : 'coder';
  const question =
    ended.outcome.reason === 'needs_input'
      ? `The ${asker} asked: ${originalOf(folder, ended.outcome.message)}\n\nThe answer: `
      : '';
  const added = text?.trim() ? [question + text] : [];
  assertWillBeHeard(folder, added);

  const source = await sourceAgain(old, flags, env);
  const asked = added.length > 0 || takeover !== undefined;
  const task = ended.outcome.reason === 'tests_changed' ? await withTestsToChange(spec.task) : spec.task;
  const { base, start, builtOn, conflicted, ...inherited } = await inheritFrom(old, ended, asked);
  if (task !== spec.task && inherited.objection && !conflicted) {
    // The user has answered the objection, and a coder that heard it would put the tests back.
    Object.assign(inherited, { objection: undefined, finished: asked ? undefined : { summary: ended.summary } });
  }
  // Work that was only brought up to date spends a round on its checks, and must have one left for a coder.
  const rounds = Math.max(source.config.rounds, inherited.finished && inherited.caughtUpWith ? 2 : 1);
  const draft = {
    ...source,
    config: { ...source.config, rounds },
    base: { ...spec.base, commit: base },
    task,
    start,
    retry: {
      of: spec.id,
      guidance: [...guidanceOf(folder), ...added],
      publishAs: lineOf(spec),
      takeover,
      ...inherited,
    },
  };
  if (spec.mode === 'review') return { ...draft, mode: 'review' };
  if (spec.mode === 'plan') return { ...draft, mode: 'plan', planDir: spec.planDir };
  const board = spec.board && { id: spec.board.id, folder: spec.board.folder };
  return { ...draft, mode: 'task', preflight: false, builtOn: builtOn ?? [], partsOn: spec.partsOn, board };
}

/** The user was told to add to the task's `changes_tests`, so that is read again. The task outlives its file. */
async function withTestsToChange(task: Task): Promise<Task> {
  const { file, id } = task;
  if (!file) return task;
  const inBoard = async () => (await loadBoard(file, { deliver: 'merge' })).find((it) => it.id === id);
  const today = await loadTask(file, { id })
    .catch(inBoard)
    .catch(() => undefined);
  const changes_tests = today?.changes_tests ?? [];
  return changes_tests.every((glob) => task.changes_tests?.includes(glob)) ? task : { ...task, changes_tests };
}

/** A run's source under today's configuration, with the flags that it was given and then these. */
export async function sourceAgain(old: OpenRun, flags: Overrides, env: Env): Promise<Source> {
  const { overrides, config, mode, repo, configFile } = old.spec;
  const { task } = old;
  const { source } = await readSource({
    ...overridden(overrides, flags, config.agent.kind),
    ...{ mode, repo, home: old.folder.home, base: await baseToRead(old), config: configFile, env },
    inputs: task.file ? [task.file] : [],
  });
  return { ...source, baseNamed: old.spec.baseNamed };
}

function endedView(folder: RunFolder): EndedRun {
  const run = folder.view();
  if (!run.outcome) throw refused(`Run ${run.id} is still going. Steer it, or stop it before you retry it.`);
  if (run.custody !== 'retained') return run as EndedRun;
  const { cause, fix } = retentionOf(folder);
  throw refused(`Run ${run.id} still holds its work. ${cause} ${fix}`);
}

/** A retry joins the task's live run, if it has one, and that run would never see the new text. */
function assertWillBeHeard(old: RunFolder, added: string[]): void {
  const latest = runsOfTask(old.home, old.spec).at(-1);
  if (!latest || latest.has('outcome') || added.every((text) => guidanceOf(latest).includes(text))) return;
  throw refused(`The task has a later run, ${latest.id}, which is still going. Steer that, or stop it first.`);
}

/** The base by name where that still exists, since delivery may need a branch to aim at. */
async function baseToRead({ git, spec: { base, repo } }: OpenRun): Promise<string> {
  const branches = isUrl(repo) ? 'refs/remotes/origin' : 'refs/heads';
  return (await git.resolve(`${branches}/${base.ref}`))[0] ? base.ref : base.commit;
}

/** The work to go on from, what it is measured against, and what stands against it. */
async function workOf(old: OpenRun, ended: EndedRun): Promise<Work> {
  const { id, mode, base, branch, start } = old.spec;
  // The user may have added commits to the branch since.
  const [tip, saved] = await old.git.resolve(`refs/heads/${branch}`, ended.commit ?? start);
  const work = tip ?? saved;
  if (!work) throw refused(`The work of run ${id} is no longer in the repository. Start afresh with "gaffer run".`);
  return {
    base: old.events.of('commit.created').at(-1)?.base ?? base.commit,
    start: work,
    objection: mode === 'task' ? standingObjection(old, ended) : undefined,
  };
}

type Inherited = Work & Pick<Retry, 'conversation' | 'byHand' | 'finished' | 'reviewed'>;

/** `asked` is whether the person has given the coder something more to do, or will do it themselves. */
async function inheritFrom(old: OpenRun, ended: EndedRun, asked: boolean): Promise<Inherited> {
  const { mode, base } = old.spec;
  if (ended.settlement?.result === 'discarded') return catchUp(old, { base: base.commit, start: base.commit });
  const left = await workOf(old, ended);
  if (mode !== 'task') return left;

  const byHand = await commitsByHand(old, ended, left.start);
  const work = await catchUp(old, left);
  // Shipped work that has not changed has nothing left to check, so its retry can only be meant for the coder.
  const unchecked = ended.outcome.status !== 'shipped' || work.caughtUpWith || byHand.length > 0;
  const going = {
    ...work,
    byHand,
    conversation: conversationOf(old),
    reviewed: reviewsBefore(old, ended.round + 1).at(-1),
  };
  if (asked || work.conflicted || !unchecked || !coderHadFinished(old, ended)) return going;
  // The checks still look for the markers of a conflict that the coder was given.
  const objection = work.objection && { ...work.objection, merge: undefined };
  return { ...going, objection, finished: { summary: ended.summary } };
}
