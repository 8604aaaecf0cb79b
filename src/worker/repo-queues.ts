import { mkdir } from 'node:fs/promises';
import type { Worker } from '@temporalio/worker';
import type { Host } from '../activities/types.js';
import { repoQueueOf } from '../domain/workflow-interface.js';
import { changes } from '../files/watch.js';
import { openedDir, openedRepos } from '../store/opened.js';
import { serveUntil } from './serving.js';

/** Polls the queue of each repository for as long as it is open. Opening or closing one needs no restart. */
export async function serveOpenedRepos(
  { home, server }: Host,
  stopping: AbortSignal,
  create: (taskQueue: string) => Promise<Worker>,
): Promise<void> {
  const serving = new Map<string, { closed: AbortController; done: Promise<void> }>();
  const failed = new AbortController();
  const signal = AbortSignal.any([stopping, failed.signal]);
  const dir = openedDir(home, server);
  await mkdir(dir, { recursive: true });
  try {
    for await (const _ of changes(dir, { signal, everyMs: 3000 })) {
      const queues = new Set(openedRepos(home, server).flatMap(({ names }) => names.map(repoQueueOf)));
      for (const queue of queues) {
        if (serving.has(queue)) continue;
        const closed = new AbortController();
        const done = serveUntil(await create(queue), closed.signal).catch((error) => failed.abort(error));
        serving.set(queue, { closed, done });
      }
      for (const [queue, { closed, done }] of serving) {
        if (queues.has(queue)) continue;
        closed.abort();
        await done;
        serving.delete(queue);
      }
    }
  } catch (error) {
    if (!stopping.aborted) throw error;
  } finally {
    for (const { closed } of serving.values()) closed.abort();
    await Promise.all([...serving.values()].map(({ done }) => done));
  }
}
