import { CancellationScope, patched, proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { ending, STOP_REQUESTED } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import {
  type Admitted,
  type Asking,
  admittedWith,
  type Offer,
  type RawFollowUp,
  type RawStart,
  repoQueueOf,
  type Wanted,
  type Whereabouts,
} from '../domain/workflow-interface.js';
import { activitiesOn, RunHost, wasNotTaken } from './host.js';
import type { Interruption } from './interruption.js';
import { wasReset } from './page.js';
import type { Progress } from './progress.js';

type Answer = Exclude<Admitted, { elsewhere: unknown }>;

const { askedBeforeReset } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1 minute',
  summary: 'Look for a run from before a Reset',
});

const TAKER_SECONDS = 10;

/** Temporal hands each question to whichever host is next, so asking again is how the others are heard. */
const ASKS: Wanted[] = ['idle', 'idle', 'idle', 'room', 'room', 'room', 'room', 'room', 'room'];

/**
 * Has a host that opened the repository admit the start. One host is chosen first, and then asked on its own queue:
 * a retry after its crash must come back to it, or two hosts would each admit a run.
 */
export async function seekAdmission(
  start: RawStart | RawFollowUp,
  openInstead: string | undefined,
  { run, progress, interruption }: { run: Run; progress: Progress; interruption: Interruption },
): Promise<Answer> {
  const { workflowId, firstExecutionRunId: execution } = workflowInfo();
  let asked: Asking | undefined;

  function turnTo({ host, queue }: Whereabouts): RunHost {
    progress.update({ ...run, host });
    return new RunHost(queue, (away) => progress.hostIsAway(away));
  }

  async function seek(): Promise<Answer> {
    const offer = await findHost(
      start.repo,
      'retry' in start ? start.retry : 'merge' in start ? start.merge[0] : undefined,
    );
    // After the offers, since a Reset to any of them must still come back to the host that has the run.
    asked = (await askedBefore()) ?? (offer && asking(offer));
    if (!asked) return { refused: nobodyOpened(start.repo, openInstead) };
    if (asked.refused) return { refused: asked.refused };
    for (;;) {
      const request = { start, since: asked.since, run: asked.run, execution };
      const answer: Admitted = await turnTo(asked).work('Admit the task', (on) => on.admit(request));
      if (!('elsewhere' in answer)) return answer;
      const other = turnTo(answer.elsewhere);
      asked = asking(await other.control('Ask the host that has the task', (on) => on.offer({ wanted: 'room' })));
    }
  }

  const scope = new CancellationScope();
  const seeking = scope.run(seek);
  const answer = await Promise.race([seeking, interruption.stopped.then(() => undefined)]);
  if (answer) return answer;

  // A run that was admitted in the meantime is handed on, and so is stopped like any other.
  scope.cancel();
  const withdraw = async () => {
    const from = asked ?? (await askedBefore());
    if (!from || from.refused) return undefined;
    const request = { task: run.task.id, since: from.since, run: from.run, execution };
    const host = new RunHost(from.queue, (away) => progress.hostIsAway(away));
    return host.control('Withdraw the start', (on) => on.withdraw(request));
  };
  const [late, ticket] = await Promise.all([seeking.catch(() => undefined), withdraw()]);
  if (late && !('refused' in late)) return late;
  return ticket ? admittedWith(ticket, workflowId) : { refused: STOP_REQUESTED };
}

const asking = ({ host, queue, at }: Offer): Asking => ({ host, queue, since: at });

const askedBefore = async (): Promise<Asking | undefined> =>
  patched('ask-the-same-host') ? askedBeforeReset({ wasReset: wasReset() }) : undefined;

/** An idle host, else one with room, else the least busy. With `name`, the one that has that run or board. */
export async function findHost(repo: string, name?: string): Promise<Offer | undefined> {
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
      const offer = await hosts.offer({ wanted, ...(name && { about: { repo, name } }) });
      if (offer.fits) return offer;
      if (!best || offer.load < best.load) best = offer;
    }
  } catch (error) {
    if (!wasNotTaken(error)) throw error;
  }
  return best;
}

export const nobodyOpened = (repo: string, openInstead = '') =>
  ending(
    'errored',
    'not_admitted',
    `No host that opened ${repo} answered within ${TAKER_SECONDS} s. Open it with --repo, on "gaffer up" or "gaffer worker", and name it as "gaffer status" lists it there. ${openInstead}`.trim(),
  );
