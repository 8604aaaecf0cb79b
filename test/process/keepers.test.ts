import { execSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { awaitExit } from '../../src/process/custody.js';
import { probe } from '../../src/process/identity.js';
import { reuseKeepers } from '../../src/process/keepers.js';
import { custodyDir, note } from '../../src/process/records.js';
import { eventually, gate, kill, scene, WAITS } from './scene.js';

let letGo;
beforeEach(() => {
  letGo = reuseKeepers('test');
});
afterEach(() => letGo());

async function ran(script, more = {}) {
  const s = scene();
  await s.start(script, more);
  await awaitExit(s.dir);
  return s;
}

/** A keeper offers itself a moment after its exit record, so the very next launch may still get a new one. */
async function byUsedKeeper(script, more = {}) {
  const used = new Set();
  for (;;) {
    const s = scene();
    await s.start(`${gate('go')}; [ -e used ] || exit 0; ${script}`, more);
    const isUsed = used.has(s.keeper().pid);
    used.add(s.keeper().pid);
    for (const name of isUsed ? ['used', 'go'] : ['go']) writeFileSync(s.path(name), '');
    if (isUsed) return s;
    await awaitExit(s.dir);
  }
}

test('a launch gets nothing of the one that its keeper had before: no variable, output or descriptor', async () => {
  const env = { PATH: process.env.PATH, TOKEN: 'dummy-secret' };
  const open = new Map();
  const inherited = execSync('ls /proc/self/fd | xargs');
  for (let launch = 0; launch < 12; launch++) {
    const more = { joinOutput: launch % 4 < 2, ...(launch % 2 === 0 && { env }) };
    const s = await ran(`echo "${launch}$TOKEN"; ls /proc/self/fd | xargs; ls /proc/$PPID/fd > held`, more);
    expect(s.output()).toBe(`${launch}${more.env ? 'dummy-secret' : ''}\n${inherited}`);
    open.set(s.keeper().pid, [...(open.get(s.keeper().pid) ?? []), s.read('held').split('\n').length]);
  }
  const [[pid, counts]] = [...open].sort(([, a], [, b]) => b.length - a.length);
  expect(counts.length).toBeGreaterThan(3);
  // A leak would add up.
  await eventually(() => readdirSync(`/proc/${pid}/fd`).length <= Math.min(...counts) + 1);
});

test('what a later launch leaves is ended, and found by its marker once the keeper is dead', async () => {
  const stray = '(setsid env -i sleep 600 & echo $! > stray)';
  const left = await byUsedKeeper(`${stray}; ${gate('finish')}`);
  const first = await left.process('stray');
  writeFileSync(left.path('finish'), '');
  expect([(await awaitExit(left.dir)).code, probe(first)]).toEqual([0, 'absent']);

  const lost = await byUsedKeeper(`${stray}; ${WAITS}`);
  const processes = [await lost.process('stray'), await lost.process('main')];
  await kill(lost.keeper());
  rmSync(join(custodyDir(lost.dir), 'journal.jsonl'), { force: true });
  expect(await awaitExit(lost.dir)).toMatchObject({ kind: 'lost' });
  expect(processes.map((it) => probe(it))).toEqual(['absent', 'absent']);
});

test('a keeper that was about to be signalled takes no other launch, even if its process had exited', async () => {
  const s = scene();
  await s.start(gate('finish'));
  note(s.dir, { asked: true });
  writeFileSync(s.path('finish'), '');
  expect(await awaitExit(s.dir)).toMatchObject({ kind: 'exited', code: 0 });
  await eventually(() => probe(s.keeper()) === 'absent', 30_000);
});

test('a keeper that is killed while it waits costs no launch', async () => {
  const { keeper, dir } = await byUsedKeeper('true');
  await awaitExit(dir);
  process.kill(keeper().pid, 'SIGKILL');
  expect((await ran('echo started')).output()).toBe('started\n');
});

test('once its launcher has let go, a keeper sees its launch out, and none is left', async () => {
  const busy = await byUsedKeeper(`${gate('finish')}; exit 3`);
  const idle = await ran('true');
  letGo();
  await eventually(() => probe(idle.keeper()) === 'absent', 30_000);
  writeFileSync(busy.path('finish'), '');
  expect(await awaitExit(busy.dir)).toMatchObject({ kind: 'exited', code: 3 });
  await eventually(() => probe(busy.keeper()) === 'absent', 30_000);
});
