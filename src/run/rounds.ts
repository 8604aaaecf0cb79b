import type { Halt, Objection } from '../domain/objection.js';
import { purposeOf } from '../domain/spec.js';
import { changeBetween } from '../git/history.js';
import type { OpenRun } from './open-run.js';
import type { Candidate } from './steps.js';

export const candidateOf = (run: OpenRun, round: number): Candidate | undefined => run.stored(`${round}.candidate`);

/** Round 0 stands for the run that this one retries. */
export const objectionTo = (run: OpenRun, round: number): Objection | undefined =>
  round === 0 ? run.spec.retry?.objection : run.stored(`${round}.objection`);

export function requireCandidate(run: OpenRun, round: number): Candidate {
  const candidate = candidateOf(run, round);
  if (!candidate) throw new Error(`Round ${round} has no candidate.`);
  return candidate;
}

/** Stores the commit that `save` answers with as the round's candidate. */
export function keepCandidate(run: OpenRun, round: number, save: () => Promise<string>): Promise<Candidate> {
  return run.once(`${round}.candidate`, async () => {
    const commit = await save();
    const merged = objectionTo(run, round - 1)?.merge;
    const base =
      merged && (await run.git.contains(commit, merged))
        ? merged
        : (candidateOf(run, round - 1)?.base ?? run.spec.base.commit);
    const change = await changeBetween(run.git, base, commit);
    if (commit !== run.spec.base.commit) {
      run.record({ type: 'commit.created', round, commit, base, diff: change.size }, round);
    }
    return { commit, base, ...change };
  });
}

/** Sends the round back to the coder. What the coder will be told stays in the run's folder. */
export async function sendBack(run: OpenRun, round: number, objection: Objection): Promise<Halt> {
  const { ending } = await run.once(`${round}.objection`, () => objection);
  return { ending, answerable: purposeOf(run.spec) === 'code' };
}

export function finishRound(run: OpenRun, round: number): void {
  const latest = new Map(
    run.events
      .of('check.finished')
      .filter((event) => event.round === round)
      .map(({ check: { name, severity, result, counts } }) => [name, { name, severity, result, counts }]),
  );
  run.record({ type: 'round.finished', round, checks: [...latest.values()] }, round);
}
