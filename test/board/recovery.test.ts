import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { createBoard } from '../../dist/board/create.js';
import { parseTask } from '../../dist/config/task-schema.js';
import { readSource } from '../../dist/run/admission/source.js';
import { Home } from '../../dist/store/home.js';
import { continueAsNew } from '../world/continue-as-new.js';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';
import { heard, journal, LEAVE_FILE, only, statuses, taskOf, tasksOf, taskWhen, workflowOf } from './scene.js';

const SECRET = 'hunter2-of-the-submitter';
const world = useWorld({ env: { BOARD_TOKEN: SECRET } });

async function heldBoard(needs, jobs = 1) {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${LEAVE_FILE}; ${only('held', gate.wait)}`) } });
  const handle = await world.client.board({ repo: repo.dir, jobs, tasks: tasksOf(needs) });
  const coder = await gate.reached();
  const run = await world.client.get(taskOf(await handle.status(), 'held').runId);
  return { gate, handle, coder, run };
}

test('a board continues as new without disturbing its runs, and keeps prompts and secrets out of its history', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${only('held', gate.wait)}; ${LEAVE_FILE}`) } });
  const tasks = tasksOf({ held: [], next: [] }).map((task) => ({ ...task, prompt: 'A title\n\nThe private detail.' }));
  const handle = await world.client.board({ repo: repo.dir, jobs: 1, tasks });
  await gate.reached();
  const workflow = await workflowOf(world, handle);
  const { workflowId } = await workflow.describe();
  const early = await workflow.fetchHistory();

  await continueAsNew(workflow);
  await eventually(async () => (await workflow.describe()).raw.pendingActivities.length === 1);
  expect(statuses(await handle.status())).toEqual({ held: 'running', next: 'pending' });

  gate.open();
  expect(statuses(await handle.result())).toEqual({ held: 'shipped', next: 'shipped' });
  expect(gate.pids()).toHaveLength(1);
  expect(await workflow.result()).toEqual({ id: handle.id, tasks: { shipped: 2 } });
  const payloads = JSON.stringify([early, await workflow.fetchHistory()]).replace(/(?<="data":")[^"]*/g, atob);
  expect(payloads).toContain(workflowId);
  expect(payloads).toContain('A title');
  expect(payloads).not.toMatch(new RegExp(`private detail|${SECRET}`));
});

test('a run whose workflow is terminated loses its coder, and the board goes on', async () => {
  const { handle, coder, run } = await heldBoard({ held: [], late: ['held'], next: [] });
  await (await workflowOf(world, run)).terminate();

  expect(statuses(await handle.result())).toEqual({ held: 'stopped', late: 'blocked', next: 'shipped' });
  expect((await run.status()).outcome.reason).toBe('terminated');
  expect(isAlive(coder)).toBe(false);
});

test('cancelling the workflow stops the board and its runs', async () => {
  const { handle, coder } = await heldBoard({ held: [], next: [] });
  await (await workflowOf(world, handle)).cancel();

  const board = await handle.result();
  expect([board.stopped, statuses(board)]).toEqual(['requested', { held: 'stopped', next: 'stopped' }]);
  expect(isAlive(coder)).toBe(false);
});

test('the runs of a terminated board finish, even one that was waiting for a seat', async () => {
  const gate = world.gate();
  const agent = script(`${only('held', gate.wait)}; echo $GAFFER_ROUND > "$GAFFER_TASK_ID"`);
  const checks = [check(`! grep -qs 1 twice || { until [ -e '${gate.path}.pids' ]; do sleep 0.05; done; false; }`)];
  const repo = await world.repo({ config: { agent, checks } });
  const handle = await world.client.board({ repo: repo.dir, jobs: 1, tasks: tasksOf({ twice: [], held: [], no: [] }) });
  await heard(world, handle, 'requestSeat');
  await (await workflowOf(world, handle)).terminate();

  await taskWhen(handle, 'twice', ({ status }) => status === 'shipped');
  gate.open();
  const board = await handle.result();
  expect([board.stopped, statuses(board)]).toEqual([
    'terminated',
    { twice: 'shipped', held: 'shipped', no: 'stopped' },
  ]);
  expect(existsSync(join(world.home, 'boards', board.id, 'env.json'))).toBe(false);
});

test('a board whose command died at once is started by reconciliation, and by no other workflow', async () => {
  const coders = journal(world);
  const repo = await world.repo({ config: { agent: script(`${coders.note()}; ${LEAVE_FILE}`) } });
  const temporal = await world.temporal();
  const home = new Home(world.env);
  const { source } = await readSource({ repo: repo.dir, env: world.env });
  const draft = { server: 'local', name: 'Board', source, jobs: 1, preflight: true };
  const { board } = await createBoard(home, { ...draft, tasks: tasksOf({ a: [] }).map(parseTask) }, world.env);

  const startRaw = (workflowId, input) =>
    temporal.workflow.execute('runBoard', { workflowId, taskQueue: 'gaffer', args: [input] });
  const ticket = { id: board.id, queue: await home.queue(), jobs: 1, mostRuns: 1 };
  await expect(startRaw('other', { board: ticket })).rejects.toMatchObject({
    cause: { message: expect.stringContaining('belongs to another workflow') },
  });
  await expect(startRaw('raw', { tasks: tasksOf({ b: [] }) })).rejects.toMatchObject({
    cause: { message: expect.stringContaining('gaffer board') },
  });

  await world.client.reconcile();
  await eventually(() => board.has('ended'));
  expect(coders.lines()).toEqual(['a']);
});

test('a run that is stopped by force while Temporal is down does not hold up its board', async () => {
  const { handle, run } = await heldBoard({ held: [], next: [] });
  await world.killTemporal();
  await run.stop({ force: true });

  expect(statuses(await handle.result())).toEqual({ held: 'stopped', next: 'shipped' });
});

test('a board is stopped by force with the service down, and starts nothing when that comes back', async () => {
  const { handle, coder } = await heldBoard({ held: [], next: [] });
  await world.client.down();
  const { stdout, exitCode } = await world.gaffer(['stop', handle.id, '--force', '--json']);

  expect([exitCode, statuses(JSON.parse(stdout))]).toEqual([0, { held: 'stopped', next: 'stopped' }]);
  expect(isAlive(coder)).toBe(false);
  expect((await world.client.status()).temporal.pid).toBeNull();
  expect((await (await workflowOf(world, handle)).result()).tasks).toEqual({ stopped: 2 });
  expect(taskOf(await handle.status(), 'next').runId).toBeNull();
});
