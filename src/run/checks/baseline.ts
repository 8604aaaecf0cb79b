import type { CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import { keepFirst, readRecord } from '../../files/records.js';
import { digest } from '../../store/home.js';
import { Slot } from '../../store/slots.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { CheckWorktree, inCheckTurn } from './check-worktree.js';
import { withLogEnd } from './log-end.js';
import { setupFailed } from './supply.js';

export const blockingChecks = (run: OpenRun): Check[] =>
  run.config.checks.filter(({ severity }) => severity === 'blocking');

export const baselineOf = (run: OpenRun, name: string): CheckRun | undefined =>
  run.events.of('baseline.finished').find(({ check }) => check.name === name)?.check;

/** The base commit, set up. A set-up that fails there is the environment's fault. */
export async function preparedBase(run: OpenRun): Promise<CheckWorktree> {
  const worktree = new CheckWorktree(run, 0, run.spec.base.commit);
  const failed = await worktree.prepare();
  if (failed) throw new RunEnded(setupFailed(failed));
  return worktree;
}

/** Runs the blocking checks on the base. A green result is remembered for all runs on this host. */
export async function runBaseline(run: OpenRun): Promise<CheckRun[]> {
  const { commonDir, base, config } = run.spec;
  const checks = blockingChecks(run);
  // A check that passes outside a sandbox may fail inside, and the other way round.
  const confinement = config.sandbox ? [config.sandbox] : [];
  const fileOf = ({ command, report }: Check) =>
    run.folder.home.path(
      'baselines',
      `${digest(commonDir, base.commit, config.setup, config.copy, command, report, ...confinement)}.json`,
    );
  // All or none: a check may need what the one before it built.
  const remembered = () => {
    const results = checks.flatMap((check) => {
      const result = readRecord<CheckRun>(fileOf(check));
      return result ? [{ ...result, name: check.name }] : [];
    });
    return results.length === checks.length ? results : undefined;
  };
  const finished = (check: CheckRun) =>
    run.record({ type: 'baseline.finished', check: withLogEnd(run, check) }, check.name);

  const measure = async () => {
    const worktree = await preparedBase(run);
    const results: CheckRun[] = [];
    for (const check of checks) {
      const result = await worktree.check(check);
      if (result.result === 'passed') await keepFirst(fileOf(check), result);
      finished(result);
      results.push(result);
    }
    return results;
  };
  // Once this run has begun, its process must be seen out, whatever another run has found meanwhile.
  const known = () => (run.events.of('command.started').length > 0 ? undefined : remembered());
  const results = known() ?? (await inCheckTurn(run, async () => known() ?? measure()));
  results.forEach(finished);
  // A worker may have died between taking the place and finding that it was not needed.
  await new Slot(run.folder, 'checks').release();
  return results;
}
