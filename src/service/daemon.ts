import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { GafferError } from '../domain/errors.js';
import { readBytes } from '../files/lines.js';
import { ifPresent } from '../files/records.js';
import { pollUntil } from '../files/watch.js';
import { type Identity, identify, probe, signal } from '../process/identity.js';
import { withLock } from '../process/lock.js';
import { DROP_LIMIT_MARKER, MARKERS, SERVICE } from '../process/markers.js';

const START_MS = 60_000;
const STOP_MS = 10_000;

export const serviceFile = (home: string, name: string): string => join(home, 'service', name);

/** Only the holder of this lock starts or stops a part of the service. */
export function withServiceLock<T>(home: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(join(home, 'service'), { recursive: true, mode: 0o700 });
  return withLock(serviceFile(home, 'lock'), work);
}

/** A process that cannot be proved gone counts as alive, so that it never gets a twin. */
export const isAlive = (identity: Identity): boolean => probe(identity) !== 'absent';

/** The descriptor under which a daemon finds the first of what it is lent. */
export const FIRST_LENT = 4;

export interface Daemon {
  command: string[];
  env: NodeJS.ProcessEnv;
  /** Default: the log's folder. */
  cwd?: string;
  log: string;
  /** A program that starts the command as its child, as in a namespace. */
  within?: string[];
  lent?: number[];
  record(identity: Identity): Promise<void>;
}

/**
 * Starts a program in a session of its own. A shell holds its place until the identity is on disk, and gives up
 * when our end of the pipe closes: however the caller dies, no program runs unrecorded.
 */
export async function startDaemon(daemon: Daemon): Promise<void> {
  const { command, env, log, cwd = dirname(log), within = [], lent = [], record } = daemon;
  ifPresent(() => renameSync(log, `${log}.previous`));
  const output = openSync(log, 'a', 0o600);
  const shell = ['/bin/sh', '-c', 'echo $$ >&3; read -r _ && exec "$@" </dev/null 3>&-', 'gaffer'];
  const child = spawn('/bin/sh', ['-c', `${DROP_LIMIT_MARKER}; exec "$@"`, 'gaffer', ...within, ...shell, ...command], {
    cwd,
    // The command that starts the service may be a coder's or a hook's, whose processes are ended with it.
    env: { ...without(MARKERS, env), [SERVICE.variable]: '1' },
    detached: true,
    stdio: ['pipe', output, output, 'pipe', ...lent],
  });
  closeSync(output);
  await once(child, 'spawn');
  child.unref();
  // A shell that was killed meanwhile is noticed by whoever waits for the program.
  const gate = child.stdin?.on('error', () => {});
  try {
    const said = child.stdio[3] as Readable;
    const [pid] = await Promise.race([once(said, 'data'), once(said, 'end')]);
    said.destroy();
    const identity = pid && identify(Number(String(pid)));
    if (!identity) throw new GafferError('service_unavailable', `${command[0]} was killed as it started.`);
    await record(identity);
    gate?.write('\n');
  } finally {
    gate?.end();
  }
}

/** Waits for a starting program to get as far as `reached`. */
export async function awaitStart(
  identity: Identity,
  reached: () => boolean | Promise<boolean>,
): Promise<'started' | 'died' | 'hung'> {
  if (!(await pollUntil(Date.now() + START_MS, async () => !isAlive(identity) || (await reached())))) return 'hung';
  return isAlive(identity) ? 'started' : 'died';
}

export const endOfLog = (log: string): string => stripVTControlCharacters(readBytes(log, -16_384).toString()).trim();

export function startFailure(name: string, how: 'died' | 'hung', log: string): GafferError {
  const lines = endOfLog(log).split('\n');
  // A stack trace or a page of usage may follow the line that matters.
  const cause =
    lines.findLast((line) => /^\s*(\w*Error\b|panic:|fatal error:)/.test(line)) ?? lines.slice(-5).join('\n');
  const what = how === 'died' ? 'ended as it started' : `did not start within ${START_MS / 1000} s`;
  return new GafferError('service_unavailable', `${name} ${what}: ${cause || 'it printed nothing'}\nIts log is ${log}`);
}

/** Asks a program to end, kills it if it will not, and returns once it is proved gone. */
export async function stopDaemon(name: string, identity: Identity): Promise<void> {
  for (const means of ['SIGTERM', 'SIGKILL'] as const) {
    signal(identity, means);
    if (await pollUntil(Date.now() + STOP_MS, () => !isAlive(identity))) return;
  }
  throw new GafferError('unproven', `${name} (pid ${identity.pid}) could not be proved gone. End it, and try again.`);
}

/** These variables select the user's own cluster, and mean nothing to the embedded one. */
export const withoutTemporalSettings = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => without(/^TEMPORAL_/, env);

const without = (names: RegExp, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.test(name)));
