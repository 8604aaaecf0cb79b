import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { statuses, tasksOf } from '../board/scene.js';
import { rawStart, statusWhen } from '../fleet/scene.js';
import { pauseSchedule, scheduleOf } from '../upkeep/scene.js';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';
import { opened, pageOf, pageWhen, runsOf } from './scene.js';

const SECRET = 'hunter2-0f3a9c7e51b8';
const world = useWorld({ env: { DEPLOY_KEY: SECRET } });
const task = (prompt) => ({ id: 'T', prompt });

// It is turned away only after a wait, which passes while the other tests run.
let open, mistyped;
beforeAll(async () => {
  open = await opened(world, { agent: script('true') });
  await pauseSchedule(world);
  mistyped = await rawStart(world, { repo: `${open.dir}x`, task: task('Do it.') });
});

/** A start through Temporal whose coder waits. A coder that is told "Corrected." does not. */
async function mistaken() {
  const gate = world.gate();
  const repo = await opened(world, { agent: script(`if grep -q Corrected; then touch right; else ${gate.wait}; fi`) });
  const old = await rawStart(world, { repo: repo.dir, task: task('Mistaken.') });
  return { repo, old, gate, coder: await gate.reached(), id: (await old.query('status')).id };
}

const AGAIN = {
  'under the same workflow id': async (repo, { workflowId }) =>
    (await rawStart(world, { repo: repo.dir, task: task('Corrected.') }, workflowId)).result(),
  'under another': async (repo) => (await rawStart(world, { repo: repo.dir, task: task('Corrected.') })).result(),
  'with the command': (repo) => repo.json('run', 'Corrected.', '--id', 'T'),
  'on a board': async (repo) => {
    const { tasks } = await (await world.client.board({ repo: repo.dir, tasks: [task('Corrected.')] })).result();
    return (await world.client.get(tasks[0].runId)).status();
  },
};

test.each([
  ...Object.keys(AGAIN).map((how) => ['terminate', how, 'terminated']),
  ['cancel', 'under another', 'requested'],
])('%s, then start again at once %s: the old run ends, and the new prompt runs', async (button, how, reason) => {
  const { repo, old, gate, coder, id } = await mistaken();
  await old[button]();
  const again = AGAIN[how](repo, old);
  await eventually(() => !isAlive(coder), { withinMs: 40_000 }).finally(() => gate.open());

  expect(await repo.filesAt((await again).branch)).toContain('right');
  expect((await (await world.client.get(id)).status()).outcome).toMatchObject({ status: 'stopped', reason });
});

test('a start that joins a live run says so, on its page and in its result, and one with another text is refused', async () => {
  const { repo, gate, id } = await mistaken();
  const other = await rawStart(world, { repo: repo.dir, task: task('Corrected.') });
  expect((await other.result()).outcome).toMatchObject({
    reason: 'not_admitted',
    message: expect.stringContaining(id),
  });
  const second = await rawStart(world, {
    repo: repo.dir,
    task: await (await world.client.get(id)).task().then(({ prompt }) => task(prompt)),
  });
  await statusWhen(second, (run) => run.id === id);
  const page = await pageOf(second);
  gate.open();
  expect(page).toMatch(new RegExp(`joined run ${id}.*own settings`));
  expect((await second.result()).warnings).toContainEqual({ kind: 'joined', message: expect.stringContaining(id) });
});

