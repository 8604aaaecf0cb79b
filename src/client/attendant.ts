import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import { changes } from '../files/watch.js';
import type { RunFolder } from '../store/run-folder.js';
import { requestStart } from '../store/start-requests.js';
import type { Session } from './session.js';

/** How often a waiter makes sure of the service. */
const EVERY_MS = 1000;
const CALL_MS = 5000;

/** The service may be killed again as it starts. Only this many failures in a row are an error. */
const MOST_FAILURES = 3;

/** Sees to it that a run which somebody waits for has a service and a workflow. */
export class Attendant {
  #started = false;
  #warned = false;
  #failures = 0;
  #attending?: Promise<void>;

  constructor(
    private readonly session: Session,
    private readonly run: RunFolder,
  ) {}

  attend(): Promise<void> {
    this.#attending ??= this.#attend().finally(() => {
      this.#attending = undefined;
    });
    return this.#attending;
  }

  /** Yields at once and whenever the run may have moved on, and a last time when its ending is complete. */
  async *moves({ signal, everyMs = EVERY_MS }: { signal?: AbortSignal; everyMs?: number }): AsyncGenerator<void> {
    const failed = new AbortController();
    // Beside the watch and not in its way: a call to a server that has died can take long to fail.
    const attend = () => this.attend().catch((error) => failed.abort(error));
    const timer = setInterval(attend, EVERY_MS);
    try {
      const either = AbortSignal.any([this.session.signal(signal), failed.signal]);
      let first = true;
      for await (const _ of changes(this.run.dir, { signal: either, everyMs })) {
        const over = this.run.custody !== 'held';
        if (first && !over) void attend();
        first = false;
        yield;
        if (over) return;
      }
    } finally {
      clearInterval(timer);
    }
  }

  async #attend(): Promise<void> {
    const { session, run } = this;
    if (run.custody !== 'held' || run.spec.server !== (await session.server()).name) return;
    try {
      await session.revive();
      if (!this.#started && !(await requestStart(run, session.signal()))) {
        const [client, { startWorkflow }] = await Promise.all([
          session.client(),
          import('../activities/start-workflow.js'),
        ]);
        await client.withDeadline(Date.now() + CALL_MS, () => startWorkflow(client, run));
      }
      this.#started = true;
      this.#failures = 0;
    } catch (error) {
      // A call that Temporal did not answer is simply made again.
      if (codeOf(error) === 'service_unavailable' && ++this.#failures < MOST_FAILURES) return;
      if (error instanceof GafferError) throw error;
      if (this.#warned || !(error as NodeJS.ErrnoException).syscall) return;
      this.#warned = true;
      session.notice(`The service cannot be restarted, so the run waits: ${messageOf(error)}`);
    }
  }
}
