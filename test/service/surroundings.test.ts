import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { readWorker } from '../../dist/service/worker-record.js';
import { boardFile, tasksOf } from '../board/scene.js';
import { eventually, isAlive, script, useWorld } from '../world/index.js';
import { GAFFER } from '../world/world.js';

const world = useWorld();

test('a run and a service that a coder starts outlive that coder, even one that follows them', async () => {
  const [inner, outer] = [world.gate(), world.gate()];
  const other = await world.repo({ config: { agent: script(`${inner.wait}; touch a`) } });
  const starts = `node ${GAFFER} run Go --id inner --repo ${other.dir}`;
  const repo = await world.repo({ config: { agent: script(`${outer.wait}; ${starts}`) } });
  const run = await repo.start();
  await outer.reached();
  await world.client.down();
  outer.open();
  const coder = await inner.reached();
  const { temporal, worker } = await world.client.status();

  expect((await run.stop()).custody).toBe('released');
  expect([temporal.pid, worker.pid, coder].map(isAlive)).toEqual([true, true, true]);
  inner.open();
  expect((await other.json('attach', 'inner')).outcome.status).toBe('shipped');
  expect(inner.pids()).toEqual([coder]);
});

test('no call to the embedded Temporal goes through a proxy', async () => {
  const proxy = createServer().on('connect', (_, socket) => socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const repo = await world.repo({
    config: { agent: script('touch a') },
    files: { 'board.yaml': boardFile(tasksOf({ a: [] })) },
  });
  const env = { https_proxy: `http://127.0.0.1:${proxy.address().port}` };
  const board = await world.gaffer(['board', 'board.yaml'], { cwd: repo.dir, env }).finally(() => proxy.close());
  expect(board).toMatchObject({ exitCode: 0 });
});

test("a cluster's worker finds the files that its settings name by relative paths", async () => {
  const { address } = (await world.client.up()).temporal;
  writeFileSync(join(world.dir, 'profile.toml'), `[profile.default]\naddress = "${address}"\n`);
  writeFileSync(join(world.dir, 'ca.pem'), '');
  const home = world.path('home');
  const env = {
    GAFFER_HOME: home,
    TEMPORAL_CONFIG_FILE: 'profile.toml',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'ca.pem',
    TEMPORAL_TLS: 'false',
  };
  try {
    expect(await world.gaffer(['up'], { env })).toMatchObject({ exitCode: 0 });
    await eventually(() => readWorker(home).stage === 'ready');
    expect(readWorker(home).server).toBe(`${address}/default`);
  } finally {
    await world.gaffer(['down'], { env });
  }
});

const NAMELESS = ['--map-user=54321', '--map-group=54321'];
const whereUsersMap = execaSync('unshare', [...NAMELESS, 'true'], { reject: false }).failed ? test.skip : test;

whereUsersMap('the service starts for a user who has a number and no name', async () => {
  const env = { GAFFER_HOME: world.path('home') };
  try {
    expect(await world.exec('unshare', [...NAMELESS, 'node', GAFFER, 'up'], { env })).toMatchObject({ exitCode: 0 });
    await eventually(() => readWorker(env.GAFFER_HOME).stage === 'ready');
  } finally {
    await world.gaffer(['down'], { env });
  }
});
