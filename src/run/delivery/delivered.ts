import { type Ending, ending } from '../../domain/outcome.js';
import { plural, short } from '../../domain/text.js';
import { adopt, namesIn } from '../../files/records.js';
import { blockingChecks } from '../checks/baseline.js';
import { doneWhenCommand } from '../checks/done-when.js';
import type { OpenRun } from '../open-run.js';

/** Records that `commit` has reached `target`: a branch's name, or a pull request's address. */
export function markDelivered(run: OpenRun, commit: string, target: string): Promise<Ending> {
  const { deliver: mode, reviewers } = run.config;
  return run.once('delivered', () => {
    run.record({ type: 'delivery.finished', mode, commit, target });
    const checks = blockingChecks(run).length + (doneWhenCommand(run) ? 1 : 0);
    const evidence = [
      checks > 0 && `${plural(checks, 'blocking check')} passed`,
      reviewers.length > 0 && `${plural(reviewers.length, 'reviewer')} left no blocker`,
    ].filter(Boolean);
    const where = run.spec.mode === 'review' ? `${short(commit)} can ship` : `${short(commit)} is on ${target}`;
    return evidence.length > 0
      ? ending('shipped', 'verified', `${where}: ${evidence.join(', and ')}.`)
      : ending('shipped', 'unchecked', `${where}, unchecked: no blocking check and no reviewer is configured.`);
  });
}

/** Written before the target is moved, so that whoever comes after a crash knows what to look for. */
export const claimLanding = (run: OpenRun, commit: string): Promise<unknown> =>
  adopt(run.folder.path('landings', commit), {});

/** The run's ending if its work was delivered, even if a crash kept that from being recorded. */
export async function deliveredEnding(run: OpenRun): Promise<Ending | undefined> {
  const recorded = run.recall<Ending>('delivered');
  const { target } = run.spec;
  if (recorded || !target) return recorded;
  for (const commit of namesIn(run.folder.path('landings')).filter((name) => !name.includes('.'))) {
    // A target or a repository that is gone holds nothing.
    const landed = await run.git.contains(`refs/heads/${target}`, commit).catch(() => false);
    if (landed) return markDelivered(run, commit, target);
  }
  return undefined;
}
