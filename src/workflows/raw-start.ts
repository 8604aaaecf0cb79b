import { CancellationScope, condition, patched, sleep, workflowInfo } from '@temporalio/workflow';
import { HOST_TIMEOUT_MS } from '../domain/failover.js';
import { STOP_REQUESTED } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import {
  type Admitted,
  type Asking,
  admittedWith,
  type RawFollowUp,
  type RawStart,
  type Whereabouts,
} from '../domain/workflow-interface.js';
import { askedBefore, askingFor, backOff, findHost, giveUpLeases, nobodyOpened, remember } from './fleet.js';
import { RunHost, unlessLost } from './host.js';
import type { Interruption } from './interruption.js';
import type { Progress } from './progress.js';

type Answer = Exclude<Admitted, { elsewhere: unknown }>;

const BRIEFLY_MS = 30_000;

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
  const name = 'retry' in start ? start.retry : 'merge' in start ? start.merge[0] : undefined;
  const { hostTimeout } = start as RawStart;
  const timeout = hostTimeout ?? HOST_TIMEOUT_MS;
  const silent: string[] = [];
  let asked: Asking | undefined;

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

  async function admitOn(host: Asking): Promise<Answer> {
    asked = host;
    remember(host);
    const request = { start, since: host.since, run: host.run, execution, granted: Date.now(), silent };
    if (silent.length > 0) giveUpLeases(request.granted);
    progress.update({ ...run, host: host.host });
    const admitting = hostAt(host, host.run ? undefined : timeout);
    const answer = await admitting.work('Admit the task', (on) => on.admit(request));
    if (!('elsewhere' in answer)) return answer;
    progress.update({ ...run, host: answer.elsewhere.host });
    // A lost host's claim on the task may have outlived its run, so the first wait for it is short.
    const other = hostAt(answer.elsewhere, silent.includes(answer.elsewhere.queue) ? timeout : BRIEFLY_MS);
    return admitOn(await other.control('Ask the host that has the task', (on) => on.offer({})));
  }

  /** Nobody waits at a terminal for a board's task, so one host's trouble with the network does not fail it. */
  async function seek(): Promise<Answer> {
    const giveUpAt = Date.now() + (hostTimeout ? HOST_TIMEOUT_MS : 0);
    const offer = await findHost(start.repo, name);
    // After the offer, since a Reset to that must still come back to the host that has the run.
    const before = await askedBefore();
    if (before?.refused) return { refused: before.refused };
    let host = before?.queue ? (before as Asking) : offer && { ...offer, ...before };
    for (let tries = 1; host; tries++) {
      const answer = await admitOn(host).catch(unlessLost);
      if (answer && (!('refused' in answer) || answer.cause !== 'network' || Date.now() >= giveUpAt)) return answer;
      if (answer) await backOff(tries);
      host = await findHost(start.repo, name, 'patiently');
    }
    return { refused: nobodyOpened(start.repo, openInstead) };
  }

  /** A run that was admitted in the meantime is handed on, and so is stopped like any other. */
  async function withdraw(): Promise<Answer> {
    scope.cancel();
    const takeBack = async () => {
      const from = asked ?? ((await askedBefore()) as Asking | undefined);
      if (!from?.queue) return undefined;
      const request = { task: run.task.id, since: from.since, run: from.run, execution };
      return hostAt(from, BRIEFLY_MS)
        .control('Withdraw the start', (on) => on.withdraw(request))
        .catch(unlessLost);
    };
    const [late, ticket] = await Promise.all([seeking.catch(() => undefined), takeBack()]);
    if (late && !('refused' in late)) return late;
    return ticket ? admittedWith(ticket, workflowId) : { refused: STOP_REQUESTED };
  }

  const scope = new CancellationScope();
  const seeking = scope.run(seek);
  const answer = (await Promise.race([seeking, interruption.stopped.then(() => undefined)])) ?? (await withdraw());
  if (!('refused' in answer)) remember(askingFor('ticket' in answer ? answer.ticket : answer.joined));
  // A retry or a merge was meant for the work as it stood then. A task that found no host may well try again.
  else if (!('task' in start)) remember({ refused: answer.refused });
  return answer;
}
