import { addAbortListener } from 'node:events';
import type { ZodMiniType } from 'zod/mini';
import { GafferError, messageOf } from '../domain/errors.js';
import { unlessAborted } from '../files/watch.js';
import type { Abortable, RunHandle } from './api.js';
import type { BoardHandle } from './board.js';
import { checkArgument, FIRST } from './options.js';

interface Rules<Result> {
  /** The schema of the first argument. */
  first?: ZodMiniType;
  /** Makes the result fit to hand out. */
  guard?: (result: Result) => Result;
  /** True for a call that heeds its signal only until a run exists, so that no run starts whose handle nobody gets. */
  starts?: boolean;
}

/** Gives the methods of `target` checked arguments, a signal that ends the wait, and typed errors. */
export const callsOf =
  <Target>(target: Target) =>
  <Name extends keyof Target & string>(name: Name, { first, guard, starts }: Rules<ResultOf<Target[Name]>> = {}) =>
    (async (...args: unknown[]) => {
      const given = (args.at(-1) as Abortable | undefined)?.signal;
      const signal = given instanceof AbortSignal ? given : undefined;
      signal?.throwIfAborted();
      if (first) checkArgument(name, first, args[0]);
      try {
        const result = await unlessAborted(
          Promise.resolve(Reflect.apply(target[name] as () => unknown, target, args)),
          starts ? undefined : signal,
        );
        return guard ? guard(result) : result;
      } catch (error) {
        throw typed(error);
      }
    }) as Target[Name];

type ResultOf<Call> = Call extends (...args: never[]) => Promise<infer Result> ? Result : never;

export function guardedRun(run: RunHandle, closing: AbortSignal): RunHandle {
  const call = callsOf(run);
  return {
    id: run.id,
    joined: run.joined,
    status: call('status'),
    events: (options) => stream(run.events(options), closing),
    transcript: (options) => stream(run.transcript(options), closing),
    task: call('task'),
    logs: call('logs'),
    readLog: call('readLog', { first: FIRST.text }),
    reviews: call('reviews'),
    diff: call('diff'),
    result: call('result'),
    steer: call('steer', { first: FIRST.text }),
    stop: call('stop'),
    retry: call('retry', { first: FIRST.retry, starts: true, guard: (next) => guardedRun(next, closing) }),
    takeover: call('takeover', { first: FIRST.takeover, starts: true, guard: (next) => guardedRun(next, closing) }),
    url: call('url'),
  };
}

export function guardedBoard(board: BoardHandle, closing: AbortSignal): BoardHandle {
  const call = callsOf(board);
  return {
    id: board.id,
    joined: board.joined,
    status: call('status'),
    updates: (options) => stream(board.updates(options), closing),
    result: call('result'),
    stop: call('stop'),
    retry: call('retry', { first: FIRST.retryBoard, starts: true, guard: (next) => guardedBoard(next, closing) }),
    discard: call('discard'),
    async *runs(options) {
      for await (const run of stream(board.runs(options), closing)) yield guardedRun(run, closing);
    },
    url: call('url'),
  };
}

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
