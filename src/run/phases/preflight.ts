import { blocks, type CheckRun, describeResult } from '../../domain/check.js';
import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { startsFinished } from '../../domain/spec.js';
import { MARKED_FINISHED } from '../../domain/task.js';
import { clip, short, some } from '../../domain/text.js';
import { findMentions, type Mention } from '../../git/history.js';
import { supersedeEarlier } from '../../store/succession.js';
import { rejoinBoard } from '../admission/rejoin.js';
import { preparedBase, runBaseline } from '../checks/baseline.js';
import { checkError } from '../checks/candidate.js';
import { inCheckTurn } from '../checks/check-worktree.js';
import { logTail } from '../checks/command.js';
import { adviceOnCopy } from '../checks/copy.js';
import { doneWhenCommand, lookForItems } from '../checks/done-when.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { ownCommits } from '../own-commits.js';
import { keepCandidate } from '../rounds.js';
import type { Steps } from '../steps.js';
import { createBranch } from '../workspace.js';

export const hintsFor = (run: OpenRun): string[] => run.stored('preflight')?.hints ?? [];

/** Asks the repository whether the task is done already, and whether its checks can run at all. */
export async function preflight(run: OpenRun): Promise<Halt | undefined> {
  run.record({ type: 'run.started' });
  // The command that admitted the run may have been killed before it did these.
  await supersedeEarlier(run.folder);
  await rejoinBoard(run.folder);
  run.enter('preflight', 1);
  const { done, note } = await run.once('preflight', () => examine(run));
  run.record({ type: 'preflight.finished', done, note });
  if (startsFinished(run.spec)) await adoptFinishedWork(run);
  return done ? final(ending('already_done', 'preflight', note)) : undefined;
}

/** The coding phase starts no coder for a round that has its candidate. */
async function adoptFinishedWork(run: OpenRun): Promise<void> {
  await run.guarded(() => createBranch(run));
  await keepCandidate(run, 1, async () => run.spec.start);
}

async function examine(run: OpenRun): Promise<Steps['preflight']> {
  const { base, mode, task } = run.spec;
  if (task.finished && run.spec.preflight) return { done: true, note: MARKED_FINISHED, hints: [] };
  const [mentions, baseline] = await Promise.all([mode === 'task' ? mentionsOfTask(run) : [], runBaseline(run)]);
  // Commits under review may bring the check's program with them.
  const unstartable = mode === 'task' && baseline.find(cannotStart);
  if (unstartable) throw new RunEnded(checkError(run, unstartable));

  const red = baseline.filter(blocks).map((check) => describeRed(run, check));
  const evidence = run.spec.preflight && red.length === 0 && (await evidenceOfDone(run));
  if (evidence) {
    const commits = mentions.filter(({ onBase }) => onBase).map(describeMention);
    const note = [
      `Already done on ${base.ref}.`,
      commits.length > 0 ? `Commits: ${commits.join(', ')}.` : 'No commit mentions the task.',
      ...evidence,
      ...baseline.map((check) => `Check "${check.name}" ${describeResult(check)}.`),
    ];
    return { done: true, note: note.join(' '), hints: [] };
  }

  const advice = red.length > 0 ? await adviceOnCopy(run) : '';
  for (const message of red) run.warn({ kind: 'baseline_red', message: message + advice });
  const hints = [
    ...mentions.map(
      (it) => `Commit ${describeMention(it)}, on ${it.onBase ? base.ref : 'another branch'}, mentions this task.`,
    ),
    ...red,
  ];
  const nothing = baseline.length > 0 ? `The checks pass on ${base.ref}.` : 'There is no blocking check to run.';
  return { done: false, note: hints.join(' ') || nothing, hints };
}

async function mentionsOfTask(run: OpenRun): Promise<Mention[]> {
  const { base, task } = run.spec;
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

/** A check that fails without counting a test may never have reached one, as with "No module named pytest". */
function describeRed(run: OpenRun, check: CheckRun): string {
  const red = `Check "${check.name}" ${describeResult(check)} on ${run.spec.base.ref}.`;
  const lastLine = logTail(check.log)
    .split(/[\r\n]/)
    .findLast((line) => /\p{L}/u.test(line))
    ?.trim();
  if (check.counts || !lastLine) return red;
  // Cut within a word, a secret would no longer be recognised when the note is recorded.
  return `${red} Its log ends: "${lastLine.length > 200 ? `${lastLine.slice(0, 200).replace(/\S*$/, '')}…` : lastLine}".`;
}

const cannotStart = ({ error }: CheckRun): boolean =>
  ['not_found', 'not_executable', 'launch'].includes(error?.kind ?? '');

const describeMention = ({ commit, subject }: Mention): string => `${short(commit)} "${clip(subject, 100)}"`;
