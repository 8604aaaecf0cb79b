import {
  ApplicationFailure,
  CancellationScope,
  condition,
  currentUpdateInfo,
  defineSignal,
  defineUpdate,
  patched,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { deferred } from '../domain/deferred.js';
import { messageOf } from '../domain/errors.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import { controlQueueOf, type Steer, type Ticket } from '../domain/workflow-interface.js';
import { ownFailure } from './failures.js';
import { activitiesOn, RunHost, unlessLost, wasNotTaken } from './host.js';
import type { Progress } from './progress.js';

const steerUpdate = defineUpdate<void, [Steer]>('steer');
const steerSignal = defineSignal<[Steer | string]>('steer');

/**
 * Puts off a signal handler's commands. When a Reset applies signals and updates again, the SDK delivers them in their
 * order, but replays the signals first. A command from the handler itself would then be out of place.
 */
export const afterHandlers = (commands: () => unknown): void => void Promise.resolve().then(commands);

const SUMMARY = 'Steer the coder';

const refuse = (message: string) => ApplicationFailure.nonRetryable(message, 'refused');
const invalid = (message: string) => ApplicationFailure.nonRetryable(message, 'invalid_input');

/** A Reset applies updates and signals again, so a steer's key is made only of what a Reset keeps. */
const keyOf = (name: string) => `${workflowInfo().firstExecutionRunId} ${name}`;

/** Takes steers to the run's host, which alone knows whether the repository is open and a coder runs. */
export class Steering {
  #ticket?: Ticket;
  readonly #admitted = deferred<Progress>();
  readonly #timesSignalled = new Map<string, number>();
  /** Signals are delivered one at a time, so that they keep their order. */
  #delivered = Promise.resolve();

  constructor() {
    setHandler(steerUpdate, ({ text }) => CancellationScope.nonCancellable(() => this.#deliverNow(text)), {
      description: 'Sends {"text": "…"} to the running coder. Only for a repository that its host has opened.',
      validator: (steer) => {
        textOf(steer);
        if (!this.#ticket) throw refuse('No coder is running: the run is in the phase "queued".');
      },
    });
    setHandler(steerSignal, (steer) => this.#enqueue(typeof steer === 'string' ? { text: steer } : steer), {
      description: 'Sends {"text": "…"} to the coder, once one is running. Only for a repository that is open.',
    });
  }

  begin(ticket: Ticket, progress: Progress): void {
    this.#ticket = ticket;
    this.#admitted.resolve(progress);
  }

  async #deliverNow(text: string): Promise<void> {
    const { run, queue } = this.#ticket as Ticket;
    const host = activitiesOn(controlQueueOf(queue), {
      summary: SUMMARY,
      scheduleToStartTimeout: '15s',
      retry: { initialInterval: '200ms', maximumAttempts: 5 },
    });
    await host.steer({ id: run.id, text, key: keyOf(`update ${currentUpdateInfo()?.id}`) }).catch((error) => {
      throw wasNotTaken(error) ? refuse(`The run's host, ${run.host}, does not answer.`) : ownFailure(error);
    });
  }

  /** A signal's sender gets no answer. So it waits for a coder, and the page tells of a refusal. */
  #enqueue(steer: Steer): void {
    this.#delivered = this.#delivered.then(async () => {
      // Not in the handler itself, since the marker is a command: see `afterHandlers`.
      if (!patched('steer-signal')) return;
      const progress = await this.#admitted.promise;
      await CancellationScope.nonCancellable(() => this.#deliverInTime(steer)).catch((error) =>
        progress.note('steer', `A steer was not delivered. ${messageOf(ownFailure(error))}`),
      );
    });
  }

  async #deliverInTime(steer: Steer): Promise<void> {
    const text = textOf(steer);
    const times = (this.#timesSignalled.get(text) ?? 0) + 1;
    this.#timesSignalled.set(text, times);
    for (;;) {
      const { run, queue, failover } = this.#ticket as Ticket;
      const request = { id: run.id, text, key: keyOf(`signal ${times}`), awaitCoder: true };
      const untilMoved = { runsOut: () => condition(() => this.#ticket?.run.id !== run.id).then(() => true) };
      try {
        return await new RunHost(queue, () => {}, failover && untilMoved).work(SUMMARY, (on) => on.steer(request));
      } catch (error) {
        unlessLost(error);
      }
    }
  }
}

function textOf(steer: Steer | undefined): string {
  const text: unknown = steer?.text;
  if (typeof text !== 'string' || !text.trim()) throw invalid('A steer needs some text, as {"text": "…"}.');
  // Measured as it will be sent: Temporal would refuse a larger activity, and with it the workflow's task.
  const bytes = new TextEncoder().encode(JSON.stringify(text)).length;
  if (bytes > LIMITS.taskBytes) throw invalid(`A steer can be at most ${inMiB(LIMITS.taskBytes)}.`);
  return text;
}
