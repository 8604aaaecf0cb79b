import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import fc from 'fast-check';
import { identify } from '../../src/process/identity.js';
import { isOlder } from '../../src/service/build.js';
import { stopService } from '../../src/service/index.js';
import { readWorker, registerWorker, writeWorker } from '../../src/service/worker-record.js';
import { eventually, kill, useScene } from './scene.js';

const scene = useScene();
const ready = () => eventually(() => readWorker(scene.home)?.stage === 'ready');
const amend = (fields) => writeWorker(scene.home, { ...readWorker(scene.home), ...fields });
const failure = (code, text) => ({ code, message: expect.stringContaining(text) });

test('a home has one worker, for one Temporal, and a killed one is revived', async () => {
  const { temporal, worker } = await scene.ensure();
  await ready();
  const second = registerWorker(scene.home, { server: 'local', foreground: false });
  await expect(second).rejects.toMatchObject(failure('refused', `pid ${worker.pid}`));
  await expect(scene.ensure({ server: 'elsewhere' })).rejects.toMatchObject(failure('refused', 'gaffer down'));

  await kill(worker.pid);
  const revived = await scene.ensure();
  expect(revived.temporal).toEqual(temporal);
  expect(revived.worker.pid).not.toBe(worker.pid);
  await ready();
});

test('a worker and the process that starts its programs end together, whichever is killed', async () => {
  for (const victim of ['worker', 'spawner']) {
    const { worker } = await scene.ensure();
    await ready();
    const [line] = (await execa({ lines: true })`ps -A -ww -o pid=,args=`).stdout.filter((it) =>
      it.endsWith(`spawner.js ${worker.pid}`),
    );
    const pids = { worker: worker.pid, spawner: Number.parseInt(line, 10) };
    await kill(pids[victim]);
    await eventually(() => Object.values(pids).every((pid) => !identify(pid)));
  }
  expect(readFileSync(scene.file('worker-output.log'), 'utf8')).toContain("this worker's programs has ended: SIGKILL");
});

test('only a background worker of an older build is replaced', async () => {
  const { worker } = await scene.ensure();
  await ready();
  await amend({ build: { version: '999.0.0', builtAt: 0 } });
  expect((await scene.ensure()).worker).toEqual(worker);
  await amend({ build: { version: '0.0.1', builtAt: 0 }, foreground: true });
  expect((await scene.ensure()).worker).toEqual(worker);

  await amend({ foreground: false });
  expect((await scene.ensure()).worker.pid).not.toBe(worker.pid);
  expect(identify(worker.pid)).toBeUndefined();
  expect(scene.notices).toEqual([expect.stringContaining('older build (0.0.1)')]);
});

test('no two builds replace each other', () => {
  const version = fc.tuple(fc.nat(11), fc.nat(11)).map(([major, minor]) => `${major}.${minor}.0`);
  const build = fc.record({ version, builtAt: fc.nat(2) });
  fc.assert(
    fc.property(build, build, (a, b) => !(isOlder(a, b) && isOlder(b, a))),
    { seed: 1 },
  );
  expect(isOlder({ version: '0.9.0', builtAt: 2 }, { version: '0.10.0', builtAt: 1 })).toBe(true);
});

test('a worker that dies at start gives its cause', async () => {
  // Or the server's relay, which is Node too, would meet the fault first.
  await kill((await scene.ensure()).worker.pid);
  const spoiler = join(scene.dir, 'spoiler.cjs');
  await writeFile(spoiler, 'throw new Error("no native module for this platform")');
  await expect(scene.ensure({ env: { NODE_OPTIONS: `--require "${spoiler}"` } })).rejects.toMatchObject(
    failure('service_unavailable', 'as it started: Error: no native module for this platform'),
  );
  await scene.ensure();
  expect(readWorker(scene.home).stage).toBe('ready');
});

test("for the user's own cluster, only a worker starts", async () => {
  const { address } = (await scene.ensure()).temporal;
  const home = join(scene.dir, 'second');
  try {
    const state = await scene.ensure({ home, server: `${address}/default`, env: { TEMPORAL_ADDRESS: address } });
    expect(state).toEqual({ temporal: { address: null, ui: null, pid: null }, worker: { pid: expect.any(Number) } });
    await eventually(() => readWorker(home).stage === 'ready');
  } finally {
    await stopService(home);
  }
});
