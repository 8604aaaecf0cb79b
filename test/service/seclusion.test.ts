import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { readServer, writeServer } from '../../dist/service/server-record.js';
import { listeningPorts } from '../../src/sandbox/listening.js';
import { writeFiles } from '../sandbox/scene.js';
import { eventually, isAlive, kill, script, useWorld } from '../world/index.js';

const world = useWorld();
const asRoot = process.getuid() === 0 ? test : test.skip;

/** Prints how many bytes of answer a request gets. A client on a socket for both IP versions is in another table. */
const ASK = `
  const [, uid, host, port] = process.argv;
  process.setuid(Number(uid));
  const socket = require('net').connect(port, host, () => socket.write('GET / HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n'));
  socket.on('data', () => socket.destroy()).on('error', () => {}).on('close', () => console.log(socket.bytesRead));`;

asRoot('another account gets no answer from Temporal or its UI, and finds no other port of theirs', async () => {
  const { pid } = (await world.client.up()).temporal;
  const { ports } = readServer(world.home);
  const answers = (uid) =>
    Promise.all(
      ['127.0.0.1', '::ffff:127.0.0.1'].flatMap((host) =>
        [ports.grpc, ports.ui].map(
          async (port) => (await world.exec('node', ['-e', ASK, uid, host, port])).stdout !== '0',
        ),
      ),
    );
  expect([await answers(0), await answers(54_321)]).toEqual([Array(4).fill(true), Array(4).fill(false)]);

  const own = [...readFileSync(`/proc/${pid}/net/tcp`, 'utf8').matchAll(/:(\w{4}) \S+ 0A /g)].map(([, it]) =>
    Number(`0x${it}`),
  );
  expect(own.length).toBeGreaterThan(2);
  expect(own.filter((port) => listeningPorts().includes(port)).sort()).toEqual([ports.grpc, ports.ui].sort());
});

test('a run goes on when the relay is killed, and the relay ends with a server that is', async () => {
  const gate = world.gate();
  const handle = await (await world.repo({ config: { agent: script(`${gate.wait}; touch a`) } })).start();
  await gate.reached();
  const before = readServer(world.home);
  await kill(before.relay.pid);
  gate.open();

  expect((await handle.result()).outcome.status).toBe('shipped');
  await world.client.up();
  const after = readServer(world.home);
  expect([after.ports, isAlive(before.identity.pid)]).toEqual([before.ports, false]);
  await world.killTemporal();
  await eventually(() => !isAlive(after.relay.pid));
});

test('where there can be no namespace, up and doctor say so, and a server of 0.2 is taken over under its coder', async () => {
  await world.client.down();
  const bin = world.path('bin');
  await writeFiles(bin, { bwrap: '#!/bin/sh\necho No permission. >&2; exit 1' });
  const { stderr } = await world.gaffer(['up'], { env: { PATH: `${bin}:${world.env.PATH}` } });
  const said = /Every account on this machine.*No permission/;
  expect(stderr).toMatch(said);
  expect((await world.json(['doctor'])).diagnoses).toContainEqual(
    expect.objectContaining({ status: 'warning', message: expect.stringMatching(said) }),
  );

  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${gate.wait}; touch a`) } });
  const { id } = await repo.json('run', 'Work.', '--detach');
  const coder = await gate.reached();
  // This is all that 0.2 recorded of the same server.
  const { identity, ports, ready } = readServer(world.home);
  await writeServer(world.home, { identity, ports, ready });

  expect((await world.gaffer(['up'])).stderr).toMatch(/^Restarting Temporal[^\n]*$/);
  expect([isAlive(identity.pid), readServer(world.home)]).toMatchObject([false, { ports, relay: {} }]);
  gate.open();
  expect([(await repo.json('attach', id)).outcome.status, gate.pids()]).toEqual(['shipped', [coder]]);
});
