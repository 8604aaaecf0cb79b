import type { Overrides } from '../../domain/config.js';
import { overridden } from '../../domain/config.js';
import { invalidInput, refused } from '../../domain/errors.js';
import { inMiB, LIMITS } from '../../domain/limits.js';
import type { Objection } from '../../domain/objection.js';
import { isUrl } from '../../domain/repo-name.js';
import type { EndedRun } from '../../domain/run.js';
import type { Retry, RivalPlace, Source, Spec } from '../../domain/spec.js';
import { foundationIds, partsBranchOf } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import { shellLine } from '../../domain/text.js';
import { forkOf } from '../../git/fork.js';
import type { Env } from '../../git/git.js';
import { faceOf } from '../../store/contest.js';
import type { RunFolder } from '../../store/run-folder.js';
import { latestOf, lineOf, runsBefore, targetOf } from '../../store/succession.js';
import { guidanceOf } from '../agent/briefing.js';
import { originalOf } from '../agent/originals.js';
import { retentionOf } from '../ending/retention.js';
import { OpenRun } from '../open-run.js';
import { reviewsBefore } from '../review-context.js';
import type { NewRun } from './admit.js';
import type { Start } from './catch-up.js';
import { catchUp } from './catch-up.js';
import { coderHadFinished, commitsByHand, conversationOf, standingObjection } from './left-off.js';
import { readSource } from './source.js';
import { withExamTests } from './take-exam.js';
import { taskToday } from './task-today.js';

type Asked = { text?: string; takeExam?: true | string[] } & Pick<Retry, 'takeover'> & Overrides;

/**
 * A new run of an ended run's task: from the branch of its latest retry, against its base, and under today's
 * configuration and task file. A review is made again, of the same commits.
 */
export async function draftRetry(named: RunFolder, asked: Asked, env: Env): Promise<NewRun> {
  const { text, takeover, takeExam, ...flags } = asked;
  assertFits(text);
  const folder = lastEnded(named);
  const old = new OpenRun(folder);
  const { spec } = old;
  if (spec.mode === 'merge') throw refused(`Run ${spec.id} is a merge. See what is left to merge with: gaffer inbox`);
  const ended = endedView(folder);
  const task = spec.mode === 'task' ? await taskToday(spec.task) : spec.task;
  const isReworded = task.prompt !== spec.task.prompt;
  const asker = spec.mode === 'plan' ? 'planner' : 'coder';
  const isQuestion = ended.outcome.reason === 'needs_input' && !ended.settlement;
  if (isQuestion && folder.id !== named.id) {
    throw refused(`The task was retried as run ${folder.id}, in which the ${asker} asks: ${ended.outcome.message}`);
  }
  if (isQuestion && !text?.trim() && !takeover && !isReworded) {
    throw refused(`The ${asker} waits for your answer: ${shellLine('gaffer', 'retry', spec.id, 'your answer')}`);
  }
  const question = isQuestion ? `The ${asker} asked: ${originalOf(folder, ended.outcome.message)}\n\nThe answer: ` : '';
  const added = text?.trim() ? [question + text] : [];

  const source = await sourceAgain(old, flags, env);
  const { base, start, builtOn, conflicted, ...inherited } = await inheritFrom(old, ended, {
    isAsked: added.length > 0 || takeover !== undefined || isReworded || wantsRivals(flags),
    isAllowed: isNowAllowed(ended, spec.task, task),
    takeExam,
  });
  // Work that was only brought up to date spends a round on its checks, and must have one left for a coder.
  const rounds = Math.max(source.config.rounds, inherited.finished && (inherited.caughtUpWith || takeExam) ? 2 : 1);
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
      accepted: ended.settlement?.result === 'discarded' ? undefined : spec.retry?.accepted,
      ...inherited,
    },
  };
  const rival = ended.settlement?.result === 'discarded' || wantsRivals(flags) ? undefined : rivalAgain(spec, flags);
  if (spec.mode === 'review') return { ...draft, mode: 'review' };
  if (spec.mode === 'plan') return { ...draft, mode: 'plan', planDir: spec.planDir };
  return { ...draft, mode: 'task', preflight: false, builtOn, partsOn: spec.partsOn, board: placeAgain(spec), rival };
}

/** A run with no coder, which gives the work on a run's branch its checks, its proof and its review, and delivers nothing. */
export async function draftEvidence(folder: RunFolder, flags: Overrides, env: Env): Promise<NewRun> {
  const { board, ...draft } = await draftWithoutCoder(folder, { ...flags, deliver: 'branch' }, env);
  return { ...draft, overrides: overridden(folder.spec.overrides, flags), board: board && { ...board, only: true } };
}

/** A run of one round, whose candidate is the work on an ended run's branch. */
export async function draftWithoutCoder(folder: RunFolder, flags: Overrides, env: Env) {
  const old = new OpenRun(folder);
  const { spec } = old;
  const ended = endedView(folder);
  const source = await sourceAgain(old, flags, env);
  const { base, start, builtOn, objection } = await whereItStands(old, ended);
  return {
    ...source,
    mode: 'task',
    config: { ...source.config, rounds: 1 },
    base: { ...spec.base, commit: base },
    task: await taskToday(old.task),
    start,
    builtOn,
    partsOn: partsBranchOf(spec),
    rival: rivalAgain(spec, flags),
    preflight: false,
    board: placeAgain(spec),
    retry: {
      of: spec.id,
      guidance: guidanceOf(folder),
      publishAs: lineOf(spec),
      accepted: spec.retry?.accepted,
      ...(await historyOf(old, ended, start)),
      ...withoutCoder(ended, objection),
    },
  } as const satisfies NewRun;
}

