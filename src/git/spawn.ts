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

/** How long git gets to remove its lock files once it is told to end. */
const GRACE_MS = 2000;

/**
 * Runs git once. The exit code is null for one that was killed or cut short. This is Node's own `spawn` because a run
 * starts git some twenty times, and execa's cost for each call, and for loading, showed in the profile.
 */
export async function spawnGit(args: string[], options: SpawnOptions) {
  const { cwd, env, input, inputFile, outputFile, encoding, timeoutMs, signal } = options;
  signal?.throwIfAborted();
  const from = inputFile === undefined ? undefined : openSync(inputFile, 'r');
  const to = outputFile === undefined ? undefined : openSync(outputFile, 'w');
  const git = spawn('git', args, {
    cwd,
    env,
    stdio: [from ?? (input === undefined ? 'ignore' : 'pipe'), to ?? 'pipe', 'pipe'],
    // Without a terminal, ssh and gpg cannot ask for a passphrase.
    detached: true,
  });
  for (const file of [from, to]) if (file !== undefined) closeSync(file);
  await once(git, 'spawn');
  // A git that fails early leaves its input unread, and its exit code tells of that.
  git.stdin?.on('error', () => {}).end(input, encoding ?? 'utf8');
  const [stdout, stderr] = [collect(git.stdout, encoding), collect(git.stderr)];

  const stop = () => cutShort(git);
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, timeoutMs);
  signal?.addEventListener('abort', stop);
  await once(git, 'close');
  clearTimeout(timer);
  signal?.removeEventListener('abort', stop);
  return { exitCode: git.exitCode, stdout: stdout(), stderr: stderr() };
}

function collect(stream: Readable | null, encoding?: BufferEncoding): () => string {
  const chunks: Buffer[] = [];
  stream?.on('data', (chunk) => chunks.push(chunk));
  return () => Buffer.concat(chunks).toString(encoding);
}

/** Ends git with the ssh or gpg that it waits for, and stops listening to any that outlive it. */
function cutShort(git: ChildProcess): void {
  const signalGroup = (signal: NodeJS.Signals) => {
    try {
      // Until git is reaped, its pid and so its group's are still its own.
      if (git.exitCode === null && git.signalCode === null) process.kill(-(git.pid as number), signal);
    } catch {
      // macOS refuses to signal a group in which only zombies are left.
    }
  };
  signalGroup('SIGTERM');
  setTimeout(() => {
    signalGroup('SIGKILL');
    for (const stream of git.stdio) stream?.destroy();
  }, GRACE_MS).unref();
}
