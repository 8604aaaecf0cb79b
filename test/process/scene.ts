import { spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach } from '@jest/globals';
import { endLaunch } from '../../src/process/custody.js';
import { identify, probe, signal } from '../../src/process/identity.js';
import { launch, launchFiles } from '../../src/process/launch.js';
import { readClaim } from '../../src/process/records.js';
import { systemTable } from '../../src/process/table.js';

export const LONG = 100_000;
export const soon = () => ({ until: Date.now() + LONG });

let cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  cleanups = [];
});

export async function eventually(look, withinMs = LONG) {
  for (const giveUpAt = Date.now() + withinMs; Date.now() < giveUpAt; await sleep(10)) {
    const found = look();
    if (found) return found;
  }
  throw new Error(`Never true: ${look}`);
}

function killLater(identity) {
  if (identity) cleanups.push(() => signal(identity, 'SIGKILL'));
  return identity;
}

export async function kill(identity) {
  signal(identity, 'SIGKILL');
  await eventually(() => probe(identity) === 'absent');
}

/** A process that belongs to no launch. */
export function bystander(argv = ['sleep', '600'], options = {}) {
  const child = spawn(argv[0], argv.slice(1), { stdio: 'ignore', ...options });
  return killLater(identify(child.pid));
}

/** The real table with some answers replaced, which remembers the signals sent through it. */
export function tableWith(replaced = {}) {
  const real = systemTable();
  const sent = [];
  const kill = (pid, name) => {
    sent.push([pid, name]);
    (replaced.kill ?? real.kill)(pid, name);
  };
  return { ...real, ...replaced, kill, sent };
}

/** A scratch folder with room for one launch. Its scripts announce a process with `echo $$ > NAME`. */
export function scene() {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), "gaffer é 'process ")));
  const dir = join(cwd, 'launch');
  const path = (name) => join(cwd, name);
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), 'utf8') : '');
  const plan = (script, more = {}) => ({
    argv: ['bash', '-c', script],
    cwd,
    env: { PATH: process.env.PATH },
    deadline: Date.now() + LONG,
    graceMs: 200,
    outputLimit: 2 ** 20,
    ...more,
  });
  cleanups.push(async () => {
    if (readClaim(dir)?.keeper.pid !== process.pid) await endLaunch(dir, { until: 0 });
    rmSync(cwd, { recursive: true, force: true });
  });
  return {
    cwd,
    dir,
    path,
    read,
    plan,
    start: (script, more = {}) => launch(dir, plan(script, more)),
    output: (name = 'stdout') => readFileSync(launchFiles(dir)[name], 'utf8'),
    keeper: () => readClaim(dir).keeper,
    process: async (name) => killLater(identify(await eventually(() => Number(read(name))))),
  };
}

export const WAITS = 'echo $$ > main; exec sleep 600';
export const STUBBORN = `trap '' TERM; ${WAITS}`;
export const gate = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
