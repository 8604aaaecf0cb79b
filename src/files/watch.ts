import { addAbortListener } from 'node:events';
import { type FSWatcher, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../domain/deferred.js';

export interface ChangeOptions {
  signal?: AbortSignal;
  /** How long to wait when nothing changes. */
  everyMs?: number;
}

/** The time to the next multiple of `everyMs`. Polls that wake together cost far less than polls that each wake alone. */
export const untilTick = (everyMs: number): number => everyMs - (Date.now() % everyMs) + 1;

/**
 * Yields at once, then whenever a file or folder changes, and at the latest every `everyMs`. Changes during the
 * loop's body make one more turn. Throws the signal's reason once it is aborted.
 */
export async function* changes(path: string, { signal, everyMs = 1000 }: ChangeOptions = {}): AsyncGenerator<void> {
  let changed = false;
  let wake = () => {};
  const notice = () => {
    changed = true;
    wake();
  };
  let watcher: FSWatcher | undefined;
  signal?.addEventListener('abort', notice);
  try {
    for (;;) {
      watcher ??= tryWatch(path, notice);
      signal?.throwIfAborted();
      changed = false;
      yield;
      if (changed) continue;
      const timer = setTimeout(notice, untilTick(watcher ? everyMs : Math.min(everyMs, 100)));
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      clearTimeout(timer);
    }
  } finally {
    watcher?.close();
    signal?.removeEventListener('abort', notice);
  }
}

/** Waits until `look` finds something. */
export async function until<T>(
  path: string,
  look: () => T | undefined | Promise<T | undefined>,
  options?: ChangeOptions,
): Promise<T> {
  let found: T | undefined;
  for await (const _ of changes(path, options)) {
    found = await look();
    if (found !== undefined) break;
  }
  return found as T;
}

function tryWatch(path: string, notice: () => void): FSWatcher | undefined {
  try {
    return watch(path, notice).on('error', notice);
  } catch {
    // The path may not exist yet. The timer covers that.
    return undefined;
  }
}

/** Waits for `promise`, but rejects at once when `signal` is aborted. */
export async function unlessAborted<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  const aborted = deferred<void>();
  const listener = signal && addAbortListener(signal, () => aborted.resolve());
  const refusal = aborted.promise.then(() => Promise.reject(signal?.reason));
  return Promise.race([promise, refusal]).finally(() => listener?.[Symbol.dispose]());
}

/** For what no file announces. False when the time `end` comes first. */
export async function pollUntil(end: number, holds: () => unknown, signal?: AbortSignal): Promise<boolean> {
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 50)) {
    signal?.throwIfAborted();
    if (await holds()) return true;
    if (Date.now() >= end) return false;
    await sleep(Math.min(pause, end - Date.now()));
  }
}
