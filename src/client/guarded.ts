import { addAbortListener } from 'node:events';
import type { ZodMiniType } from 'zod/mini';
import { GafferError, messageOf } from '../domain/errors.js';
import { unlessAborted } from '../files/watch.js';
import type { Abortable, RunHandle } from './api.js';
import type { BoardHandle } from './board.js';
import { checkArgument, FIRST_OF } from './options.js';

/** These heed their signal only until a run exists, so that no run starts whose handle nobody gets. */
const STARTS = new Set(['start', 'review', 'plan', 'board', 'watch', 'retry', 'accept', 'choose', 'takeover']);
const STREAMS = new Set(['changes', 'events', 'transcript', 'updates', 'runs']);

/** Gives each call that answers with a promise a checked first argument, a signal that ends the wait, and typed errors. */
export function guarded<Calls extends object>(calls: Calls, firsts: Partial<Record<keyof Calls, ZodMiniType>>): Calls {
  const wrapped = Object.entries(calls).flatMap(([name, call]) => {
    if (typeof call !== 'function' || STREAMS.has(name)) return [];
    const first = firsts[name as keyof Calls];
    const guardedCall = async (...args: unknown[]) => {
      const given = (args.at(-1) as Abortable | undefined)?.signal;
      const signal = given instanceof AbortSignal ? given : undefined;
      signal?.throwIfAborted();
      if (first) checkArgument(name, first, args[0]);
      try {
        return await unlessAborted(Promise.resolve(call(...args)), STARTS.has(name) ? undefined : signal);
      } catch (error) {
        throw typed(error);
      }
    };
    return [[name, guardedCall]];
  });
  return { ...calls, ...Object.fromEntries(wrapped) };
}

export const guardedRun = (run: RunHandle, closing: AbortSignal): RunHandle =>
  guarded<RunHandle>(
    {
      id: run.id,
      joined: run.joined,
      status: () => run.status(),
      events: (options) => stream(run.events(options), closing),
      transcript: (options) => stream(run.transcript(options), closing),
      task: () => run.task(),
      logs: () => run.logs(),
      readLog: (name, range) => run.readLog(name, range),
      reviews: () => run.reviews(),
      exam: () => run.exam(),
      diff: (options) => run.diff(options),
      result: (options) => run.result(options),
      steer: (text) => run.steer(text),
      stop: (options) => run.stop(options),
      retry: async (options) => guardedRun(await run.retry(options), closing),
      accept: async (options) => guardedRun(await run.accept(options), closing),
      choose: async (options) => guardedRun(await run.choose(options), closing),
      takeover: async (options) => guardedRun(await run.takeover(options), closing),
      url: () => run.url(),
    },
    FIRST_OF.run,
  );

export const guardedBoard = (board: BoardHandle, closing: AbortSignal): BoardHandle =>
  guarded<BoardHandle>(
    {
      id: board.id,
      joined: board.joined,
      status: () => board.status(),
      updates: (options) => stream(board.updates(options), closing),
      result: (options) => board.result(options),
      stop: (options) => board.stop(options),
      retry: async (options) => guardedBoard(await board.retry(options), closing),
      discard: (...args) => board.discard(...args),
      async *runs(options) {
        for await (const run of stream(board.runs(options), closing)) yield guardedRun(run, closing);
      },
      url: () => board.url(),
    },
    FIRST_OF.board,
  );

export async function* stream<T>(items: AsyncIterable<T>, closing: AbortSignal): AsyncGenerator<T> {
  // A stream that its reader has put down hears no signal, and would keep its watch and timer for ever.
  const listener = addAbortListener(
    closing,
    () =>
      void items[Symbol.asyncIterator]()
        .return?.()
        .catch(() => {}),
  );
  try {
    yield* items;
    closing.throwIfAborted();
  } catch (error) {
    throw typed(error);
  } finally {
    listener[Symbol.dispose]();
  }
}

/** Temporal's errors are known by name and shape, so that its packages need not be loaded. */
function typed(error: unknown): unknown {
  if (error instanceof GafferError) return error;
  const { name } = (error ?? {}) as Partial<Error>;
  if (name === 'WorkflowNotFoundError') return new GafferError('not_found', messageOf(error), { cause: error });
  if (name === 'NamespaceNotFoundError') {
    return new GafferError('service_unavailable', `${messageOf(error)}. Check TEMPORAL_NAMESPACE.`, { cause: error });
  }
  for (let cause = error as Record<string, unknown> | undefined; cause; cause = cause.cause as typeof cause) {
    if (typeof cause.code !== 'number' || typeof cause.details !== 'string') continue;
    return new GafferError('service_unavailable', `A call to Temporal failed: ${messageOf(cause)}`, { cause: error });
  }
  return error;
}
