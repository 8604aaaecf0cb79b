// Loading Temporal's client would take a command longer than all else that it does, and the worker has one connected.
// So a command asks the worker to start a run's workflow: it leaves a file, which the worker removes when that is done.
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { namesIn } from '../files/records.js';
import { changes, until } from '../files/watch.js';
import type { Home } from './home.js';
import { RunFolder } from './run-folder.js';

const ANSWER_MS = 2000;

/** True once the worker has started the run's workflow. False if it has not in good time. */
export async function requestStart({ home, id }: RunFolder, signal?: AbortSignal): Promise<boolean> {
  const [dir, file] = [home.path('starts'), home.path('starts', id)];
  const giveUpAt = Date.now() + ANSWER_MS;
  await mkdir(dir, { recursive: true });
  await writeFile(file, '');
  await until(dir, () => !existsSync(file) || Date.now() >= giveUpAt || undefined, { signal, everyMs: 250 });
  return !existsSync(file);
}

/** Answers requests until `signal` is aborted. One for which `start` fails stays, and is tried again. */
export async function answerStarts(home: Home, start: (run: RunFolder) => Promise<void>, signal: AbortSignal) {
  const dir = home.path('starts');
  const answer = async (id: string) => {
    await start(new RunFolder(home, id));
    await rm(home.path('starts', id), { force: true });
  };
  await mkdir(dir, { recursive: true });
  try {
    for await (const _ of changes(dir, { signal, everyMs: 5000 })) await Promise.allSettled(namesIn(dir).map(answer));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
