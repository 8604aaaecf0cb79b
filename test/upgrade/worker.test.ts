import { cp, readFile, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import getPort, { portNumbers } from 'get-port';
import { packageFile } from '../../dist/files/package.js';
import { REPLY, result, standIn } from '../agents/stand-in.js';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';

// Below the range that outgoing connections draw from, so that it stays free between workers.
const port = await getPort({ host: '127.0.0.1', port: portNumbers(19_000, 19_999) });
const world = useWorld({ env: { GAFFER_METRICS: `${port}` } });

/** This build, installed elsewhere under an earlier version. */
async function olderGaffer() {
  const dir = world.path('older');
  for (const part of ['dist', 'prompts', 'python']) await cp(packageFile(part), join(dir, part), { recursive: true });
  await symlink(packageFile('node_modules'), join(dir, 'node_modules'));
  await writeFile(join(dir, 'package.json'), JSON.stringify({ name: 'gaffer', version: '0.0.1', type: 'module' }));
  return (args, options) => world.exec(process.execPath, [join(dir, 'dist/bin/gaffer.js'), ...args], options);
}

/** The value of the series whose line has each of these parts, or undefined. */
async function metric(...parts) {
  const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).split('\n');
  const line = lines.find((each) => !each.startsWith('#') && parts.every((part) => each.includes(part)));
  return line && Number(line.split(' ').at(-1));
}

const logged = async () =>
  (await readFile(join(world.home, 'service', 'worker.log'), 'utf8')).split('\n').slice(0, -1).map(JSON.parse);

test('a newer CLI replaces the worker under a live coder, and the replay counts and logs nothing twice', async () => {
  const older = await olderGaffer();
  const gate = world.gate();
  const usage = { inputTokens: 100, cacheReadInputTokens: 0, cacheCreationInputTokens: 0, outputTokens: 10 };
  const bill = result({ modelUsage: { model: { ...usage, costUSD: 0.25 } } });
  const agent = await standIn(world.path('agent'), gate.wait, 'touch work', REPLY, bill);
  const repo = await world.repo({ config: { agent, checks: [check('true')] } });
  const id = (await older(['run', 'Do the task.', '--detach'], { cwd: repo.dir })).stdout;
  const coder = await gate.reached();
  const before = await world.client.status();
  expect(await metric('gaffer_phase_seconds_count', 'phase="preflight"')).toBe(1);

  expect((await world.gaffer(['up'])).stderr).toContain('older build (0.0.1)');
  const after = await world.client.status();
  expect(isAlive(before.worker.pid)).toBe(false);
  expect(after.temporal.pid).toBe(before.temporal.pid);
  await older(['up']);
  expect((await world.client.status()).worker.pid).toBe(after.worker.pid);

  expect(isAlive(coder)).toBe(true);
  gate.open();
  expect((await world.json(['attach', id])).outcome.status).toBe('shipped');
  expect(gate.pids()).toEqual([coder]);

  expect(await eventually(() => metric('gaffer_runs_total', 'status="shipped"', 'reason="checked"'))).toBe(1);
  expect(await metric('gaffer_phase_seconds_count', 'phase="preflight"')).toBeUndefined();
  expect(await metric('gaffer_phase_seconds_count', 'phase="coding"')).toBe(1);
  expect(await metric('gaffer_run_seconds_sum', 'status="shipped"')).toBeGreaterThan(0);
  expect(await metric('gaffer_run_cost_usd_sum', 'status="shipped"')).toBe(0.25);
  expect(await metric('gaffer_tokens_total', 'direction="output"')).toBe(10);
  expect(await metric('temporal_workflow_task_replay_latency_count', 'runTask')).toBeGreaterThan(0);

  await world.client.down();
  const entries = await logged();
  const story = entries.filter(({ run }) => run === id).map(({ phase, status }) => phase ?? status);
  expect(story.filter(Boolean)).toEqual(['preflight', 'coding', 'verifying', 'delivering', 'ending', 'shipped']);
  expect(entries.filter(({ message }) => message === 'Worker starting')).toMatchObject([{ version: '0.0.1' }, {}]);
}, 300_000);

test('a database from before a search attribute existed gets it, and its runs go on', async () => {
  const { address } = (await world.client.up()).temporal;
  const remove = ['operator', 'search-attribute', 'remove', '--yes', '--name', 'GafferRun', '--address', address];
  await world.exec(world.env.GAFFER_TEMPORAL_CLI, remove, { reject: true });
  await world.client.down();

  const run = await (await world.repo({ config: { agent: script('touch work') } })).run();
  expect(run.outcome.status).toBe('shipped');
  const temporal = await world.temporal();
  await eventually(async () => (await temporal.workflow.count(`GafferRun="${run.id}"`)).count === 1);
});

test('a worker in the foreground takes the metrics port over from the one in the background', async () => {
  const before = (await world.client.up()).worker.pid;
  const refused = await world.gaffer(['worker'], { env: { GAFFER_METRICS: 'yes' } });
  expect([refused.exitCode, isAlive(before)]).toEqual([2, true]);

  const worker = world.exec(process.execPath, [packageFile('dist/bin/gaffer.js'), 'worker']);
  try {
    let said = '';
    worker.stderr.on('data', (chunk) => (said += chunk));
    await eventually(() => said.includes('The worker is ready') || worker.exitCode !== null);
    expect(isAlive(before)).toBe(false);
    expect(await metric('temporal_request')).toBeGreaterThan(0);
  } finally {
    worker.kill();
    await worker;
  }
});

test("a taken metrics port costs only the metrics, and the SDK's core writes to the same log", async () => {
  await world.client.down();
  const squatter = createServer();
  await new Promise((resolve) => squatter.listen(port, '127.0.0.1', resolve));
  try {
    const repo = await world.repo({ config: { agent: script('touch work') } });
    const run = await world.json(['run', 'Do the task.'], { cwd: repo.dir, env: { GAFFER_LOG_LEVEL: 'debug' } });
    expect(run.outcome.status).toBe('shipped');
  } finally {
    await world.client.down();
    squatter.close();
  }
  const entries = await logged();
  expect(entries.find(({ level }) => level === 'error').message).toContain(
    `No metrics are served on 127.0.0.1:${port}`,
  );
  expect(entries.some(({ sdkComponent }) => sdkComponent === 'core')).toBe(true);

  const refused = await world.gaffer(['up'], { env: { GAFFER_METRICS: 'yes' } });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('GAFFER_METRICS is "yes"') });
});