test.each(['reconciliation', 'a stop'])(
  "a terminated run that %s ends leaves the manual's filter, and its outcome is found in Temporal",
  async (ender) => {
    const { old, id } = await mistaken();
    const { workflow } = await world.temporal();
    const count = async (query) => (await workflow.count(`GafferRun="${id}" AND ${query}`)).count;
    const [live] = readFileSync(packageFile('docs/operations.md'), 'utf8').match(/GafferStatus="active"[^`']*/);
    await eventually(async () => (await count(live)) === 1);
    await old.terminate();
    await eventually(async () => (await count(live)) === 0);
    if (ender === 'a stop') await (await world.client.get(id)).stop();
    await world.client.reconcile();

    await eventually(async () => (await count('GafferStatus="stopped"')) === 1);
    const { outcome } = await (await world.client.get(id)).status();
    for await (const { workflowId } of workflow.list({ query: `GafferRun="${id}" AND GafferStatus="stopped"` })) {
      expect((await workflow.getHandle(workflowId).result()).outcome).toEqual(outcome);
    }
    expect((await world.client.reconcile()).done).toEqual([]);
  },
);

test("a failed check's page has the end of its log, without secrets", async () => {
  const lint = 'test ! -e new || { seq 5000; echo "new:1 unused $DEPLOY_KEY"; exit 1; }';
  const repo = await world.repo({ config: { rounds: 1, agent: script('touch new'), checks: [check(lint)] } });
  const workflow = (await world.temporal()).workflow.getHandle((await repo.run()).workflowId);
  await workflow.result();
  expect(await pageOf(workflow)).toContain('5000\nnew:1 unused [$DEPLOY_KEY]\n```');
});

test('a steer that is sent as a signal waits for a coder, and a page tells of one that is refused', async () => {
  const [baseline, coding] = [world.gate(), world.gate()];
  const config = {
    agent: script(`${coding.wait}; until [ -s $GAFFER_INBOX ]; do sleep 0.05; done; cp $GAFFER_INBOX inbox`),
    checks: [check(baseline.wait)],
    timeout: 60,
  };
  const repo = await opened(world, config);
  const start = await rawStart(world, { repo: repo.dir, task: task('Do it.') });
  await start.signal('steer', 'Early.');
  const local = await (await world.repo({ config })).start();
  const closed = (await world.temporal()).workflow.getHandle((await local.status()).workflowId);
  await closed.signal('steer', { text: 'Delete it all.' });
  await baseline.reached();
  baseline.open();
  coding.open();

  expect(await repo.git('show', `${(await start.result()).branch}:inbox`)).toBe('{"text":"Early."}');
  await pageWhen(closed, 'is not open');
  await local.stop();
});

test("no signal's payload holds up a board, its runs or their merge queue", async () => {
  const [coding, combined] = [world.gate(), world.gate()];
  const repo = await world.repo({
    config: {
      deliver: 'merge',
      agent: script(`${coding.wait}; echo $GAFFER_ROUND > $GAFFER_TASK_ID`),
      checks: [check(`! grep -qs 1 b && { test ! -e a || test ! -e b || { ${combined.wait}; }; }`)],
    },
  });
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ a: [], b: [] }) });
  await coding.reached(2);
  const temporal = await world.temporal();
  const runs = await runsOf(world, repo.dir);
  const odd = [null, 7, [], {}, { toString: 1 }, { text: 7 }];
  const ids = ['', 'x'.repeat(2000), '\ud800', ...runs.map(({ workflowId }) => workflowId)];
  const untils = [{ toString: 1 }, '+275760-09-12T00:00:00Z'];
  const values = [...odd, ...ids.flatMap((workflowId) => untils.map((until) => ({ workflowId, round: 99, until })))];
  const payloads = [
    ...values.map((value) => ['json/plain', JSON.stringify(value)]),
    ['json/plain', '{not JSON'],
    ['binary/encrypted', 'x'],
  ].map(([encoding, data]) => [{ metadata: { encoding: Buffer.from(encoding) }, data: Buffer.from(data) }]);
  const send = (workflowId, ...names) =>
    Promise.all(
      names.flatMap((signalName) =>
        [[], ...payloads].map((payloads) => {
          const signal = { namespace: 'default', workflowExecution: { workflowId }, signalName, input: { payloads } };
          return temporal.workflowService.signalWorkflowExecution(signal);
        }),
      ),
    );

  await send((await board.status()).workflowId, 'requestSeat', 'releaseSeat', 'rateLimited');
  for (const { workflowId } of runs) await send(workflowId, 'steer', 'seatGranted', 'mergeTurnGranted');
  coding.open();
  await combined.reached();
  const query = 'WorkflowType="mergeQueue" AND ExecutionStatus="Running"';
  const { workflowId: queue } = await eventually(
    async () => (await temporal.workflow.list({ query })[Symbol.asyncIterator]().next()).value,
  );
  await send(queue, 'releaseTurn', 'requestTurn');
  combined.open();

  expect(statuses(await board.result())).toEqual({ a: 'shipped', b: 'shipped' });
  await temporal.workflow.getHandle(queue).result();
});

test('the embedded server keeps 30 days, its link opens on runs, and an idle host seldom starts a workflow', async () => {
  const { config } = await (await world.temporal()).workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(30 * 86_400);
  expect((await world.gaffer(['status'])).stdout).toContain((await world.gaffer(['ui'])).stdout);
  expect((await (await scheduleOf(world)).describe()).spec.intervals[0].every).toBeGreaterThanOrEqual(3_600_000);
});

test('a start in the wrong repository names those that are open', async () => {
  await mistyped.result();
  expect(await pageOf(mistyped)).toMatch(new RegExp(`Open on .*: ${open.dir}\\b`));
});
