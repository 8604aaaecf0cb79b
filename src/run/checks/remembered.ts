// A commit that has passed its blocking checks is not checked again as a base, by any run on this host.

import type { CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import { keepFirst, readRecord } from '../../files/records.js';
import { digest } from '../../store/home.js';
import type { OpenRun } from '../open-run.js';
import { editionsOf, programsOf } from './programs.js';

export const blockingChecks = (run: OpenRun): Check[] =>
  run.config.checks.filter(({ severity }) => severity === 'blocking');

function fileOf(
  { folder, spec, config, env }: OpenRun,
  commit: string,
  { command, report, known_failures }: Check,
): string {
  // A check that passes outside a sandbox may fail inside, and the other way round.
  const confinement = config.sandbox ? [config.sandbox] : [];
  const programs = editionsOf(programsOf(command), env);
  const key = digest(
    spec.commonDir,
    commit,
    config.setup,
    config.copy,
    command,
    programs,
    report,
    ...confinement,
    ...(known_failures ?? []),
  );
  return folder.home.path('baselines', `${key}.json`);
}

/** All or none: a check may need what the one before it built. */
export function remembered(run: OpenRun, commit: string): CheckRun[] | undefined {
  const checks = blockingChecks(run);
  const results = checks.flatMap((check) => {
    const result = readRecord<CheckRun>(fileOf(run, commit, check));
    return result ? [{ ...result, name: check.name }] : [];
  });
  return results.length === checks.length ? results : undefined;
}

export async function remember(run: OpenRun, commit: string, results: CheckRun[]): Promise<void> {
  for (const check of blockingChecks(run)) {
    const result = results.find(({ name, result }) => name === check.name && result === 'passed');
    if (result) await keepFirst(fileOf(run, commit, check), { ...result, baseline: null });
  }
}
