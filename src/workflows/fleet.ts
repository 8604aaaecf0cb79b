// How a workflow finds a host, and what its memo says of the hosts that it has turned to.
import { patched, proxyLocalActivities, sleep, upsertMemo, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import type { Memo } from '../domain/failover.js';
import { ending } from '../domain/outcome.js';
import { type Asked, type Asking, type Offer, repoQueueOf, type Ticket } from '../domain/workflow-interface.js';
import { activitiesOn, wasNotTaken } from './host.js';
import { wasReset } from './page.js';

const TAKER_SECONDS = 10;
const LONGEST_PAUSE_MS = 120_000;

const { askedBeforeReset } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1 minute',
  summary: 'Look for a run from before a Reset',
});

/**
 * One activity on the repository's queue. A host that is busy, or lacks the run or board `name`, fails its attempt,
 * and Temporal's retry takes it to the next.
 */
export async function findHost(repo: string, name?: string, patiently?: 'patiently'): Promise<Offer | undefined> {
  const hosts = activitiesOn(repoQueueOf(repo), {
    summary: 'Find a host that opened the repository',
    scheduleToStartTimeout: patiently ? undefined : `${TAKER_SECONDS}s`,
    startToCloseTimeout: '10s',
    heartbeatTimeout: undefined,
    cancellationType: 'TRY_CANCEL',
    retry: { initialInterval: '50ms', backoffCoefficient: 1 },
  });
  const offers: (Offer & { fits?: boolean })[] = [];
  try {
    // Only a history of an earlier release has `fits`, and up to nine offers.
    do offers.push(await hosts.offer({ repo, name }));
    while (offers.at(-1)?.fits === false && offers.length < 9);
  } catch (error) {
    if (!wasNotTaken(error)) throw error;
  }
  return offers.find(({ fits }) => fits) ?? offers.sort((a, b) => a.load - b.load)[0];
}

export const nobodyOpened = (repo: string, openInstead = '') =>
  ending(
    'errored',
    'not_admitted',
    `No host that opened ${repo} answered within ${TAKER_SECONDS} s. Open it with --repo, on "gaffer up" or "gaffer worker", and name it as "gaffer status" lists it there. ${openInstead}`.trim(),
  );

export const backOff = (tries: number): Promise<void> =>
  sleep(Math.min(250 * 2 ** tries, LONGEST_PAUSE_MS), { summary: 'Until the next try at a host' });

/** Tells the hosts that have a run from an earlier request of this workflow's to end it. */
export const giveUpLeases = (leasesFrom: number): void => upsertMemo({ leasesFrom } satisfies Memo);

export const askingFor = ({ run, queue }: Ticket): Asking => ({ host: run.host, queue, since: '', run: run.id });

/** A Reset makes the workflow forget, but the execution that was reset keeps its memo. */
export function remember(asked: Asked): void {
  if (patched('remember-host')) upsertMemo({ asked } satisfies Memo);
}

export const askedBefore = async (): Promise<Asked | undefined> =>
  patched('ask-the-same-host')
    ? askedBeforeReset({ wasReset: wasReset(), execution: workflowInfo().firstExecutionRunId })
    : undefined;
