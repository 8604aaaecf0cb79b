// A person's round. Their command starts the program, since it has the terminal, and the worker only observes it.
import { ending } from '../domain/outcome.js';
import { until } from '../files/watch.js';
import { type Identity, probe } from '../process/identity.js';
import { custodyDir, describeExit, notedResult, readExit } from '../process/records.js';
import { awaitLaunch, wasLost } from './launches.js';
import { type OpenRun, RunEnded } from './open-run.js';
import { beginWait, endWait } from './waiting.js';

export const TAKEOVER = '1.takeover';

const CLOSED = "The takeover's terminal was closed.";

/** The latest round in which a coder or a person has had the worktree. */
export const lastRoundWorked = (run: OpenRun): number | undefined =>
  run.events.of('agent.started').findLast(({ role }) => role === 'coder')?.round ??
  (run.stored('handed-over') ? 1 : undefined);

/** Waits for the person's program to exit cleanly. Anything else ends the run, which saves their work. */
export async function personsTurn(run: OpenRun, terminal: Identity): Promise<void> {
  const dir = run.launchDir(TAKEOVER);
  const leftOff = (why: string) => {
    const message = `${why} The work is saved, unchecked. To have it checked as it is: gaffer takeover ${run.spec.id} -- true`;
    return new RunEnded(ending('stopped', 'requested', message));
  };
  const hasExited = () => {
    run.assertOpen();
    const isAbandoned = probe(terminal) === 'absent';
    if (notedResult(dir) ?? readExit(dir)) return true;
    if (isAbandoned) throw leftOff(CLOSED);
    return undefined;
  };

  await run.once('handed-back', async () => {
    beginWait(run, { reason: 'person', message: 'A person has taken over.', until: null });
    await run.once('handed-over', () => true);
    await until(custodyDir(dir), hasExited, { signal: run.signal });
    const exit = await awaitLaunch(run, TAKEOVER);
    if (exit.kind === 'exited' && exit.code === 0) return true as const;
    const hungUp = wasLost(exit) || (exit.kind === 'signalled' && exit.signal === 'SIGHUP');
    throw leftOff(hungUp ? CLOSED : `The takeover ${describeExit(exit)}.`);
  });
  endWait(run, 'person');
}
