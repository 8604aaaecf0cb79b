import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { identify } from '../../src/process/identity.js';
import { serviceState, stopService } from '../../src/service/index.js';
import { readServer, writeServer } from '../../src/service/server-record.js';
import { eventually, kill, useScene } from './scene.js';

const scene = useScene();
const DOWN = { temporal: { address: null, ui: null, pid: null }, worker: { pid: null } };
const ENSURE = `
  const { ensureService } = await load('index.js');
  console.log(JSON.stringify(await ensureService({ home, env: process.env })));`;

/** The real program behind a script that counts its starts, and runs `before` first. */
async function wrappedProgram(before = '') {
  const path = join(scene.dir, 'temporal');
  const script = `#!/bin/sh\necho $$ >>"$HOME/starts"\n${before}\nexec "$REAL" "$@"`;
  await writeFile(path, script, { mode: 0o755 });
  return { GAFFER_TEMPORAL_CLI: path, REAL: scene.env.GAFFER_TEMPORAL_CLI };
}
const starts = () => readFileSync(join(scene.dir, 'starts'), 'utf8').trim().split('\n').map(Number);

async function attributesIn(address, namespace) {
  const table = await scene.temporal(address, 'operator', 'search-attribute', 'list', '--namespace', namespace);
  return (table.match(/Gaffer\w+(?= +Keyword\b)/g) ?? []).sort();
}

test('commands that race start one service, which outlives them and stops on request', async () => {
  expect(serviceState(scene.home)).toEqual(DOWN);
  const env = await wrappedProgram();
  const results = await Promise.all([1, 2, 3].map(() => scene.command(ENSURE, env)));
  const state = serviceState(scene.home);
  expect(results.map(({ stdout, stderr }) => stderr || JSON.parse(stdout))).toEqual([state, state, state]);
  expect(starts()).toEqual([state.temporal.pid]);
  expect(statSync(scene.home).mode & 0o777).toBe(0o700);
  expect((await fetch(state.temporal.ui)).status).toBe(200);
  const attributes = ['GafferHost', 'GafferPhase', 'GafferRepo', 'GafferRun', 'GafferStatus', 'GafferTask'];
  expect(await attributesIn(state.temporal.address, 'default')).toEqual(attributes);

  await stopService(scene.home);
  expect(serviceState(scene.home)).toEqual(DOWN);
  expect([identify(state.temporal.pid), identify(state.worker.pid)]).toEqual([undefined, undefined]);
});

test('a killed server comes back at the same address, with its workflows', async () => {
  const { temporal } = await scene.ensure();
  await scene.temporal(temporal.address, 'workflow', 'start', '--type=kept', '--task-queue=idle', '--workflow-id=kept');
  await kill(temporal.pid);
  expect(serviceState(scene.home).temporal).toEqual(DOWN.temporal);
  expect((await scene.ensure()).temporal).toEqual({ ...temporal, pid: expect.any(Number) });
  expect(await scene.temporal(temporal.address, 'workflow', 'describe', '--workflow-id=kept')).toContain('idle');
  expect(scene.notices).toEqual([]);
});

test("a stranger on the server's port is not taken for it: the service moves, and says so", async () => {
  const before = await scene.ensure();
  await kill(before.temporal.pid);
  const stranger = createServer((_, response) => response.end('{}'));
  const listen = () => once(stranger.listen(new URL(before.temporal.ui).port, '127.0.0.1'), 'listening');
  await eventually(() => listen().catch(() => false));
  const after = await scene.ensure().finally(() => stranger.close());
  expect(after.temporal.ui).not.toBe(before.temporal.ui);
  expect(scene.notices[0]).toContain(`moved to ${after.temporal.address}`);
  expect(identify(before.worker.pid)).toBeUndefined();
  expect(after.worker.pid).toEqual(expect.any(Number));
});

test('a server whose command was killed half-way is adopted, not started again', async () => {
  const env = await wrappedProgram('until [ -e "$HOME/gate" ]; do sleep 0.05; done');
  const command = scene.command(ENSURE, env);
  await eventually(() => existsSync(join(scene.dir, 'starts')));
  command.kill('SIGKILL');
  await command;
  const next = scene.ensure({ env });
  await writeFile(join(scene.dir, 'gate'), '');
  expect([(await next).temporal.pid]).toEqual(starts());
});

test('a program whose command is killed before recording it never runs', async () => {
  const { stdout } = await scene.command(`
    const { startDaemon } = await load('daemon.js');
    const { writeSync } = await import('node:fs');
    const record = (identity) => { writeSync(1, String(identity.pid)); process.kill(process.pid, 'SIGKILL'); };
    await startDaemon({ command: ['touch', 'ran'], env: process.env, log: process.env.HOME + '/log', record });`);
  expect(stdout).toMatch(/^\d+$/);
  await eventually(() => !identify(Number(stdout)));
  expect(existsSync(join(scene.dir, 'ran'))).toBe(false);
});

test('a server that dies at start gives its cause, and its half-made database spoils no later start', async () => {
  const env = await wrappedProgram('echo half >temporal.db; echo "Error: no space left on device"; exit 1');
  await expect(scene.ensure({ env })).rejects.toMatchObject({
    code: 'service_unavailable',
    message: expect.stringContaining('no space left on device'),
  });
  expect(starts()).toHaveLength(1);
  expect((await scene.ensure()).temporal.pid).toEqual(expect.any(Number));
});

test("a process that now has the server's pid is neither reported nor signalled", async () => {
  const bystander = execa('sleep', ['600'], { reject: false });
  const identity = identify(bystander.pid);
  await writeServer(scene.home, { identity, ports: { grpc: 1, ui: 2 }, ready: true });
  expect(serviceState(scene.home).temporal.pid).toBe(bystander.pid);
  await writeServer(scene.home, { ...readServer(scene.home), identity: { ...identity, start: identity.start - 1 } });
  expect(serviceState(scene.home)).toEqual(DOWN);
  await stopService(scene.home);
  bystander.kill('SIGINT');
  expect((await bystander).signal).toBe('SIGINT');
});

test("the compose file's namespace set-up registers the same attributes, and can run twice", async () => {
  const { address } = (await scene.ensure()).temporal;
  const wrapper = await wrappedProgram();
  const env = { ...scene.env, ...wrapper, PATH: `${scene.dir}:${process.env.PATH}` };
  const options = { env: { ...env, TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'fleet' }, extendEnv: false };
  for (const _ of [1, 2]) await execa('sh', ['deploy/namespace.sh'], options);
  expect(await attributesIn(address, 'fleet')).toEqual(await attributesIn(address, 'default'));
  expect(await attributesIn(address, 'temporal-system')).toEqual([]);
});
