// Puts small faults into the changed lines, one at a time, to see whether a test notices.
import type { Mutated } from '../../domain/proof/gaps.js';
import { failsInTests, passes } from '../../domain/proof/roster.js';
import { type Mutant, mutantsOf } from '../../syntax/mutants.js';
import type { OpenRun } from '../open-run.js';
import type { Proved } from '../steps.js';
import { PartedChange, type Subject } from './change.js';
import { codeOf, doctored, writtenTests } from './code.js';
import { probingChecks } from './reach.js';
import { seen, Trials } from './trials.js';

export const DEFAULT_MUTANTS = 9;
const LEAST_BUDGET_MS = 30_000;
/** With no reviewer to run beside, the user waits for each mutant. After this long, one for a line will do. */
const SPARE_MS = 4000;
/** A mutant may loop for ever. */
const PATIENCE = { times: 5, leastMs: 5000 };

export async function tryMutants(run: OpenRun, round: number, subject: Subject, proved: Proved): Promise<Mutated> {
  const { route, code, checkMs = 0 } = proved;
  const most = run.config.mutants ?? DEFAULT_MUTANTS;
  const found: Mutated = { tried: 0, killed: 0, survivors: [] };
  if (!route || !code?.reach?.ran || most === 0) return found;
  const change = await PartedChange.of(run, subject);
  const trials = new Trials(run, round, change);
  const mutants = mutantsOf((await codeOf(change)).files ?? [], most, code.reach.missed);
  const checks = probingChecks(trials).filter(({ name }) => route.checks.includes(name));

  // Taken from the stored results, so that it runs out at the same mutant after a crash.
  const budgetMs = Math.max(LEAST_BUDGET_MS, checkMs);
  let leftMs = budgetMs;
  const fateOf = async (name: string, { file, text }: Mutant, takesMs: number, without?: string[]) => {
    if (leftMs < takesMs) return 'untried';
    const timeout = Math.floor(Math.min(leftMs / checks.length, Math.max(PATIENCE.leastMs, PATIENCE.times * takesMs)));
    const results = await trials.try({
      name,
      tree: { ...doctored(change, new Map([[file, text]])), without },
      checks: checks.map((check) => ({ ...check, timeout })),
      doctored: route.doctored,
      untilRed: true,
    });
    leftMs -= results.reduce((sum, { durationMs, setUpMs = 0 }) => sum + durationMs + setUpMs, 0);
    const tests = seen(run, results);
    // One that does not build, or does not end, shows nothing of the tests.
    return tests.every(passes) ? 'survived' : tests.some(failsInTests) ? 'killed' : 'untried';
  };

  const hasOwnTests = writtenTests(change).length > 0;
  const doubtful: Mutant[] = [];
  for (const [index, mutant] of mutants.entries()) {
    const isLate = run.config.reviewers.length === 0 && budgetMs - leftMs + route.durationMs > SPARE_MS;
    if (mutant.isSpare && isLate && found.killed > 0) continue;
    const fate = await fateOf(`mutant-${index}`, mutant, route.durationMs, route.without);
    if (fate !== 'untried') found.tried++;
    if (fate === 'killed') found.killed++;
    if (fate === 'survived') doubtful.push(mutant);
  }
  for (const [index, mutant] of doubtful.entries()) {
    const { file, line, change, isOutOfOldReach } = mutant;
    // Where the change brings no test, the nearest are only a guess.
    const isSettled = !route.without || (isOutOfOldReach && hasOwnTests);
    const fate = isSettled ? 'survived' : await fateOf(`survivor-${index}`, mutant, checkMs);
    const survivor = { file, line, change: run.redact(change), ...(fate === 'untried' && { nearestOnly: true }) };
    if (fate === 'killed') found.killed++;
    else found.survivors.push(survivor);
  }
  found.survivors.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return found;
}
