import { ApplicationFailure, CancellationScope, defineUpdate, setHandler, uuid4 } from '@temporalio/workflow';
import { controlQueueOf, type Steer, type Ticket } from '../domain/workflow-interface.js';
import { ownFailure } from './failures.js';
import { activitiesOn, wasNotTaken } from './host.js';

const steerUpdate = defineUpdate<void, [Steer]>('steer');

const refuse = (message: string) => ApplicationFailure.nonRetryable(message, 'refused');

/** Takes the `steer` update to the run's host, which alone knows whether the repository is open and a coder runs. */
export class Steering {
  ticket?: Ticket;

  constructor() {
    setHandler(steerUpdate, ({ text }) => CancellationScope.nonCancellable(() => this.#deliver(text)), {
      description: 'Sends {"text": "…"} to the running coder. Only for a repository that its host has opened.',
      validator: (steer) => {
        if (typeof steer?.text !== 'string' || !steer.text.trim()) {
          throw ApplicationFailure.nonRetryable('A steer needs some text, as {"text": "…"}.', 'invalid_input');
        }
        if (!this.ticket) throw refuse('No coder is running: the run is in the phase "queued".');
      },
    });
  }

  async #deliver(text: string): Promise<void> {
    const { run, queue } = this.ticket as Ticket;
    const host = activitiesOn(controlQueueOf(queue), {
      summary: 'Steer the coder',
      scheduleToStartTimeout: '15s',
      retry: { initialInterval: '200ms', maximumAttempts: 5 },
    });
    await host.steer({ id: run.id, text, key: uuid4() }).catch((error) => {
      throw wasNotTaken(error) ? refuse(`The run's host, ${run.host}, does not answer.`) : ownFailure(error);
    });
  }
}
