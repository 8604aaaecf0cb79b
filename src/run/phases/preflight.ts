import { nameOf } from '../../domain/base.js';
import { blocks, type CheckRun, describeResult } from '../../domain/check.js';
import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { ROUTINE } from '../../domain/preflight-note.js';
import { holdsContest } from '../../domain/rivals/rivals.js';
import { startsFinished } from '../../domain/spec.js';
import { MARKED_FINISHED } from '../../domain/task.js';
import { clip, short, some } from '../../domain/text.js';
import { findMentions, type Mention } from '../../git/history.js';
import { supersedeEarlier } from '../../store/succession.js';
import { rejoinBoard } from '../admission/rejoin.js';
import { assertStartable, preparedBase, recordBaseline, runBaseline, warnOfRed } from '../checks/baseline.js';
import { quickBaseline } from '../checks/beside.js';
import { inCheckTurn } from '../checks/check-worktree.js';
import { doneWhenCommand, hasDoneWhen, lookForItems } from '../checks/done-when.js';
import { warnOfWithheld } from '../environment/withheld.js';
import type { OpenRun } from '../open-run.js';
import { ownCommits } from '../own-commits.js';
import { keepCandidate } from '../rounds.js';
import type { Steps } from '../steps.js';
import { createBranch } from '../workspace.js';

export const hintsFor = (run: OpenRun): string[] => [
  ...(run.stored('preflight')?.hints ?? []),
  ...(run.stored('baseline')?.hints ?? []),
];

/** Asks the repository whether the task is done already, and whether its checks can run at all. */
export async function preflight(run: OpenRun): Promise<Halt | undefined> {
  run.record({ type: 'run.started' });
  if (run.lead !== run) return adoptPreflight(run, run.lead);
  // The command that admitted the run may have been killed before it did these.
  await supersedeEarlier(run.folder);
  await rejoinBoard(run.folder);
  run.enter('preflight', 1);
  const { done, note } = await run.once('preflight', () => examine(run));
  run.record({ type: 'preflight.finished', done, note });
  await warnOfWithheld(run);
  if (startsFinished(run.spec)) await adoptFinishedWork(run);
  return done ? final(ending('already_done', 'preflight', note)) : undefined;
}

/** Rivals share the baseline of the run that holds their contest. */
async function adoptPreflight(run: OpenRun, lead: OpenRun): Promise<undefined> {
  run.enter('preflight', 1);
  for (const { check } of lead.events.of('baseline.finished')) recordBaseline(run, check);
  const { note } = await run.once('preflight', () => lead.stored('preflight') as Steps['preflight']);
  run.record({ type: 'preflight.finished', done: false, note });
}

/** The coding phase starts no coder for a round that has its candidate. */
async function adoptFinishedWork(run: OpenRun): Promise<void> {
  await run.guarded(() => createBranch(run));
  await keepCandidate(run, 1, async () => run.spec.start);
}

const mayFindDone = ({ spec }: OpenRun): boolean => spec.mode === 'task' && spec.preflight;

async function examine(run: OpenRun): Promise<Steps['preflight']> {
  const { base, mode } = run.spec;
  if (run.task.finished && mayFindDone(run)) return { done: true, note: MARKED_FINISHED, hints: [] };
  const [mentions, baseline] = await Promise.all([mode === 'task' ? mentionsOfTask(run) : [], baselineNow(run)]);
  const hints = mentions.map(
    (it) =>
      `Commit ${describeMention(it)}, ${it.onBase ? `on ${nameOf(base)}` : 'outside the base'}, mentions this task.`,
  );
  if (!baseline) {
    return {
      done: false,
      note: [...hints, ROUTINE.beside(nameOf(base))].join(' '),
      hints,
      beside: true,
    };
  }

  const evidence = mayFindDone(run) && !baseline.some(blocks) && (await evidenceOfDone(run));
  if (evidence) {
    const commits = mentions.filter(({ onBase }) => onBase).map(describeMention);
    const note = [
      `Already done on ${nameOf(base)}.`,
      commits.length > 0 ? `Commits: ${commits.join(', ')}.` : 'No commit mentions the task.',
      ...evidence,
      ...baseline.map((check) => `Check "${check.name}" ${describeResult(check)}.`),
    ];
    return { done: true, note: note.join(' '), hints: [] };
  }

  hints.push(...(await warnOfRed(run, baseline)));
  const nothing = baseline.length > 0 ? ROUTINE.green(nameOf(base)) : ROUTINE.noChecks();
  return { done: false, note: hints.join(' ') || nothing, hints };
}

/** Undefined if the baseline is left to run beside the coder. */
async function baselineNow(run: OpenRun): Promise<CheckRun[] | undefined> {
  const { mode, base } = run.spec;
  const mayBeDone =
    mayFindDone(run) && hasDoneWhen(run.task) && (await lookForItems(run, base.commit)).missing.length === 0;
  if (mode === 'task' && !mayBeDone && !startsFinished(run.spec) && !holdsContest(run.spec)) return quickBaseline(run);
  const onResult = (check: CheckRun) => {
    recordBaseline(run, check);
    // Commits under review may bring the check's program with them.
    if (mode === 'task') assertStartable(run, check);
  };
  return runBaseline(run, { inTurn: inCheckTurn, onResult });
}

async function mentionsOfTask(run: OpenRun): Promise<Mention[]> {
  const { base } = run.spec;
  const { task } = run;
  const [mentions, own] = await Promise.all([
    findMentions(run.git, base.commit, [task.id, ...task.keywords]),
    ownCommits(run),
  ]);
  return mentions.filter(({ commit }) => !own.includes(commit));
}

/** Sentences that show each `done_when` item to hold on the base. False if one does not, or there is none. */
async function evidenceOfDone(run: OpenRun): Promise<string[] | false> {
  const { found, missing } = await lookForItems(run, run.spec.base.commit);
  if (missing.length > 0) return false;
  const evidence = found.length > 0 ? [`Found: ${some(found, 20)}.`] : [];
  const command = doneWhenCommand(run);
  if (command) {
    const worktree = await preparedBase(run);
    const result = await inCheckTurn(run, () => worktree.check(command));
    if (blocks(result)) return false;
    evidence.push(`"${command.command}" ${describeResult(result)}.`);
  }
  return evidence.length > 0 && evidence;
}

const describeMention = ({ commit, subject }: Mention): string => `${short(commit)} "${clip(subject, 100)}"`;
