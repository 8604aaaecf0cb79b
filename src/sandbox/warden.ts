// The program that a keeper runs for a sandboxed launch. It stays outside, with the proxy, while the command is inside.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../domain/errors.js';
import { appendLine, flushLines } from '../files/lines.js';
import { note } from '../process/records.js';
import { onLinux } from './linux.js';
import { Login } from './login.js';
import { onMacOS } from './macos.js';
import { type Policy, type Refusal, wardenFiles } from './policy.js';

const MOST_REFUSALS = 100;

const [dir, scratch] = process.argv.slice(2) as [string, string];
const files = wardenFiles(dir);
const refusals = new Set<string>();
/** What the entry script has reported. */
let reported = '';

function onRefusal(refused: Refusal): void {
  const key = JSON.stringify(refused);
  if (refusals.has(key) || refusals.size >= MOST_REFUSALS) return;
  refusals.add(key);
  appendLine(files.log, { refused });
}

function dieBy(signal: NodeJS.Signals): void {
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
}

/** Inside is a session of its own, so that nothing there can type into a person's terminal. Nor does it hear from it. */
function passOnResize({ pid }: ChildProcess): void {
  try {
    const leader = Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'), 10);
    process.kill(-leader, 'SIGWINCH');
  } catch {
    // The sandbox has not started yet, or has ended.
  }
}

function start(command: string): ChildProcess {
  // The user's own proxy, whose address may hold a password, is for this process alone.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^\w+_proxy$/i.test(name)));
  const stdio = ['inherit', 'inherit', 'inherit', 'pipe'] as const;
  // On Linux the command is bubblewrap's, and on macOS that of env.
  const sandbox = spawn('bash', ['--norc', '-c', `exec ${command}`], { env, stdio: [...stdio] });
  if (process.platform === 'linux') note(dir, { wall: sandbox.pid });
  sandbox.stdio[3]?.on('data', (bytes) => {
    if (!reported) appendLine(files.log, { entered: true });
    reported += bytes;
  });
  if (process.platform === 'linux') process.on('SIGWINCH', () => passOnResize(sandbox));
  return sandbox;
}

/** This spares the keeper a process. A temporary folder with files in it is left to the keeper. */
const removeIfUnused = (tmp: string) =>
  rmdir(tmp)
    .then(() => rm(scratch, { recursive: true }))
    .catch(() => {});

// The keeper signals the processes inside by itself. They die with this one, so it has to outlast them.
process.on('SIGTERM', () => reported || dieBy('SIGTERM'));

async function main(): Promise<void> {
  // The library would protect dotfiles in the current folder, by putting files of its own into the worktree.
  process.chdir('/');
  const tmp = join(scratch, 'tmp');
  for (const folder of [scratch, tmp]) mkdirSync(folder, { mode: 0o700 });
  const policy: Policy = JSON.parse(readFileSync(files.policy, 'utf8'));
  const logins = policy.logins.map((places) => new Login(places));
  const buildWalls = process.platform === 'darwin' ? onMacOS : onLinux;
  const [command] = await Promise.all([
    buildWalls({ policy, scratch, tmp, onRefusal }),
    ...logins.map((login) => login.lend()),
  ]);

  const over = new AbortController();
  const inStep = logins.map((login) => login.keepInStep(over.signal));
  const [code, signal] = await once(start(command), 'close');
  over.abort();
  await Promise.all(inStep);
  const status = /^\n(\d+)\n$/.exec(reported)?.[1];
  if (status) {
    appendLine(files.log, { held: true });
    await Promise.all([flushLines(files.log), removeIfUnused(tmp)]);
    process.exit(Number(status));
  }
  if (signal) dieBy(signal);
  process.exit(code ?? 1);
}

main().catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});
