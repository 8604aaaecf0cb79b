import { CancellationScope, defineSignal, isCancellation, rootCause, setHandler, sleep } from '@temporalio/workflow';
import { type Ending, EXPIRED, ending, STOP_REQUESTED } from '../domain/outcome.js';

export const stopSignal = defineSignal('stop');

interface Course<T> {
  deadline: string;
  work: () => Promise<Ending>;
  end: (ending: Ending) => Promise<T>;
}

/** What can cut a run short: the `stop` signal, the workflow's cancellation, and the deadline. */
export class Interruption {
  /** Resolves on a stop or a cancellation. */
  readonly stopped: Promise<Ending>;

  constructor() {
    this.stopped = new Promise((resolve) => {
      const stop = () => resolve(STOP_REQUESTED);
      setHandler(stopSignal, stop, { description: 'Ends the run, and saves its work on its branch.' });
      CancellationScope.current().cancelRequested.catch(stop);
    });
  }

  /** Does `work` until it is done or interrupted, and then `end`, whatever happened. */
  guard<T>({ deadline, work, end }: Course<T>): Promise<T> {
    return CancellationScope.nonCancellable(async () => {
      const scope = new CancellationScope();
      const [working, expired] = await scope.run(
        async (): Promise<[Promise<Ending>, Promise<Ending>]> => [
          work().catch(endingFor),
          sleep(Math.max(1, Date.parse(deadline) - Date.now()), { summary: 'The deadline' }).then(
            () => EXPIRED,
            endingFor,
          ),
        ],
      );
      const reason = await Promise.race([this.stopped, working, expired]);
      scope.cancel();
      // No need to await the cancelled activities first. They stop by themselves once the run is marked as ending.
      const [ended] = await Promise.all([end(reason), working]);
      return ended;
    });
  }
}

const endingFor = (error: unknown): Ending =>
  isCancellation(error) ? STOP_REQUESTED : ending('errored', 'internal', rootCause(error) ?? String(error));
