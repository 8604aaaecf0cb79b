import { type ChildProcess, fork } from 'node:child_process';
import { type Finished, type SpawnOptions, spawnHere } from './here.js';
import type { Request, SpawnReply } from './spawner.js';

export type { Finished, SpawnOptions };

let spawner: ChildProcess | undefined;
let requests = 0;
const unanswered = new Map<number, (answer: SpawnReply) => void>();

/** Runs a program of Gaffer's own choosing, such as git. It rejects only if the program cannot start. */
export async function runProgram(argv: string[], { signal, ...options }: SpawnOptions): Promise<Finished> {
  if (!spawner) return spawnHere(argv, { ...options, signal });
  signal?.throwIfAborted();
  const id = ++requests;
  const send = (request: Request) => spawner?.send(request);
  const abort = () => send({ id });
  signal?.addEventListener('abort', abort);
  send({ id, start: { argv, options } });
  const answer = await new Promise<SpawnReply>((resolve) => unanswered.set(id, resolve));
  unanswered.delete(id);
  signal?.removeEventListener('abort', abort);
  if ('finished' in answer) return answer.finished;
  throw Object.assign(new Error(answer.message), { code: answer.code });
}

/**
 * From now on, has a small process start this one's programs: a fork of a worker costs more than most of them do.
 * The two end together, so that to everyone else they are one process, alive or dead.
 */
export function startSpawner(): void {
  const file = new URL('../../dist/bin/spawner.js', import.meta.url);
  const die = (cause: unknown) => {
    console.error(`The process that starts this worker's programs has ended: ${cause}`);
    process.exit(1);
  };
  // In a session of its own, it does not hear the Ctrl-C after which this process still has programs to run.
  spawner = fork(file, [String(process.pid)], {
    cwd: '/',
    env: {},
    // A fork costs by the size of the heap.
    execArgv: ['--max-semi-space-size=1'],
    detached: true,
    serialization: 'advanced',
  })
    .on('message', (answer: SpawnReply) => unanswered.get(answer.id)?.(answer))
    .on('error', die)
    .on('exit', (code, signal) => die(signal ?? code));
}