const placeAgain = ({ board }: Spec) => board && { id: board.id, folder: board.folder, needs: board.needs };

const wantsRivals = ({ rivals = 1 }: Overrides): boolean => Number(rivals) > 1;

/** The chosen rival goes on alone, with its own agent unless the flags name a new one. */
function rivalAgain(spec: Spec, flags: Overrides): RivalPlace | undefined {
  if (spec.mode !== 'task' || !spec.rival) return undefined;
  const isNew = (key: 'agent' | 'model') => flags[key] !== undefined && flags[key] !== spec.overrides[key];
  return isNew('agent') || isNew('model') ? { ...spec.rival, isReplaced: true } : spec.rival;
}

export function assertFits(text = ''): void {
  if (Buffer.byteLength(text) > LIMITS.taskBytes) throw invalidInput(`The text is over ${inMiB(LIMITS.taskBytes)}.`);
}

/** A retry that is still running is joined, if it was asked the same. */
function lastEnded(run: RunFolder): RunFolder {
  const latest = latestOf(run);
  return latest.has('outcome') || latest === run ? latest : (runsBefore(latest).at(-1) ?? faceOf(run));
}

/** Whether the user has answered a run's objection in the task's file. A coder that heard it would undo its work. */
function isNowAllowed({ outcome: { reason } }: EndedRun, before: Task, now: Task): boolean {
  const key = reason === 'tests_changed' ? 'changes_tests' : reason === 'protected_path' ? 'paths' : undefined;
  return key !== undefined && String(before[key] ?? []) !== String(now[key] ?? []);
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
  if (!run.outcome) throw refused(`Run ${run.id} is still running. Steer it, or stop it before you retry it.`);
  if (run.outcome.reason === 'moved')
    throw refused(`The work of run ${run.id} has moved to another host. See: gaffer show ${run.workflowId}`);
  if (run.custody !== 'retained') return run as EndedRun;
  const { cause, fix } = retentionOf(folder);
  throw refused(`Run ${run.id} still holds its work. ${cause} ${fix}`);
}

/** The base by name where that still exists, since delivery may need a branch to aim at. */
async function baseToRead({ git, spec: { base, repo } }: OpenRun): Promise<string> {
  const branches = isUrl(repo) ? 'refs/remotes/origin' : 'refs/heads';
  return (await git.resolve(`${branches}/${base.ref}`))[0] ? base.ref : base.commit;
}

/** The work to go on from, what it is measured against, and what stands against it. */
async function whereItStands(old: OpenRun, ended: EndedRun): Promise<Start> {
  const { git, spec } = old;
  // The user may have added commits to the branch since.
  const names = [`refs/heads/${spec.branch}`, ended.commit ?? spec.start, `refs/heads/${targetOf(old.folder)}`];
  const [tip, saved, target] = await git.resolve(...names);
  const start = tip ?? saved;
  if (!start) throw refused(`The work of run ${spec.id} is no longer in the repository. Start over with "gaffer run".`);
  let base = old.events.of('commit.created').at(-1)?.base ?? spec.base.commit;
  // What they have merged in from the target, or rebased the work onto, is no part of its change.
  const fork = start !== saved && target && (await forkOf(git, [start], base, [target]));
  if (fork && fork !== start && !(saved && (await git.contains(saved, fork)) && (await git.contains(start, base))))
    base = fork;
  const objection = spec.mode === 'task' ? standingObjection(old, ended) : undefined;
  return { base, start, builtOn: foundationIds(spec), objection };
}

const historyOf = async (old: OpenRun, ended: EndedRun, start: string) => ({
  byHand: await commitsByHand(old, ended, start),
  conversation: conversationOf(old),
  reviewed: reviewsBefore(old, ended.round + 1).at(-1),
});

/** The checks still look for the markers of a conflict that the coder was given. */
const withoutCoder = ({ summary }: EndedRun, objection?: Objection) => ({
  objection: objection && { ...objection, merge: undefined },
  finished: { summary },
});

type Inherited = Start & Pick<Retry, 'conversation' | 'byHand' | 'finished' | 'reviewed'>;

/** `isAsked` if the person has given the coder something more to do, or will do it themselves. */
async function inheritFrom(
  old: OpenRun,
  ended: EndedRun,
  { isAsked, isAllowed, takeExam }: Record<'isAsked' | 'isAllowed', boolean> & Pick<Asked, 'takeExam'>,
): Promise<Inherited> {
  const { mode, base } = old.spec;
  if (ended.settlement?.result === 'discarded') {
    if (takeExam) throw refused(`The work of run ${ended.id} was discarded.`);
    return catchUp(old, { base: base.commit, start: base.commit, builtOn: [] });
  }
  const left = await whereItStands(old, ended);
  if (takeExam) left.start = await withExamTests(old, left.start, takeExam);
  if (mode !== 'task') return left;

  const history = await historyOf(old, ended, left.start);
  const work = await catchUp(old, isAllowed ? { ...left, objection: undefined } : left);
  // Shipped work that has not changed has nothing left to check, so its retry can only be meant for the coder.
  const isUnchecked = ended.outcome.status !== 'shipped' || work.caughtUpWith || history.byHand.length > 0;
  const isFinished =
    !isAsked && !work.conflicted && isUnchecked && (isAllowed || takeExam || coderHadFinished(old, ended));
  return { ...work, ...history, ...(isFinished && withoutCoder(ended, work.objection)) };
}
