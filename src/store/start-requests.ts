// Loading Temporal's client would take a command longer than all else that it does, and the worker has one connected.
// So a command asks the worker to see to a run's workflow: it leaves a file, which the worker removes when that is done.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { namesIn } from '../files/records.js';
import { changes, until } from '../files/watch.js';
import type { Home } from './home.js';
import { RunFolder } from './run-folder.js';

const ANSWER_MS = 2000;

/** Asks the worker, now or when it is back, to start the run's workflow, and to stop it if the run is fenced. */
export async function askWorker({ home, id }: RunFolder): Promise<string> {
  // A file of its own, so that the answer to an earlier request cannot remove it.
  const file = home.path('starts', `${id}.${randomUUID()}`);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, '');
  return file;
}

/** True while the worker has yet to see to the run's workflow. */
export const isRequested = ({ home, id }: RunFolder): boolean =>
  namesIn(home.path('starts')).some((request) => parse(request).name === id);

/** True once the worker has started the run's workflow. False if it has not in good time. */
export async function requestStart(run: RunFolder, signal?: AbortSignal): Promise<boolean> {
  const file = await askWorker(run);
  const giveUpAt = Date.now() + ANSWER_MS;
  await until(dirname(file), () => !existsSync(file) || Date.now() >= giveUpAt || undefined, { signal, everyMs: 250 });
  return !existsSync(file);
}

/** Answers requests until `signal` is aborted. One for which `seeTo` fails stays, and is tried again. */
export async function answerStarts(home: Home, seeTo: (run: RunFolder) => Promise<void>, signal: AbortSignal) {
  const dir = home.path('starts');
  const answer = async (request: string) => {
    await seeTo(new RunFolder(home, parse(request).name));
    await rm(join(dir, request), { force: true });
  };
  await mkdir(dir, { recursive: true });
  try {
    for await (const _ of changes(dir, { signal, everyMs: 5000 })) await Promise.allSettled(namesIn(dir).map(answer));
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
