// Puts small faults into the changed lines, one at a time, to see whether a test notices.
import type { Mutated } from '../../domain/proof/gaps.js';
import { failsInTests, passes } from '../../domain/proof/roster.js';
import { type Mutant, mutantsOf } from '../../syntax/mutants.js';
import type { OpenRun } from '../open-run.js';
import type { Proved } from '../steps.js';
import { PartedChange, type Subject } from './change.js';
import { codeOf, doctored } from './code.js';
import { probingChecks } from './reach.js';
import { seen, Trials } from './trials.js';

export const DEFAULT_MUTANTS = 9;
const LEAST_BUDGET_MS = 30_000;
/** A mutant may loop for ever. */
const PATIENCE = { times: 5, leastMs: 5000 };

export async function tryMutants(run: OpenRun, round: number, subject: Subject, proved: Proved): Promise<Mutated> {
  const { route, code, checkMs = 0 } = proved;
  const most = run.config.mutants ?? DEFAULT_MUTANTS;
  const found: Mutated = { tried: 0, killed: 0, survivors: [] };
  if (!route || !code?.reach?.ran || most === 0) return found;
  const change = await PartedChange.of(run, subject);
  const trials = new Trials(run, round, change);
  const { missed } = code.reach;
  const ran = (file: string, line: number) => !missed.some((it) => it.file === file && it.line === line);
  const mutants = mutantsOf((await codeOf(change)).files ?? [], most, ran);
  const checks = probingChecks(trials).filter(({ name }) => route.checks.includes(name));

  // Taken from the stored results, so that it runs out at the same mutant after a crash.
  let leftMs = Math.max(LEAST_BUDGET_MS, checkMs);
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

  const doubtful: Mutant[] = [];
  for (const [index, mutant] of mutants.entries()) {
    const fate = await fateOf(`mutant-${index}`, mutant, route.durationMs, route.without);
    if (fate !== 'untried') found.tried++;
    if (fate === 'killed') found.killed++;
    if (fate === 'survived') doubtful.push(mutant);
  }
  for (const [index, mutant] of doubtful.entries()) {
    const fate = route.without ? await fateOf(`survivor-${index}`, mutant, checkMs) : 'survived';
    const { file, line, change } = mutant;
    if (fate === 'killed') found.killed++;
    if (fate === 'survived') found.survivors.push({ file, line, change: run.redact(change) });
  }
  found.survivors.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return found;
}
