import {
  CancellationScope,
  condition,
  patched,
  proxyLocalActivities,
  sleep,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { HOST_TIMEOUT_MS, type Memo } from '../domain/failover.js';
import { ending, STOP_REQUESTED } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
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
import { activitiesOn, RunHost, unlessLost, wasNotTaken } from './host.js';
import type { Interruption } from './interruption.js';
import { wasReset } from './page.js';
import type { Progress } from './progress.js';

type Answer = Exclude<Admitted, { elsewhere: unknown }>;

const { askedBeforeReset } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1 minute',
  summary: 'Look for a run from before a Reset',
});

const TAKER_SECONDS = 10;
const BRIEFLY_MS = 30_000;
const LONGEST_PAUSE_MS = 120_000;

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

  const silent: string[] = [];
  const { hostTimeout } = start as RawStart;

  /** A URL is served by other hosts too, so one that is silent for `timeout` is given up. */
  function hostAt({ host, queue }: Whereabouts, timeout?: number): RunHost {
    const runsOut = async (leftMs: number) => {
      if (!patched('give-up-on-host')) await condition(() => false);
      await sleep(leftMs, { summary: `Until ${host} is given up` });
      silent.push(queue);
      return true;
    };
    const patience = isUrl(start.repo) && timeout !== undefined ? { timeout, runsOut } : undefined;
    return new RunHost(queue, (away) => progress.hostIsAway(away), patience);
  }

  function turnTo(where: Whereabouts, timeout?: number): RunHost {
    progress.update({ ...run, host: where.host });
    return hostAt(where, timeout);
  }

  async function ask(isFirst: boolean): Promise<Answer> {
    const name = 'retry' in start ? start.retry : 'merge' in start ? start.merge[0] : undefined;
    const offer = await findHost(start.repo, name, isFirst ? undefined : 'patiently');
    // After the offers, since a Reset to any of them must still come back to the host that has the run.
    asked = (isFirst ? await askedBefore() : undefined) ?? (offer && asking(offer));
    if (!asked) return { refused: nobodyOpened(start.repo, openInstead) };
    if (asked.refused) return { refused: asked.refused };
    const timeout = hostTimeout ?? HOST_TIMEOUT_MS;
    for (;;) {
      const request = { start, since: asked.since, run: asked.run, execution, granted: Date.now(), silent };
      if (silent.length > 0) giveUpLeases(request.granted);
      const admitting = turnTo(asked, asked.run ? undefined : timeout);
      const answer: Admitted = await admitting.work('Admit the task', (on) => on.admit(request));
      if (!('elsewhere' in answer)) return answer;
      // A lost host's claim on the task may have outlived its run, so the first wait for it is short.
      const other = turnTo(answer.elsewhere, silent.includes(answer.elsewhere.queue) ? timeout : BRIEFLY_MS);
      asked = asking(await other.control('Ask the host that has the task', (on) => on.offer({ wanted: 'room' })));
    }
  }

  /** Nobody waits at a terminal for a board's task, so one host's trouble with the network does not fail it. */
  async function seek(): Promise<Answer> {
    const giveUpAt = Date.now() + (hostTimeout ? HOST_TIMEOUT_MS : 0);
    for (let tries = 1; ; tries++) {
      const answer = await ask(tries === 1).catch(unlessLost);
      if (!answer) continue;
      if (!('refused' in answer) || answer.cause !== 'network' || Date.now() >= giveUpAt) return answer;
      await backOff(tries);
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
    return hostAt(from, BRIEFLY_MS)
      .control('Withdraw the start', (on) => on.withdraw(request))
      .catch(unlessLost);
  };
  const [late, ticket] = await Promise.all([seeking.catch(() => undefined), withdraw()]);
  if (late && !('refused' in late)) return late;
  return ticket ? admittedWith(ticket, workflowId) : { refused: STOP_REQUESTED };
}

export const asking = ({ host, queue, at }: Offer): Asking => ({ host, queue, since: at });

export const askedBefore = async (): Promise<Asking | undefined> =>
  patched('ask-the-same-host') ? askedBeforeReset({ wasReset: wasReset() }) : undefined;

/** Tells the hosts that have a run from an earlier request of this workflow's to end it. */
export const giveUpLeases = (leasesFrom: number): void => upsertMemo({ leasesFrom } satisfies Memo);

export const backOff = (tries: number): Promise<void> =>
  sleep(Math.min(250 * 2 ** tries, LONGEST_PAUSE_MS), { summary: 'Until the next try at a host' });

/** An idle host, else one with room, else the least busy. With `name`, the one that has that run or board. */
export async function findHost(repo: string, name?: string, patiently?: 'patiently'): Promise<Offer | undefined> {
  const hosts = activitiesOn(repoQueueOf(repo), {
    summary: 'Find a host that opened the repository',
    scheduleToStartTimeout: patiently ? undefined : `${TAKER_SECONDS}s`,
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
