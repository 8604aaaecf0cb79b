import { findingsFeedback } from '../../agents/prompts/feedback.js';
import type { Overrides } from '../../domain/config.js';
import { refused } from '../../domain/errors.js';
import type { Objection } from '../../domain/objection.js';
import { isUrl } from '../../domain/repo-name.js';
import type { EndedRun } from '../../domain/run.js';
import type { Env } from '../../git/git.js';
import type { RunFolder } from '../../store/run-folder.js';
import { runsOfTask } from '../../store/task-lock.js';
import { guidanceOf } from '../agent/briefing.js';
import { retentionOf } from '../ending/retention.js';
import { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';
import { objectionTo } from '../rounds.js';
import type { NewRun } from './admit.js';
import { readSource } from './source.js';

/**
 * A new run of an ended run's task: from its branch, against its base, and under today's configuration. A review is
 * made again, of the same commits.
 */
export async function draftRetry(
  folder: RunFolder,
  { text, ...flags }: { text?: string } & Overrides,
  env: Env,
): Promise<NewRun> {
  const old = new OpenRun(folder);
  const { spec } = old;
  const ended = endedView(folder);
  const question =
    ended.outcome.reason === 'needs_input' ? `The coder asked: ${ended.outcome.message}\n\nThe answer: ` : '';
  const added = text?.trim() ? [question + text] : [];
  assertWillBeHeard(folder, added);

  const given = Object.entries(flags).filter(([, value]) => value !== undefined && String(value) !== '');
  const { source } = await readSource({
    ...spec.overrides,
    ...Object.fromEntries(given),
    mode: spec.mode,
    repo: spec.repo,
    home: folder.home,
    base: await baseToRead(old),
    config: spec.configFile,
    env,
    inputs: spec.task.file ? [spec.task.file] : [],
  });

  const { base, start, objection } = await workOf(old, ended);
  return {
    ...source,
    base: { ref: spec.base.ref, commit: base },
    task: spec.task,
    start,
    preflight: false,
    board: spec.board && { id: spec.board.id, folder: spec.board.folder },
    retry: {
      of: spec.id,
      guidance: [...guidanceOf(folder), ...added],
      objection,
      publishAs: spec.retry?.publishAs ?? spec.branch,
    },
  };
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
async function workOf(old: OpenRun, ended: EndedRun): Promise<{ base: string; start: string; objection?: Objection }> {
  const { id, mode, base, branch, start } = old.spec;
  if (ended.settlement?.result === 'discarded') return { base: base.commit, start: base.commit };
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

function standingObjection(old: OpenRun, { round, outcome }: EndedRun): Objection | undefined {
  const latest = objectionTo(old, round);
  if (latest) return latest;
  // Findings that blocked nothing are still what a retry's text is likely to refer to.
  const judgement = judgementOf(old, round);
  if (judgement) {
    const open = judgement.findings.some(({ dismissed }) => !dismissed);
    return open ? { ending: outcome, feedback: findingsFeedback(judgement) } : undefined;
  }
  // The last round was cut short. What it was meant to answer stands, unless the checks have shown it answered.
  const earlier = objectionTo(old, round - 1);
  const answered = isVerified(old, round) && (earlier?.ending.reason !== 'blockers' || outcome.status === 'shipped');
  return answered ? undefined : earlier;
}
