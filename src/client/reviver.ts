import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import type { ChangeOptions } from '../files/watch.js';
import { changes } from '../files/watch.js';
import type { BoardFolder } from '../store/board-folder.js';
import type { RunFolder } from '../store/run-folder.js';
import type { ClientContext } from './context.js';

const EVERY_MS = 1000;
/** The service may be killed again as it starts. Only this many failures in a row are an error. */
const MOST_FAILURES = 3;

/** Keeps the service up, and the workflow started, for a run or a board that somebody is waiting for. */
export class Reviver {
  #warned = false;
  #failures = 0;

  constructor(
    private readonly context: ClientContext,
    private readonly folder: RunFolder | BoardFolder,
    private readonly ensureWorkflow: () => Promise<unknown>,
  ) {}

  async revive(): Promise<void> {
    const { context } = this;
    if (this.folder.spec.server !== (await context.server()).name) return;
    try {
      await context.revive();
      await this.ensureWorkflow();
      this.#failures = 0;
    } catch (error) {
      // A call that Temporal did not answer is simply made again.
      if (codeOf(error) === 'service_unavailable' && ++this.#failures < MOST_FAILURES) return;
      if (error instanceof GafferError) throw error;
      if (this.#warned || !(error as NodeJS.ErrnoException).syscall) return;
      this.#warned = true;
      context.notice(`The service cannot be restarted, so the run waits: ${messageOf(error)}`);
    }
  }

  /** Yields at once and whenever the folder may have changed, and a last time once `isOver`. Revives meanwhile. */
  async *watch(isOver: () => boolean, { signal, everyMs = EVERY_MS }: ChangeOptions): AsyncGenerator<void> {
    if (isOver()) return yield;
    const done = new AbortController();
    const either = AbortSignal.any([this.context.signal(signal), done.signal]);
    // In the background, because a call to a server that has died can take long to fail.
    this.#keepReviving(either).catch((error) => done.abort(error));
    try {
      for await (const _ of changes(this.folder.dir, { signal: either, everyMs })) {
        const over = isOver();
        yield;
        if (over) return;
      }
    } finally {
      done.abort();
    }
  }

  async #keepReviving(signal: AbortSignal): Promise<never> {
    for (; ; await sleep(EVERY_MS, undefined, { signal })) await this.revive();
  }
}
