import { addAbortListener } from 'node:events';
import { GafferError, messageOf } from '../domain/errors.js';
import type { Abortable } from './api.js';
import { checkArguments } from './options.js';

/** These heed their signal only until a run exists, so that no run is started whose handle nobody gets. */
const STARTING = new Set<PropertyKey>(['start', 'review', 'board', 'retry']);
const STREAMS = new Set<PropertyKey>(['events', 'transcript', 'updates']);

/** Gives every call of a client, and of the handles that it gives out, checked arguments, a signal and typed errors. */
export function guarded<T extends object>(calls: T, closing: AbortSignal): T {
  return new Proxy(calls, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function' || name in Object.prototype) return member;
      return (...args: unknown[]) => {
        const call = () => {
          checkArguments(name, args);
          return member.apply(target, args);
        };
        if (STREAMS.has(name)) return stream(call(), closing);
        const { signal } = (args.at(-1) ?? {}) as Abortable;
        return answer(call, signal instanceof AbortSignal ? signal : undefined, !STARTING.has(name)).then((value) =>
          isHandle(value) ? guarded(value, closing) : value,
        );
      };
    },
  });
}

async function answer(call: () => unknown, signal: AbortSignal | undefined, atOnce: boolean): Promise<unknown> {
  signal?.throwIfAborted();
  let listener: Disposable | undefined;
  const aborted = new Promise((_, reject) => {
    if (signal && atOnce) listener = addAbortListener(signal, () => reject(signal.reason));
  });
  try {
    return await Promise.race([call(), aborted]);
  } catch (error) {
    throw typed(error);
  } finally {
    listener?.[Symbol.dispose]();
  }
}

async function* stream(items: AsyncGenerator<unknown>, closing: AbortSignal): AsyncGenerator<unknown> {
  // A stream that its reader has put down hears no signal, and would keep its watch and timer for ever.
  const listener = addAbortListener(closing, () => void items.return(undefined).catch(() => {}));
  try {
    yield* items;
    closing.throwIfAborted();
  } catch (error) {
    throw typed(error);
  } finally {
    listener[Symbol.dispose]();
  }
}

const isHandle = (value: unknown): value is object => typeof (value as { result?: unknown })?.result === 'function';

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
