import { nameOf } from '../../domain/base.js';
import { blocks, type CheckRun, describeResult } from '../../domain/check.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { knownFailuresLine } from '../../domain/proof/known-failures.js';
import { Slot } from '../../store/slots.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { CheckWorktree } from './check-worktree.js';
import { logTail } from './command.js';
import { adviceOnCopy } from './copy.js';
import { withLogEnd } from './log-end.js';
import { blockingChecks, remember, remembered } from './remembered.js';
import { setupFailed } from './supply.js';

export { blockingChecks } from './remembered.js';

export const baselineOf = (run: OpenRun, name: string): CheckRun | undefined =>
  run.events.of('baseline.finished').find(({ check }) => check.name === name)?.check;

export const recordBaseline = (run: OpenRun, check: CheckRun): void =>
  run.record({ type: 'baseline.finished', check: withLogEnd(run, check) }, check.name);

/** The base commit, set up. A set-up that fails there is the environment's fault. */
export async function preparedBase(run: OpenRun, variant?: string): Promise<CheckWorktree> {
  const worktree = new CheckWorktree(run, 0, run.spec.base.commit, 'baseline', variant);
  const failed = await worktree.prepare();
  if (failed) throw new RunEnded(setupFailed(failed));
  return worktree;
}

export interface BaselineRequest {
  /** Does the measuring in one of the repository's places for checks. */
  inTurn: (run: OpenRun, measure: () => Promise<CheckRun[]>) => Promise<CheckRun[]>;
  /** Tells a second measuring from the first. */
  variant?: string;
  onPrepared?: () => void;
  /** May hear of a result twice. */
  onResult: (check: CheckRun) => void;
}

/** Runs the blocking checks on the base, unless it is known to pass them. */
export async function runBaseline(run: OpenRun, request: BaselineRequest): Promise<CheckRun[]> {
  const { inTurn, variant, onPrepared, onResult } = request;
  const { commit } = run.spec.base;
  const measure = async () => {
    const worktree = await preparedBase(run, variant);
    onPrepared?.();
    const results: CheckRun[] = [];
    for (const check of blockingChecks(run)) {
      results.push(await worktree.check(check));
      onResult(results.at(-1) as CheckRun);
    }
    await remember(run, commit, results);
    return results;
  };
  // Once this run has begun, its process must be seen out, whatever another run has found meanwhile.
  const hasBegun = () => run.events.of('command.started').some(({ round }) => round === 0);
  const known = () => (hasBegun() ? undefined : remembered(run, commit));
  const results = known() ?? (await inTurn(run, async () => known() ?? measure()));
  results.forEach(onResult);
  // A worker may have died between taking the place and finding that it was not needed.
  await new Slot(run.folder, 'checks').release();
  return results;
}

/** Ends the run if the base cannot even start a check. */
export function assertStartable(run: OpenRun, check: CheckRun): void {
  if (['not_found', 'not_executable', 'launch'].includes(check.error?.kind ?? '')) {
    recordBaseline(run, check);
    throw new RunEnded(checkError(run, check));
  }
}

/** Warns of the checks that are red on the base, and answers with a sentence on each, for the coder. */
export async function warnOfRed(run: OpenRun, baseline: CheckRun[]): Promise<string[]> {
  const red = baseline.filter(blocks).map((check) => describeRed(run, check));
  const advice = red.length > 0 ? await adviceOnCopy(run) : '';
  for (const message of red) run.warn({ kind: 'baseline_red', message: message + advice });
  return red;
}

/** A check that fails without counting a test may never have reached one, as with "No module named pytest". */
export function describeRed(run: OpenRun, check: CheckRun): string {
  const red = `Check "${check.name}" ${describeResult(check)} on ${nameOf(run.spec.base)}.`;
  const lastLine = logTail(check.log)
    .split(/[\r\n]/)
    .findLast((line) => /\p{L}/u.test(line))
    ?.trim();
  if (check.counts || !lastLine) return red;
  // Cut within a word, a secret would no longer be recognised when the note is recorded.
  return `${red} Its log ends: "${lastLine.length > 200 ? `${lastLine.slice(0, 200).replace(/\S*$/, '')}…` : lastLine}".`;
}

/** For checks that fail only by tests which are red on the base too: what would let the work through. */
export function adviceOnRedBase(run: OpenRun, failed: { check: CheckRun }[]): string {
  const advice = failed.flatMap(({ check }) => {
    const onBase = baselineOf(run, check.name)?.failing.map(({ name }) => name) ?? [];
    const line = check.failing.every(({ name }) => onBase.includes(name)) && knownFailuresLine(check);
    const where = `on ${nameOf(run.spec.base)} too. If they may stay red, add this to check "${check.name}" in gaffer.toml`;
    return line ? ` The same tests fail ${where}: ${line}` : [];
  });
  return advice.join('');
}

/** For a check that cannot run on the base, which no coder can be blamed for. */
export const checkError = ({ spec }: OpenRun, check: CheckRun): Ending =>
  ending(
    'errored',
    'check_error',
    `Check "${check.name}" ${describeResult(check)}. That happens on ${nameOf(spec.base)} as it stands, so fix the command, the set-up or the environment. Its log is ${check.log}`,
  );

/** The names of the tests that fail on the base. */
export const failingOnBase = (run: OpenRun): string[] =>
  run.events.of('baseline.finished').flatMap(({ check }) => check.failing.map(({ name }) => name));
