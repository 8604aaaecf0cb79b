// Runs the tests with probes in the changed code.
import type { Check } from '../../domain/config.js';
import type { Reached } from '../../domain/proof/gaps.js';
import { passes } from '../../domain/proof/roster.js';
import type { ChangedFile } from '../../syntax/changed-code.js';
import { type Probe, probe } from '../../syntax/probes.js';
import { doneWhenCommand } from '../checks/done-when.js';
import type { Route, Tried } from '../steps.js';
import { allBut, doctored, nearestTests, runningCode } from './code.js';
import { testingChecks } from './testing-checks.js';
import { seen, type Trials } from './trials.js';

export interface ReachFound extends Reached {
  /** Absent if the checks load none of the changed files. */
  route?: Route;
  /** The checks' results with the nearest tests alone, if those pass. */
  nearest?: Tried[];
}

/** The checks and the task's own command, as they are run on a doctored tree. */
export function probingChecks({ run }: Pick<Trials, 'run'>): Check[] {
  const [checks, own] = [testingChecks(run), doneWhenCommand(run)];
  return runningCode(own && !checks.some(({ command }) => command === own.command) ? [...checks, own] : checks);
}

export async function measureReach(trials: Trials, files: ChangedFile[]): Promise<ReachFound> {
  const { run, change } = trials;
  const { probes, texts } = probe(files);
  const checks = probingChecks(trials);
  if (probes.length === 0 || checks.length === 0) return tally(probes, [], true);

  const marksOf = (results: Tried[]) => results.flatMap(({ marks = [] }) => marks);
  const pass = (results: Tried[]) => seen(run, results).every(passes);
  const tryOut = (name: string, how: Route['doctored'], without?: string[]) => {
    const marks = trials.marksFor(name);
    return trials.try({ name, tree: { ...doctored(change, texts(marks)), without }, checks, doctored: how, marks });
  };

  const without = await allBut(run, change, await nearestTests(change, files));
  const first = without.length > 0 ? await tryOut('reach-nearest', 'laid', without) : [];
  const loading = first.filter(({ marks }) => marks?.length);
  // A check whose tests were all left out fails for that alone.
  const nearest = loading.length > 0 && pass(loading) ? loading : undefined;
  let [results, how]: [Tried[], Route['doctored']] = [nearest ?? [], 'laid'];
  if (!nearest || tally(probes, nearest, true).reach?.missed.length) results = await tryOut('reach', 'laid');
  if (run.config.setup && (marksOf(results).length === 0 || !pass(results))) {
    how = 'set_up';
    results = await tryOut('reach-built', how);
  }

  const found = tally(probes, [...(nearest ?? []), ...results], pass(results));
  const used = results.filter(({ marks }) => marks?.length);
  if (used.length === 0 || !pass(used)) return found;
  const route = {
    doctored: how,
    checks: used.map(({ name }) => name),
    durationMs: used.reduce((sum, { durationMs }) => sum + durationMs, 0),
    ...(nearest && used.length === nearest.length && { without }),
  };
  return { ...found, route, nearest };
}

/** What ran did run, whatever became of the check. What did not run tells something only if the check passed. */
function tally(probes: Probe[], results: Tried[], isSound: boolean): Reached {
  const marks = new Set(results.flatMap(({ marks = [] }) => marks));
  const counted = probes.filter(({ of }) => of !== 'loaded');
  const missed = counted.filter(({ id }) => !marks.has(id)).map(({ file, line }) => ({ file, line }));
  const functions = counted.filter(({ of }) => of === 'function');
  const telling = new Set((functions.length > 0 ? functions : counted).map(({ id }) => id));
  missed.sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  return {
    reach: isSound || missed.length === 0 ? { ran: counted.length - missed.length, of: counted.length, missed } : null,
    isLoaded: marks.size > 0,
    runBy: [...new Set(results.filter(({ marks }) => marks?.some((id) => telling.has(id))).map(({ name }) => name))],
  };
}
