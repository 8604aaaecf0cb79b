import { type Client, ScheduleNotFoundError } from '@temporalio/client';
import { hasWorkUnderWay } from '../board/watch/view.js';
import type { WatchInput } from '../domain/watch.js';
import type { Home } from '../store/home.js';
import { WatchFolder } from '../store/watch-folder.js';
import { keepSchedule } from './schedule.js';
import { inTime } from './timeouts.js';

export async function scheduleWatch(client: Client, watch: WatchFolder): Promise<void> {
  const { scheduleId, everyMs, label } = watch.spec;
  await keepSchedule(client, {
    scheduleId,
    spec: { intervals: [{ every: everyMs }] },
    workflowType: 'watchIssues',
    input: { id: watch.id, queue: await watch.home.queue() } satisfies WatchInput,
    timeout: '15m',
    summary: `Takes the issues labelled ${label}`,
    startNow: true,
  });
}

/** Ends a watch that was told to stop, once it has nothing left to report. Call it under the watch's lock. */
export async function retireIfIdle(client: Client, watch: WatchFolder): Promise<void> {
  if (!watch.read('stopping') || hasWorkUnderWay(watch)) return;
  // The token goes first. A Schedule that a crash leaves behind makes one more pass, which ends up here.
  await watch.write('env', undefined);
  await inTime(client, () => client.schedule.getHandle(watch.spec.scheduleId).delete()).catch((error) => {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  });
}

/** The home is the record of what is watched: Temporal's database may have been lost, or never told. */
export async function rescheduleWatches(client: Client, home: Home, server: string): Promise<void> {
  const live = WatchFolder.live(home).filter(({ spec }) => spec.server === server);
  for (const watch of live) await scheduleWatch(client, watch);
}
