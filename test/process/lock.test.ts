import { readdirSync, writeFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { probe, signal } from '../../src/process/identity.js';
import { withLock } from '../../src/process/lock.js';
import { bystander, eventually, gate, kill, scene, WAITS } from './scene.js';

async function lockScene() {
  const s = scene();
  const entryPoints = [fileURLToPath(new URL('lock-holder.js', import.meta.url))];
  await build({ entryPoints, outfile: s.path('holder.mjs'), bundle: true, format: 'esm', platform: 'node' });
  const holder = (job) => bystander([process.execPath, 'holder.mjs', job], { cwd: s.cwd });
  return { ...s, lock: s.path('lock'), holder };
}

test('holders in one process take turns in order, and a failure frees the lock', async () => {
  const lock = scene().path('lock');
  const seen = [];
  const work = (name) => async () => {
    seen.push(name);
    await nextTurn();
    seen.push(name);
    if (name === 'b') throw new Error('b failed');
    return name;
  };
  const results = await Promise.allSettled([...'abc'].map((name) => withLock(lock, work(name))));
  expect(seen.join('')).toBe('aabbcc');
  expect(results.map(({ value, reason }) => value ?? reason.message)).toEqual(['a', 'b failed', 'c']);
});

test('a waiter that gives up does not let the next one in early', async () => {
  const lock = scene().path('lock');
  const seen = [];
  let leaver;
  let follower;
  await withLock(lock, async () => {
    leaver = withLock(lock, async () => seen.push('leaver'), { signal: AbortSignal.timeout(20) });
    follower = withLock(lock, async () => seen.push('follower'));
    await expect(leaver).rejects.toThrow(/timeout/);
    seen.push('holder');
  });
  await follower;
  expect(seen).toEqual(['holder', 'follower']);
});

test("processes that race for a dead holder's lock exclude each other, and leave no files", async () => {
  const s = await lockScene();
  const dead = s.holder('echo yes > held');
  await eventually(() => s.read('held'));
  writeFileSync(s.path('count'), '');
  const counters = [s.holder('count'), s.holder('count'), s.holder('count')];
  await kill(dead);
  await eventually(() => counters.every((counter) => probe(counter) === 'absent'));
  expect([s.read('count').length, readdirSync(s.lock)]).toEqual([120, []]);
});

test('a holder that is frozen keeps its lock', async () => {
  const s = await lockScene();
  const holder = s.holder('echo yes > held');
  await eventually(() => s.read('held'));
  signal(holder, 'SIGSTOP');
  await expect(withLock(s.lock, async () => {}, { signal: AbortSignal.timeout(500) })).rejects.toThrow(/timeout/);
});

test("a dead holder's command may finish before the next holder begins", async () => {
  const s = await lockScene();
  const holder = s.holder(`echo $$ > main; ${gate('finish')}; sleep 0.2; echo done > result`);
  await s.process('main');
  await kill(holder);
  writeFileSync(s.path('finish'), '');
  expect(await withLock(s.lock, async () => s.read('result'))).toBe('done\n');
});

test("a dead holder's command that hangs is ended first", async () => {
  const s = await lockScene();
  const holder = s.holder(WAITS);
  const orphan = await s.process('main');
  await kill(holder);
  expect(await withLock(s.lock, async () => probe(orphan))).toBe('absent');
});
