import { namesIn } from '../../files/records.js';
import { awaitExit } from '../../process/custody.js';
import { isClaimed } from '../../process/launch.js';
import type { ProcessTable } from '../../process/table.js';
import { shownAs } from '../../store/contest.js';
import { mayAnnounce } from '../failover/lease.js';
import { hookEnvOf, persistently, startHook, warnIfFailed } from '../hooks.js';
import { startNotifying } from '../notify.js';
import type { OpenRun } from '../open-run.js';
import { newsOf } from './news.js';
import { writeReports } from './reports.js';

/** These launches come after the fence. They have no second generation, so none ever starts twice. */
export const isAnnouncement = (key: string): boolean => key === 'on_outcome' || key.startsWith('notify.');

/** Sees the `on_outcome` and `notify` commands out. False when their processes cannot be proved gone. */
export async function announce(run: OpenRun, table?: ProcessTable): Promise<boolean> {
  const { on_outcome: command, notify } = run.config;
  if ((!command && !notify) || !(await mayAnnounce(run))) return true;
  if (command && !isClaimed(run.launchDir('on_outcome'))) {
    await run.locked(() => writeReports(run));
    await run.succeeds('on_outcome_failed', 'The on_outcome command could not start', () =>
      persistently(() => startHook(run, 'on_outcome', command, shownAs(run.folder).view())),
    );
  }
  if (notify) await run.succeeds('notify_failed', 'The notify command could not start', () => startNotices(run));

  const started = namesIn(run.folder.path('launches')).filter(
    (key) => isAnnouncement(key) && isClaimed(run.launchDir(key)),
  );
  const gone = started.map((key) => {
    const name = key === 'on_outcome' ? key : 'notify';
    return run.succeeds('custody_retained', `The ${name} command may still be running`, async () =>
      warnIfFailed(run, key, name, await awaitExit(run.launchDir(key), { table })),
    );
  });
  return (await Promise.all(gone)).every(Boolean);
}

async function startNotices(run: OpenRun): Promise<void> {
  for (const item of await newsOf(run)) {
    await startNotifying(run.launchDir(`notify.${item.runId}.${item.kind}`), run.spec, item, hookEnvOf(run));
  }
}
