// The spawner: starts a worker's programs, and ends with that worker. Whatever it imports makes each fork dearer.
import { codeOf, messageOf } from '../domain/errors.js';
import { type Finished, type SpawnOptions, spawnHere } from './here.js';

/** Without `start`, it cuts short the program that was started under that id. */
export interface Request {
  id: number;
  start?: { argv: string[]; options: Omit<SpawnOptions, 'signal'> };
}

export type SpawnReply = { id: number } & ({ finished: Finished } | { message: string; code: unknown });

const worker = Number(process.argv[2]);
const running = new Map<number, AbortController>();

process.on('message', async ({ id, start }: Request) => {
  // The next holder of a dead worker's lock sees out its programs, and may have looked for them already.
  if (process.ppid !== worker) process.exit(0);
  if (!start) return running.get(id)?.abort();
  const stop = new AbortController();
  running.set(id, stop);
  const answer: SpawnReply = await spawnHere(start.argv, { ...start.options, signal: stop.signal }).then(
    (finished) => ({ id, finished }),
    (error) => ({ id, message: messageOf(error), code: codeOf(error) }),
  );
  running.delete(id);
  process.send?.(answer, () => {});
});

process.on('disconnect', () => process.exit(0));
// A service manager signals every process at once, and the worker needs this one to shut down.
process.on('SIGTERM', () => {});
