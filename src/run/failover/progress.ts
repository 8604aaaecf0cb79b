// How far a run has come, in the terms of a checkpoint.
import type { Checkpoint } from '../../domain/failover.js';
import { usageOf } from '../../domain/fold.js';
import type { Objection } from '../../domain/objection.js';
import type { Ending } from '../../domain/outcome.js';
import { startsFinished } from '../../domain/spec.js';
import { scratchCommit } from '../../git/commit.js';
import { leaksIn } from '../../git/secrets.js';
import { lineOf } from '../../store/succession.js';
import { guidanceOf } from '../agent/briefing.js';
import { heardBefore } from '../delivery/revision.js';
import { credentialRedactor } from '../environment/redact.js';
import { secretsOf } from '../environment/secrets.js';
import type { OpenRun } from '../open-run.js';
import { judgementOf } from '../phases/judge.js';
import { isVerified } from '../phases/verification.js';
import { isExtraRound } from '../proof/extra-round.js';
import { reviewsBefore } from '../review-context.js';
import { baseOf, candidateOf, objectionTo } from '../rounds.js';
import { liveTree } from '../saving.js';
import { commitMessage, startOf } from '../workspace.js';

export type Progress = Omit<Checkpoint, 'granted'>;

/** Work that a next run could start from. */
interface Work {
  commit: string;
  base: string;
  objection?: Objection;
  /** The round that made it, if no coder need go on with it. */
  finishedIn?: number;
}

const roundOf = (run: OpenRun): number => run.events.of('phase.started').at(-1)?.round ?? 1;

/** With `ending`, of a run that has come to that. It holds no secret. */
export async function progressOf(run: OpenRun, ending?: Ending): Promise<Progress> {
  const { spec, config } = run;
  const round = roundOf(run);
  const { commit, base, objection, finishedIn } = await latestCleanWork(run, round);
  const view = run.folder.view();
  const delivered = run.events.of('delivery.finished').at(-1);
  const spent = usageOf(run.events.all()).costUsd ?? 0;
  const told = redacted(run, {
    ending: ending ?? run.stored('delivered') ?? run.stored(`answer-${round}-coding`)?.ending,
    judgement: finishedIn ? (judgementOf(run, finishedIn) ?? spec.retry?.carried?.judgement) : undefined,
    delivery: delivered && {
      mode: delivered.mode,
      commit: delivered.commit,
      target: delivered.target,
      proof: view.proof,
    },
    retry: {
      guidance: guidanceOf(run.folder),
      objection,
      reviewed: reviewsBefore(run, finishedIn ?? round + 1).at(-1),
      finished: finishedIn ? { summary: view.summary } : undefined,
      accepted: spec.retry?.accepted,
      publishAs: lineOf(spec),
    },
  });
  return {
    ...told,
    base: { ...spec.base, commit: base },
    commit,
    // Finished work spends a round on its checks, as it would have here.
    rounds: Math.max(1, config.rounds - round + (finishedIn || !objectionTo(run, round) ? 1 : 0)),
    budget: config.budget_usd === undefined ? undefined : Math.max(0, config.budget_usd - spent),
    usage: view.usage,
    announced: spec.retry?.carried?.announced,
    heard: config.deliver === 'pr' ? heardBefore(run, round + 1) : undefined,
  };
}

/** A single word may be an id or a status, which must stay as it is whatever some variable holds. */
function redacted<T>(run: OpenRun, value: T): T {
  const inWord = credentialRedactor(run);
  const redact = (text: string) => (/\s/.test(text) ? run.redact(text) : inWord(text));
  return JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? redact(part) : part)));
}

const isClean = async (run: OpenRun, { base, commit }: Work): Promise<boolean> =>
  (await leaksIn(run.git, base, commit, secretsOf(run))).length === 0;

const isStartClean = (run: OpenRun): Promise<boolean> =>
  run.once('start-is-clean', () => isClean(run, { base: run.spec.base.commit, commit: run.spec.start }));

async function latestCleanWork(run: OpenRun, round: number): Promise<Work> {
  const { spec } = run;
  for (let each = round; each > 0; each--) {
    const candidate = candidateOf(run, each);
    // An extra round can only improve on the work before it, and so counts once it has passed.
    const isInDoubt = isExtraRound(run, each) && !isSound(run, each);
    const made = candidate && !isInDoubt && !candidate.leaks?.length && workOfRound(run, each, candidate);
    // A candidate that was not saved from a coder is the run's start.
    if (made && (candidate.leaks || (await isStartClean(run)))) return made;
    const commit = snapshotsOf(run, each).at(-1);
    if (commit) return { commit, base: baseOf(run, each), objection: objectionTo(run, each - 1) };
  }
  const inherited = { commit: spec.start, base: spec.base.commit, objection: spec.retry?.objection };
  if (await isStartClean(run)) return { ...inherited, finishedIn: startsFinished(spec) ? 1 : undefined };
  return { commit: spec.base.commit, base: spec.base.commit };
}

const isSound = (run: OpenRun, round: number): boolean =>
  isVerified(run, round) && (run.config.reviewers.length === 0 || judgementOf(run, round) !== undefined);

function workOfRound(run: OpenRun, round: number, { commit, base }: Work): Work {
  const [objection, answered] = [objectionTo(run, round), objectionTo(run, round - 1)];
  // With no round left, the next run only finds the same objection again. A person's retry has rounds of its own.
  const isForCoder = round < run.config.rounds || run.folder.has('ending');
  if (objection && !objection.isOptional && isForCoder) return { commit, base, objection };
  // The checks still look for the markers of a conflict that the coder was given.
  const standing = answered && !answered.isOptional ? { ...answered, merge: undefined } : undefined;
  const wasCutShort = run.folder.has('ending') && !run.events.has('phase.started', `verifying:${round}`);
  return { commit, base, objection: standing, finishedIn: wasCutShort ? undefined : round };
}

function snapshotsOf(run: OpenRun, round: number): string[] {
  const commits: string[] = [];
  for (;;) {
    const commit = run.stored(`${round}.snapshot-${commits.length + 1}`);
    if (!commit) return commits;
    commits.push(commit);
  }
}

/** Commits a live coder's files, if they have changed and hold no secret, for the next checkpoint. It moves no ref. */
export async function takeSnapshot(run: OpenRun): Promise<void> {
  const round = roundOf(run);
  const { merge, isOptional } = objectionTo(run, round - 1) ?? {};
  // Half a merge is no place to start from.
  if (candidateOf(run, round) || merge || isOptional) return;
  const earlier = snapshotsOf(run, round);
  const start = startOf(run, round);
  const [tree, [before]] = await Promise.all([
    liveTree(run, round),
    run.git.resolve(`${earlier.at(-1) ?? start}^{tree}`),
  ]);
  if (tree === before) return;
  const message = commitMessage(run, `Unfinished: ${run.task.title}`);
  const commit = await scratchCommit(run.git, tree, start, message);
  if (await isClean(run, { base: baseOf(run, round), commit }))
    await run.once(`${round}.snapshot-${earlier.length + 1}`, () => commit);
}
