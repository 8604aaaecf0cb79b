// A run's folder says where the run stood when it was last worked on. Only the service can tell whether it still is.
import type { Wait } from '../domain/events.js';
import type { Run } from '../domain/run.js';
import { LOCAL } from '../service/options.js';
import { liveServer } from '../service/server-record.js';
import { liveWorker } from '../service/worker-record.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';

export const SERVICE_DOWN = 'The service is down, so no run makes progress. Start it with "gaffer up".';

const WAIT: Wait = { reason: 'host', message: SERVICE_DOWN, until: null };

export const isStalled = ({ waiting }: Pick<Run, 'waiting'>): boolean => !!waiting?.message.startsWith(SERVICE_DOWN);

const isServed = ({ dir }: Home, server: string) => liveWorker(dir) && (server !== LOCAL || liveServer(dir));

/** A run's view, which says so if the run cannot go on without `gaffer up`. */
export function viewWithService(folder: RunFolder): Run {
  const run = folder.view();
  if (run.outcome || isServed(folder.home, folder.spec.server)) return run;
  const { waiting } = run;
  return { ...run, waiting: waiting ? { ...waiting, message: `${SERVICE_DOWN} ${waiting.message}` } : WAIT };
}
