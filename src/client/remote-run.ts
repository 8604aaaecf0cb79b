import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Client,
  WorkflowFailedError,
  type WorkflowHandle,
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
} from '@temporalio/client';
import { GafferError, messageOf, refused } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { EndedRun, Run } from '../domain/run.js';
import { storedRun } from '../store/runs.js';
import { carriedOn, resultOf } from '../temporal/executions.js';
import { inTime } from '../temporal/timeouts.js';
import type { Abortable, RetryOptions, RunHandle } from './api.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';
import { retryRemote, type Started } from './remote-start.js';
import { type Execution, isInvalidInput, isOutage, viewOf } from './remote-view.js';
import { workflowUrl } from './ui.js';

const STEER_MS = 60_000;
const OUTAGE_PAUSE_MS = 1000;

export function handleOf(context: ClientContext, { run, joined }: Started): RunHandle {
  const folder = storedRun(context.home, run.id);
  if (folder) return new LocalRun(context, folder, joined);
  return new RemoteRun(context, { workflowId: run.workflowId }, run, joined);
}

/** A run whose folder is on another host, or a start that no host admitted. It is known only through Temporal. */
export class RemoteRun implements RunHandle {
  readonly id: string;

  constructor(
    private readonly context: ClientContext,
    private readonly execution: Execution,
    private readonly run: Pick<Run, 'id' | 'host'>,
    readonly joined = false,
  ) {
    this.id = run.id;
  }

  status(): Promise<Run> {
    return this.#call(async (workflow, client) => viewOf(client, await workflow.describe()));
  }

  async result({ signal }: Abortable = {}): Promise<EndedRun> {
    const { workflowId, runId } = this.execution;
    for (;;) {
      try {
        const run = await this.#call((_, client) => resultOf<EndedRun>(client, workflowId, runId), signal);
        return { ...run, elsewhere: true };
      } catch (error) {
        if (error instanceof WorkflowFailedError) return (await this.status()) as EndedRun;
        if (!isOutage(error)) throw error;
      }
      await sleep(OUTAGE_PAUSE_MS, undefined, { signal: this.context.signal(signal) });
    }
  }

  async steer(text: string): Promise<void> {
    try {
      await this.#call((workflow, client) =>
        inTime(client, () => workflow.executeUpdate('steer', { args: [{ text }] }), STEER_MS),
      );
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) {
        throw refused(`No coder is running: run ${this.id} is in the phase "ended".`);
      }
      if (!(error instanceof WorkflowUpdateFailedError)) throw error;
      throw new GafferError(isInvalidInput(error.cause) ? 'invalid_input' : 'refused', messageOf(error.cause));
    }
  }

  async stop({ force, signal }: { force?: boolean } & Abortable = {}): Promise<EndedRun> {
    const { outcome, waiting } = await this.status();
    if (force && !outcome) {
      const { message } = this.#elsewhere('A stop can be forced');
      throw new GafferError('elsewhere', `${message} To stop it from here: gaffer stop ${this.id}`);
    }
    if (waiting?.reason === 'host') this.context.notice(waiting.message);
    await this.#call((workflow) => workflow.signal('stop'), signal).catch((error) => {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    });
    return this.result({ signal });
  }

  events(): AsyncIterable<never> {
    return this.#unreadable('Its events can be read');
  }

  transcript(): AsyncIterable<never> {
    return this.#unreadable('Its transcript can be read');
  }

  async task(): Promise<never> {
    throw this.#elsewhere('Its task can be read');
  }

  async logs(): Promise<never> {
    throw this.#elsewhere('Its logs can be read');
  }

  readLog(): Promise<never> {
    return this.logs();
  }

  async reviews(): Promise<never> {
    throw this.#elsewhere('Its reviews can be read');
  }

  async exam(): Promise<never> {
    throw this.#elsewhere("Its examiner's tests can be read");
  }

  async diff(): Promise<never> {
    throw this.#elsewhere('Its diff can be read');
  }

  async retry(options: RetryOptions = {}): Promise<RunHandle> {
    const run = await this.status();
    if (!isUrl(run.repo) || run.id === run.workflowId) throw this.#elsewhere('It can be retried');
    if (!run.outcome)
      throw refused(`Run ${run.id} is still running, on ${run.host}. Steer it, or stop it before you retry it.`);
    return handleOf(this.context, await retryRemote(this.context, run, options));
  }

  async accept(): Promise<never> {
    throw this.#elsewhere('It can be accepted');
  }

  async choose(): Promise<never> {
    throw this.#elsewhere('It can be chosen');
  }

  async takeover(): Promise<never> {
    throw this.#elsewhere('It can be taken over');
  }

  url(): Promise<string | null> {
    return workflowUrl(this.context, this.execution.workflowId);
  }

  async #call<T>(call: (workflow: WorkflowHandle, client: Client) => Promise<T>, given?: AbortSignal): Promise<T> {
    const signal = this.context.signal(given);
    const client = await this.context.client();
    const { workflowId, runId } = this.execution;
    try {
      return await client.withAbortSignal(signal, async () => {
        const current = runId && (await carriedOn(client, workflowId, runId)).runId;
        return call(client.workflow.getHandle(workflowId, current), client);
      });
    } finally {
      signal.throwIfAborted();
    }
  }

  #unreadable(what: string): AsyncIterable<never> {
    return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(this.#elsewhere(what)) }) };
  }

  #elsewhere(what: string): GafferError {
    const { id, host } = this.run;
    return new GafferError(
      'elsewhere',
      id === this.execution.workflowId
        ? `No host has taken ${id}, so it has no files.`
        : `The files of run ${id} are on the host ${host}. ${what} only there.`,
    );
  }
}
