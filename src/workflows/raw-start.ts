import { CancellationScope } from '@temporalio/workflow';
import { ending, STOP_REQUESTED } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import {
  type Admitted,
  type Offer,
  type RawStart,
  repoQueueOf,
  type Wanted,
  type Whereabouts,
} from '../domain/workflow-interface.js';
import { activitiesOn, RunHost, wasNotTaken } from './host.js';
import type { Interruption } from './interruption.js';
import type { Progress } from './progress.js';

type Answer = Exclude<Admitted, { elsewhere: unknown }>;

const TAKER_SECONDS = 10;

/** Temporal hands each question to whichever host is next, so asking again is how the others are heard. */
const ASKS: Wanted[] = ['idle', 'idle', 'idle', 'room', 'room', 'room', 'room', 'room', 'room'];

/**
 * Has a host that opened the repository admit the start. One host is chosen first, and then asked on its own queue:
 * a retry after its crash must come back to it, or two hosts would each admit a run.
 */
export async function seekAdmission(
  start: RawStart,
  run: Run,
  progress: Progress,
  interruption: Interruption,
): Promise<Answer> {
  let asked: { host: RunHost; since: string } | undefined;

  function turnTo({ host, queue }: Whereabouts): RunHost {
    progress.update({ ...run, host });
    return new RunHost(queue, (away) => progress.hostIsAway(away));
  }

  async function seek(): Promise<Answer> {
    let offer = await findHost(start.repo);
    if (!offer) return { refused: nobodyOpened(start.repo) };
    for (;;) {
      const host: RunHost = turnTo(offer);
      const since: string = offer.at;
      asked = { host, since };
      const answer: Admitted = await host.work('Admit the task', (on) => on.admit({ start, since }));
      if (!('elsewhere' in answer)) return answer;
      offer = await turnTo(answer.elsewhere).control('Ask the host that has the task', (on) =>
        on.offer({ wanted: 'room' }),
      );
    }
  }

  const scope = new CancellationScope();
  const seeking = scope.run(seek);
  const answer = await Promise.race([seeking, interruption.stopped.then(() => undefined)]);
  if (answer) return answer;

  // A run that was admitted in the meantime is handed on, and so is stopped like any other.
  scope.cancel();
  const since = asked?.since ?? '';
  const [late, ticket] = await Promise.all([
    seeking.catch(() => undefined),
    asked?.host.control('Withdraw the start', (on) => on.withdraw({ task: run.task.id, since })),
  ]);
  if (late && !('refused' in late)) return late;
  return ticket ? { ticket } : { refused: STOP_REQUESTED };
}

/** An idle host, else one with room, else the least busy. */
async function findHost(repo: string): Promise<Offer | undefined> {
  const hosts = activitiesOn(repoQueueOf(repo), {
    summary: 'Find a host that opened the repository',
    scheduleToStartTimeout: `${TAKER_SECONDS}s`,
    startToCloseTimeout: '10s',
    heartbeatTimeout: undefined,
    cancellationType: 'TRY_CANCEL',
    retry: { initialInterval: '50ms', maximumInterval: '1s' },
  });
  let best: Offer | undefined;
  try {
    for (const wanted of ASKS) {
      const offer = await hosts.offer({ wanted });
      if (offer.fits) return offer;
      if (!best || offer.load < best.load) best = offer;
    }
  } catch (error) {
    if (!wasNotTaken(error)) throw error;
  }
  return best;
}

const nobodyOpened = (repo: string) =>
  ending(
    'errored',
    'not_admitted',
    `No host that opened ${repo} answered within ${TAKER_SECONDS} s. Open it with --repo, on "gaffer up" or "gaffer worker", and name it as "gaffer status" lists it there.`,
  );
