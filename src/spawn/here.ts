import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Readable } from 'node:stream';

export interface SpawnOptions {
  cwd: string;
  env: Record<string, string>;
  input?: string;
  inputFile?: string;
  /** Of input and output. `latin1` carries any file name through unchanged, byte for byte. */
  encoding?: 'utf8' | 'latin1';
  /** Writes the output to this file, however large it is. */
  outputFile?: string;
  timeoutMs?: number;
  /** Only for commands that are safe to cut short, such as a push. */
  signal?: AbortSignal;
}

export interface Finished {
  /** Null for a program that was killed or cut short. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** How long a program gets to remove its lock files once it is told to end. */
const GRACE_MS = 2000;

/**
 * Runs a program as a child of this process. This is Node's own `spawn` because a run starts some thirty programs, and
 * execa's cost for each call, and for loading, showed in the profile.
 */
export async function spawnHere([program = '', ...args]: string[], options: SpawnOptions): Promise<Finished> {
  const { cwd, env, input, inputFile, outputFile, encoding, timeoutMs, signal } = options;
  signal?.throwIfAborted();
  const from = inputFile === undefined ? undefined : openSync(inputFile, 'r');
  const to = outputFile === undefined ? undefined : openSync(outputFile, 'w');
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: [from ?? (input === undefined ? 'ignore' : 'pipe'), to ?? 'pipe', 'pipe'],
    // Without a terminal, ssh and gpg cannot ask for a passphrase.
    detached: true,
  });
  for (const file of [from, to]) if (file !== undefined) closeSync(file);
  await once(child, 'spawn');
  // A program that fails early leaves its input unread, and its exit code tells of that.
  child.stdin?.on('error', () => {}).end(input, encoding ?? 'utf8');
  const [stdout, stderr] = [collect(child.stdout, encoding), collect(child.stderr)];

  const stop = () => cutShort(child);
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs);
  signal?.addEventListener('abort', stop);
  await once(child, 'close');
  clearTimeout(timer);
  signal?.removeEventListener('abort', stop);
  return { exitCode: child.exitCode, stdout: stdout(), stderr: stderr() };
}

function collect(stream: Readable | null, encoding?: BufferEncoding): () => string {
  const chunks: Buffer[] = [];
  stream?.on('data', (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks).toString(encoding);
}

/** Ends a program with the ssh or gpg that it waits for, and stops listening to any that outlive it. */
function cutShort(child: ChildProcess): void {
  const signalGroup = (signal: NodeJS.Signals) => {
    try {
      // Until it is reaped, its pid and so its group's are still its own.
      if (child.exitCode === null && child.signalCode === null) process.kill(-(child.pid as number), signal);
    } catch {
      // macOS refuses to signal a group in which only zombies are left.
    }
  };
  signalGroup('SIGTERM');
  setTimeout(() => {
    signalGroup('SIGKILL');
    for (const stream of child.stdio) stream?.destroy();
  }, GRACE_MS).unref();
}
