import { expect, test } from '@jest/globals';
import { journal, LEAVE_FILE, only, statuses, taskOf, tasksOf, taskWhen, workflowOf } from '../board/scene.js';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { hasAskedFor, pageOf, pageWhen, runsOf } from './scene.js';

const world = useWorld();

test("a Reset at any event of a board's running child leaves its coder alone, and blocks nothing", async () => {
  const [gate, coders] = [world.gate(), journal(world)];
  const agent = script(
    `${coders.note('$GAFFER_TASK_ID.$GAFFER_ROUND')}; echo $GAFFER_ROUND > $GAFFER_TASK_ID; [ $GAFFER_ROUND = 1 ] || { ${gate.wait}; }`,
  );
  const repo = await world.repo({ config: { agent, checks: [check('! grep -qs 1 held')] } });
  const board = await world.client.board({ repo: repo.dir, jobs: 1, tasks: tasksOf({ held: [], next: ['held'] }) });
  const coder = await gate.reached();
  const temporal = await world.temporal();
  const { workflowId } = await (await world.client.get(taskOf(await board.status(), 'held').runId)).status();

  for (const [index, point] of (await resetPoints(temporal, workflowId)).entries()) {
    // Without the board's old grant of a seat, the child has to ask again for the one that it holds.
    await hasAskedFor(await reset(temporal, point, { forget: index % 2 === 0 }), 'Round 2: code');
    expect(isAlive(coder)).toBe(true);
  }
  gate.open();
  expect(statuses(await board.result())).toEqual({ held: 'shipped', next: 'shipped' });
  expect(coders.lines()).toEqual(['held.1', 'held.2', 'next.1']);
});

test('a Reset at any event of a board, live or ended, starts no task again and no coder too many', async () => {
  const [checking, coding, coders] = [world.gate(), world.gate(), journal(world)];
  const agent = script(`${coders.note()}; ${LEAVE_FILE}; ${only('coding', coding.wait)}`);
  const checks = [check(`test ! -e checking.txt || { ${checking.wait}; }`)];
  const repo = await world.repo({ config: { agent, checks, deliver: 'merge' } });
  const tasks = tasksOf({ done: [], checking: ['done'], coding: ['done'], last: ['done'] });
  const board = await world.client.board({ repo: repo.dir, jobs: 1, tasks });
  await Promise.all([checking.reached(), coding.reached()]);
  const temporal = await world.temporal();
  const { workflowId } = await board.status();

  for (const point of await resetPoints(temporal, workflowId)) {
    const workflow = await reset(temporal, point);
    expect(await pageWhen(workflow, 'Active runs: 2. Coders: 1 of at most 1')).toContain('was reset');
    await hasAskedFor(workflow, 'Follow coding');
  }
  expect(coders.lines()).toEqual(['done', 'checking', 'coding']);
  checking.open();
  coding.open();
  expect(Object.values(statuses(await board.result()))).toEqual(Array(4).fill('shipped'));
  await temporal.workflow.getHandle(workflowId).result();
  const main = await repo.git('rev-parse', 'main');

  for (const point of await resetPoints(temporal, workflowId)) {
    const workflow = await reset(temporal, point);
    expect(await workflow.result()).toEqual({ id: board.id, tasks: { shipped: 4 } });
    expect(await pageOf(workflow)).not.toContain('Stopping');
  }
  expect(coders.lines()).toEqual(['done', 'checking', 'coding', 'last']);
  expect([await repo.git('rev-parse', 'main'), (await runsOf(world, repo.dir)).length]).toEqual([main, 4]);
}, 300_000);

test('a board that is stopped just after a Reset stops the runs that it has not heard of again, but no later retry', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${gate.wait}; ${LEAVE_FILE}`) } });
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ held: [], retried: [] }) });
  await gate.reached(2);
  const run = await world.client.get('retried');
  await run.stop();
  await run.retry();
  await gate.reached(3);
  const temporal = await world.temporal();
  const [first] = await resetPoints(temporal, (await board.status()).workflowId);
  await world.killWorker();
  const workflow = await reset(temporal, first);
  await workflow.signal('stop');
  await world.client.up();

  expect((await workflow.result()).tasks).toEqual({ stopped: 2 });
  expect(gate.pids().filter(isAlive)).toEqual([]);

  // The workflow comes to its end once more, as late as when a board is stopped with the service down.
  const later = await run.retry();
  await gate.reached(4);
  await (await reset(temporal, first)).result();
  gate.open();
  expect((await later.result()).outcome.status).toBe('shipped');
});

test("a board's page names the tasks that did not ship, and its search attributes find it", async () => {
  const gate = world.gate();
  const agent = script(`${only('broken', 'exit 0')}; ${only('slow', gate.wait)}; ${LEAVE_FILE}`);
  const repo = await world.repo({ config: { agent } });
  const board = await world.client.board({
    repo: repo.dir,
    tasks: tasksOf({ broken: [], late: ['broken'], slow: [] }),
  });
  const workflow = await workflowOf(world, board);
  const { workflow: workflows } = await world.temporal();
  const found = (status) =>
    eventually(async () => {
      const query = `WorkflowType="runBoard" AND GafferRepo="${repo.dir}" AND GafferRun="${board.id}"`;
      return (await workflows.count(`${query} AND GafferStatus="${status}"`)).count === 1;
    });

  await taskWhen(board, 'late', ({ status }) => status === 'blocked');
  expect((await workflow.describe()).searchAttributes.GafferStatus).toEqual(['active']);
  await found('active');
  expect(await pageWhen(workflow, 'It needs broken')).toMatch(/broken.*rejected.*Nothing differs/);
  gate.open();
  await workflow.result();
  expect(await pageOf(workflow)).toMatch(/late.*blocked.*It needs broken/);
  await found('unresolved');
});

test('a board that is reset while its worker is away for long goes on when that is back', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${LEAVE_FILE}; ${only('slow', gate.wait)}`) } });
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ slow: [], a: [], b: ['a'] }) });
  await taskWhen(board, 'b', ({ status }) => status === 'shipped');
  const temporal = await world.temporal();
  const { workflowId } = await board.status();

  await world.killWorker();
  const workflow = await reset(temporal, (await resetPoints(temporal, workflowId)).at(-1));
  const { pendingActivities } = (await workflow.describe()).raw;
  expect(pendingActivities.map(({ activityType }) => activityType.name)).toContain('followTask');
  // By then Temporal has dropped the activity's task, for nobody took it within its 15 s.
  const dropped = Date.now() + 16_000;
  await eventually(() => Date.now() > dropped);
  gate.open();
  const ended = await board.result({ signal: AbortSignal.timeout(60_000) });
  expect(Object.values(statuses(ended))).toEqual(Array(3).fill('shipped'));
});
