import { advisoryFeedback } from '../agents/prompts/evidence.js';
import type { CheckRun } from '../domain/check.js';
import type { Halt, Objection } from '../domain/objection.js';
import type { Ending } from '../domain/outcome.js';
import { type Change, changeBetween } from '../git/history.js';
import { withLog } from './checks/command.js';
import type { OpenRun } from './open-run.js';
import type { Candidate } from './steps.js';

export const candidateOf = (run: OpenRun, round: number): Candidate | undefined =>
  run.stored(`${round}.restored`) ?? run.stored(`${round}.candidate`);

/** Whether the candidate of the round before stands in the place of this round's own. */
export const isRestored = (run: OpenRun, round: number): boolean => run.stored(`${round}.restored`) !== undefined;

/** The round that made this round's candidate, and that has the evidence for it. */
export const madeIn = (run: OpenRun, round: number): number =>
  isRestored(run, round) ? madeIn(run, round - 1) : round;

/** Round 0 stands for the run that this one retries. */
export const objectionTo = (run: OpenRun, round: number): Objection | undefined =>
  round === 0 ? run.spec.retry?.objection : run.stored(`${round}.objection`);

export function requireCandidate(run: OpenRun, round: number): Candidate {
  const candidate = candidateOf(run, round);
  if (!candidate) throw new Error(`Round ${round} has no candidate.`);
  return candidate;
}

/** What the change is measured against as a round begins. */
export const baseOf = (run: OpenRun, round: number): string =>
  candidateOf(run, round - 1)?.base ?? run.spec.base.commit;

/** Stores what `save` answers with as the round's candidate. A bare commit is measured against the round's base. */
export function keepCandidate(run: OpenRun, round: number, save: () => Promise<string | Saved>): Promise<Candidate> {
  return run.once(`${round}.candidate`, async () => {
    const result = await save();
    const saved: Saved = typeof result === 'string' ? { commit: result, base: baseOf(run, round) } : result;
    const { commit, base } = saved;
    const change = await changeBetween(run.git, base, commit);
    if (commit !== run.spec.base.commit || run.events.of('commit.created').length > 0) {
      const holdsSecret = saved.leaks?.length ? true : undefined;
      run.record({ type: 'commit.created', round, commit, base, diff: change.size, holdsSecret }, round);
    }
    return { ...saved, ...change };
  });
}

type Saved = Omit<Candidate, keyof Change>;

/** The results on a round's candidate itself, without those on its merges with the target. */
export function checksOf(run: OpenRun, round: number): CheckRun[] {
  const commit = candidateOf(run, round)?.commit;
  return run.events.of('check.finished').flatMap((it) => (it.round === round && it.commit === commit ? it.check : []));
}

/** Sends the round back to the coder. What the coder will be told stays in the run's folder. */
export async function sendBack(run: OpenRun, round: number, objection: Objection): Promise<Halt> {
  const { ending } = await run.once(`${round}.objection`, () => {
    const failed = checksOf(run, round).filter(
      ({ severity, result }) => severity === 'advisory' && result !== 'passed',
    );
    if (failed.length === 0) return objection;
    return { ...objection, feedback: `${objection.feedback}\n\n${advisoryFeedback(failed.map(withLog))}` };
  });
  return { ending, answerable: run.spec.mode === 'task' && !(await isStuck(run, round, ending)) };
}

/** Two rounds in a row have changed nothing, and met the same objection. A third would be paid for in vain. */
async function isStuck(run: OpenRun, round: number, { reason }: Ending): Promise<boolean> {
  if (round < 2 || objectionTo(run, round - 1)?.ending.reason !== reason) return false;
  const commits = [round, round - 1, round - 2].map((each) => candidateOf(run, each)?.commit ?? run.spec.start);
  return new Set(await run.git.resolve(...commits.map((commit) => `${commit}^{tree}`))).size === 1;
}

export function finishRound(run: OpenRun, round: number, sentBack?: Objection): void {
  const latest = new Map(
    run.events
      .of('check.finished')
      .filter((event) => event.round === round)
      .map(({ check: { name, severity, result, counts } }) => [name, { name, severity, result, counts }]),
  );
  run.record({ type: 'round.finished', round, checks: [...latest.values()], message: sentBack?.ending.message }, round);
}
