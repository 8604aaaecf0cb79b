import { statSync } from 'node:fs';
import { join } from 'node:path';
import { findingsFeedback } from '../../agents/prompts/feedback.js';
import { reviewerPrompt, synthesizerPrompt } from '../../agents/prompts/roles.js';
import type { Config } from '../../domain/config.js';
import { isActiveBlocker, type Judgement, type Review } from '../../domain/findings.js';
import { type Blocker, openBlockers, remember } from '../../domain/judge/memory.js';
import { parseReview, reviewSchema } from '../../domain/judge/review.js';
import { parseSynthesis, passThrough, synthesisSchema } from '../../domain/judge/synthesis.js';
import type { Halt, Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { clip, plural } from '../../domain/text.js';
import { readBytes } from '../../files/lines.js';
import { createBlindCopy } from '../../git/blind-copy.js';
import { confinementOf } from '../../git/confinement.js';
import { writePatch } from '../../git/history.js';
import { ask } from '../agent/ask.js';
import { briefingFor } from '../agent/briefing.js';
import { fence } from '../ending/fence.js';
import { upheldIn } from '../exam/standing.js';
import { MustWait, type OpenRun, RunEnded } from '../open-run.js';
import {
  askForMore,
  improvementsTo,
  isExtraRound,
  newLossesIn,
  recordRestored,
  restoreEarlier,
} from '../proof/extra-round.js';
import { checkRequirements } from '../proof/requirements.js';
import { filesByWeight, writeInOrder } from '../proof/review-diff.js';
import { accountForTests, announce, mutate } from '../proof/verdict.js';
import { evidenceFor, panelOf, reviewsBefore, subjectOf } from '../review-context.js';
import { isRestored, requireCandidate, sendBack } from '../rounds.js';
import { conclude, isVerified } from './verification.js';

/** The most of a diff that goes into a prompt. The reviewer can read the rest from a file. */
const DIFF_BYTES = 200_000;

export const judgementOf = (run: OpenRun, round: number): Judgement | undefined => run.stored(`${round}.judgement`);

/** Has the reviewers read the candidate, and computes the verdict from what they found. */
export async function judge(run: OpenRun, round: number): Promise<Halt | undefined> {
  if (!isVerified(run, round)) throw new Error(`Round ${round} has not been verified.`);
  run.enter('judging', round);
  const judgement = await run.once(`${round}.judgement`, () => judgeOrRestore(run, round));
  if (isRestored(run, round)) recordRestored(run, round);
  announce(run, round, judgement.reviews);
  const objections = objectionsTo(run, round, judgement);
  const [first] = objections;
  const { findings, requirements } = judgement;
  run.record({ type: 'verdict.reached', round, ship: !first, findings, requirements }, round);
  if (!first) return conclude(run, round, judgement.reviews);
  const feedback = [...objections.map(({ feedback }) => feedback), improvementsTo(run, round, false) ?? []].flat();
  return sendBack(run, round, { ...first, feedback: feedback.join('\n\n') });
}

const objectionsTo = (run: OpenRun, round: number, judgement: Judgement): Objection[] =>
  [
    blockersIn(judgement),
    upheldIn(run, round, judgement.reviews),
    accountForTests(run, round, judgement.reviews),
  ].flatMap((one) => one ?? []);

/** A restored commit has been judged already. */
async function judgeOrRestore(run: OpenRun, round: number): Promise<Judgement> {
  if (!isRestored(run, round)) {
    const judgement = await besideMutants(run, round, () => reachJudgement(run, round));
    if (!isExtraRound(run, round)) return judgement;
    const setback = objectionsTo(run, round, judgement)[0]?.ending ?? newLossesIn(run, round, judgement.reviews);
    if (!setback) return judgement;
    await restoreEarlier(run, round, setback);
  }
  return judgementOf(run, round - 1) ?? passThrough([]);
}

/** Neither is left running when the other fails, or must wait. */
async function besideMutants<T>(run: OpenRun, round: number, work: () => Promise<T>): Promise<T> {
  const both = [work(), askForMore(run, round) ? undefined : mutate(run, round)] as const;
  await Promise.allSettled(both);
  return (await Promise.all(both))[0];
}

async function reachJudgement(run: OpenRun, round: number): Promise<Judgement> {
  if (run.config.reviewers.length === 0) return passThrough([]);
  const [earlier, subject] = [reviewsBefore(run, round), await subjectOf(run, round)];
  // The host before has paid for a review of these very files. Its rulings on an exam are no use for a new one.
  const carried = round === 1 && !run.config.examiner ? run.spec.retry?.carried?.judgement : undefined;
  if (carried?.subject === subject) return carried;
  const reviews = await reviewAll(run, round, openBlockers(earlier, subject));
  const judgement = remember(await consolidate(run, round, reviews), earlier, subject);
  const requirements = await checkRequirements(run, round, reviews);
  return { ...judgement, panel: panelOf(run), ...(requirements.length > 0 && { requirements }) };
}

function blockersIn(judgement: Judgement): Objection | undefined {
  const blockers = judgement.findings.filter(isActiveBlocker);
  if (blockers.length === 0) return undefined;
  const message = `${plural(blockers.length, 'blocker')}: ${blockers.map(({ description }) => description).join(' ')}`;
  return { ending: ending('rejected', 'blockers', clip(message, 2000)), feedback: findingsFeedback(judgement) };
}

async function reviewAll(run: OpenRun, round: number, earlier: Blocker[]): Promise<Review[]> {
  const reviews = run.config.reviewers.map((reviewer, index) =>
    run
      .once(`${round}.review-${index + 1}`, () => review(run, round, reviewer, index + 1, earlier))
      .catch(async (error) => {
        // The fence lets the other reviewers' observers go: their answers could no longer ship anything.
        if (error instanceof RunEnded) await fence(run, error.ending);
        throw error;
      }),
  );
  // One reviewer's failure comes before another's wait, which could not mend it.
  for (const result of await Promise.allSettled(reviews)) {
    if (result.status === 'rejected' && !(result.reason instanceof MustWait)) throw result.reason;
  }
  return Promise.all(reviews);
}

async function review(
  run: OpenRun,
  round: number,
  agent: Config['reviewers'][number],
  number: number,
  earlier: Blocker[],
) {
  const { commit, base } = requireCandidate(run, round);
  const { name } = agent;
  const cwd = run.folder.worktree(`reviewer${number}`);
  // Inside .git, the file is within a confined agent's reach and yet no part of the candidate.
  const diffFile = join(cwd, '.git', 'change.diff');
  await run.guardedOnce(`${round}.copy-${number}`, async () => {
    await createBlindCopy({
      dir: cwd,
      commonDir: run.spec.commonDir,
      base,
      commit,
      env: run.env,
      confinement: confinementOf(run.spec),
    });
    await writePatch(run.git, base, commit, diffFile);
    if (statSync(diffFile).size > DIFF_BYTES)
      await writeInOrder(run, base, commit, await filesByWeight(run, base, commit), diffFile);
  });
  const diff = readBytes(diffFile, 0, DIFF_BYTES + 1);
  const files = diff.length > DIFF_BYTES ? await filesByWeight(run, base, commit) : [];
  const prompt = reviewerPrompt({
    briefing: briefingFor(run.folder, 'reviewer'),
    diff: diff.subarray(0, DIFF_BYTES).toString(),
    diffCut: diff.length > DIFF_BYTES,
    diffFile,
    files: files.map(({ path, size }) => `${path} (${size})`),
    warnings: weakenings(run, round),
    evidence: evidenceFor(run, round, earlier),
  });
  const turn = { role: 'reviewer', name, round, commit, cwd, agent, schema: reviewSchema } as const;
  const ids = earlier.map(({ id }) => id);
  const answer = await ask(run, { ...turn, prompt, parse: (completed) => parseReview(name, completed, ids) });
  const blockers = answer.findings.filter(({ severity }) => severity === 'blocker').length;
  run.record(
    { type: 'review.finished', round, reviewer: name, findings: answer.findings.length, blockers },
    `${round}:${name}`,
  );
  return answer;
}

/** This round's warnings that the tests have become fewer. */
function weakenings(run: OpenRun, round: number): string[] {
  const events = run.events.all();
  const start = events.findIndex((event) => event.type === 'commit.created' && event.round === round);
  return events.slice(start).flatMap((it) => (it.type === 'warning' && it.kind === 'tests_weakened' ? it.message : []));
}

async function consolidate(run: OpenRun, round: number, reviews: Review[]): Promise<Judgement> {
  const agent = run.config.synthesizer;
  if (!agent || reviews.every(({ findings }) => findings.length === 0)) return passThrough(reviews);
  // An empty folder: the synthesizer weighs the reviews, and is shown no code to form a view of its own.
  const cwd = run.folder.worktree(`synthesizer${round}`);
  return ask(run, {
    role: 'synthesizer',
    name: 'synthesizer',
    round,
    commit: requireCandidate(run, round).commit,
    cwd,
    agent,
    schema: synthesisSchema,
    prompt: synthesizerPrompt({ briefing: briefingFor(run.folder, 'synthesizer'), reviews }),
    parse: (completed) => parseSynthesis(reviews, completed),
  });
}
