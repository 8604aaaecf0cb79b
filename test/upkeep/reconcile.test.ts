import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { parseTask } from '../../dist/config/task-schema.js';
import { STOP_REQUESTED } from '../../dist/domain/outcome.js';
import { systemTable } from '../../dist/process/table.js';
import { admit } from '../../dist/run/admission/admit.js';
import { readSource } from '../../dist/run/admission/source.js';
import { endRun } from '../../dist/run/ending/end.js';
import { ticketFor } from '../../dist/run/ticket.js';
import { markUnreleased, newId } from '../../dist/store/runs.js';
import { runWorkflows } from '../../dist/temporal/run-workflows.js';
import { reconcile } from '../../dist/upkeep/reconcile.js';
import { admitted } from '../custody/scene.js';
import { eventsOf, eventually, isAlive, script, useWorld } from '../world/index.js';
import { folderOf, homeOf, pauseSchedule, repairsOf, runAtGate, scheduleOf, workflowOf } from './scene.js';

const world = useWorld();
beforeAll(() => pauseSchedule(world));

/** The worker starts the workflows of its own server's runs by itself, so these runs name it differently. */
const ALIAS = 'alias';
const passAsAlias = () =>
  reconcile(
    homeOf(world),
    runWorkflows(ALIAS, () => world.temporal()),
  );

async function admitOnly(config = {}) {
  const repo = await world.repo({ config: { agent: script('echo done > work.txt'), ...config } });
  const { source } = await readSource({ repo: repo.dir, env: world.env });
  const draft = {
    ...source,
    mode: 'task',
    builtOn: [],
    task: parseTask({ id: 'T-1', prompt: 'Do it.' }),
    server: ALIAS,
    preflight: true,
  };
  return (await admit(homeOf(world), draft, world.env)).run;
}

test('two passes at once end a terminated run once, with its work saved, and leave a live run alone', async () => {
  const told = world.path('told');
  const [live, { repo, run, pid }] = await Promise.all([
    runAtGate(world),
    runAtGate(world, { on_outcome: `echo x >> ${told}` }),
  ]);
  await (await workflowOf(world, run)).terminate();
  expect(isAlive(pid)).toBe(true);

  const passes = await Promise.all([world.json(['reconcile']), world.json(['reconcile'])]);

  const ended = await run.status();
  expect(ended).toMatchObject({ outcome: { status: 'stopped', reason: 'terminated' }, custody: 'released' });
  expect(isAlive(pid)).toBe(false);
  expect(await repo.git('show', `${ended.branch}:work.txt`)).toBe('kept');
  expect(readFileSync(told, 'utf8')).toBe('x\n');
  expect(await eventsOf(world, run, 'run.ended')).toHaveLength(1);
  expect(passes.flatMap((pass) => repairsOf(pass, run))).toContain('ended');
  expect(passes.flatMap((pass) => [...pass.unproven, ...repairsOf(pass, live.run)])).toEqual([]);
  live.gate.open();
  expect((await live.run.result()).outcome.status).toBe('shipped');
});

test("the host's one Schedule is bounded, and its pass ends a run that Temporal has lost", async () => {
  const [temporal, schedule] = [await world.temporal(), await scheduleOf(world)];
  expect(await schedule.describe()).toMatchObject({
    scheduleId: expect.stringMatching(/^gaffer-reconcile/),
    policies: { overlap: 'SKIP', catchupWindow: 60_000 },
    action: { workflowType: 'reconcile', workflowExecutionTimeout: 300_000 },
  });
  const { run, pid } = await runAtGate(world);
  const workflow = await workflowOf(world, run);
  const workflowExecution = { workflowId: workflow.workflowId };
  await temporal.workflowService.deleteWorkflowExecution({ namespace: 'default', workflowExecution });
  await eventually(() =>
    workflow.describe().then(
      () => false,
      ({ name }) => name === 'WorkflowNotFoundError',
    ),
  );

  await schedule.trigger();

  await eventually(async () => (await run.status()).custody === 'released');
  expect((await run.status()).outcome).toMatchObject({
    reason: 'terminated',
    message: expect.stringMatching(/no longer has/),
  });
  expect(isAlive(pid)).toBe(false);
});

test("an admitted run with no workflow gets one, unless it is another server's", async () => {
  const run = await admitOnly();

  expect(await world.client.reconcile()).toMatchObject({ done: [], unproven: [] });
  await expect((await workflowOf(world, run)).describe()).rejects.toThrow(/not found/);

  expect(repairsOf(await passAsAlias(), run)).toEqual(['started']);
  expect((await (await workflowOf(world, run)).result()).outcome.status).toBe('shipped');
});

test('an announcement that a crash cut off is made, once', async () => {
  const told = world.path('told');
  const run = await admitOnly({ on_outcome: `cat >> ${told}` });
  const ending = { status: 'stopped', reason: 'forced', message: 'Stopped by force.' };
  await run.keepFirst('ending', ending);
  await run.keepFirst('outcome', { ...ending, at: new Date().toISOString() });

  expect(repairsOf(await passAsAlias(), run)).toEqual(['released']);
  expect(repairsOf(await passAsAlias(), run)).toEqual([]);
  expect(JSON.parse(readFileSync(told, 'utf8'))).toMatchObject({ id: run.id, outcome: ending });
});

test('custody that was retained for a process that could not be proved gone is released by the next pass', async () => {
  const { folder, open, orphanCoder, repo, hook } = await admitted(world);
  const { pid } = await orphanCoder();
  const cannotTell = () => {
    throw new Error('The process table does not answer.');
  };
  await endRun(open(), STOP_REQUESTED, { table: { ...systemTable(), entry: cannotTell, entries: cannotTell } });
  const { outcome, custody } = folder.view();
  expect([custody, isAlive(pid)]).toEqual(['retained', true]);

  const pass = await reconcile(
    homeOf(world),
    runWorkflows(folder.spec.server, () => world.temporal()),
  );

  expect([repairsOf(pass, folder), isAlive(pid)]).toEqual([['released'], false]);
  expect(folder.view()).toMatchObject({ outcome, custody: 'released', workspace: null });
  expect(await repo.filesAt(folder.spec.branch)).toContain('work');
  expect(hook.outcomes()).toEqual([outcome]);
});

test('a cut-short admission and a dead slot are cleared, an admission under way and an unreadable run are not', async () => {
  const home = homeOf(world);
  const [cutShort, underWay, newer] = [newId(), newId(), newId()].map((id) => folderOf(world, { id }));
  const dist = (path) => JSON.stringify(new URL(`../../dist/store/${path}.js`, import.meta.url));
  const begin = `import { markUnreleased } from ${dist('runs')}; import { Home } from ${dist('home')};
    await markUnreleased({ id: '${cutShort.id}', home: new Home(process.env) });`;
  await world.exec('node', ['--input-type=module', '-e', begin], { reject: true });
  await Promise.all([markUnreleased(underWay), markUnreleased(newer), newer.keepFirst('spec', { format: 99 })]);
  await Promise.all([cutShort.keepFirst('env', { KEY: 'secret' }), underWay.keepFirst('env', {})]);
  mkdirSync(home.path('slots', 'coders'), { recursive: true });
  symlinkSync('gone', home.path('slots', 'coders', '1'));

  const { exitCode, stdout } = await world.gaffer(['reconcile']);

  expect([cutShort, underWay, newer].map(({ dir }) => existsSync(dir))).toEqual([false, true, true]);
  expect(readdirSync(home.path('slots', 'coders'))).toEqual([]);
  expect(stdout).toMatch(new RegExp(`! ${newer.id} .*format 99`));
  expect(stdout).toContain('Checked 3 unfinished runs: 2 repairs, 1 unproven.');
  expect(exitCode).toBe(1);
  for (const { dir, id } of [underWay, newer])
    for (const path of [dir, home.path('unreleased', id)]) rmSync(path, { recursive: true });
});

test('the workflow of an ended run is terminated if it cannot be run, but not because its workers died', async () => {
  const [temporal, run] = [await world.temporal(), await admitOnly()];
  const options = { workflowId: run.spec.workflowId, taskQueue: 'failing', workflowTaskTimeout: '1s' };
  const workflow = await temporal.workflow.start('runTask', options);
  const take = () =>
    temporal.withDeadline(Date.now() + 60_000, () =>
      temporal.workflowService.pollWorkflowTaskQueue({ namespace: 'default', taskQueue: { name: 'failing' } }),
    );
  // Each task is taken and never answered, as by a worker that is killed.
  await eventually(async () => (await take()).attempt >= 3);
  expect((await passAsAlias()).unproven).toEqual([]);

  // A new event makes the next task a first attempt, whose failure Temporal records.
  await eventually(async () => {
    await workflow.signal('again');
    const { taskToken } = await take();
    await temporal.workflowService.respondWorkflowTaskFailed({ namespace: 'default', taskToken }).catch(() => {});
    return (await workflow.fetchHistory()).events.some((event) => event.workflowTaskFailedEventAttributes);
  });
  await eventually(async () => (await take()).attempt >= 3);

  expect((await passAsAlias()).unproven).toEqual([{ run: run.id, message: expect.stringMatching(/keeps failing/) }]);
  expect(run.view().outcome).toBeNull();
  await (await world.client.get(run.id)).stop({ force: true });
  await eventually(async () => repairsOf(await passAsAlias(), run).includes('closed'));
  expect((await workflow.describe()).status.name).toBe('TERMINATED');
});

test('a board whose workflow was terminated is ended, and its run goes on', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`touch work.txt; ${gate.wait}`) } });
  const board = await world.client.board({ repo: repo.dir, tasks: [{ id: 'a', prompt: 'Do it.' }] });
  await gate.reached();
  await (await world.temporal()).workflow.getHandle((await board.status()).workflowId).terminate();

  expect(repairsOf(await world.client.reconcile(), board)).toEqual(['ended']);
  gate.open();
  expect((await (await world.client.get('a')).result()).outcome.status).toBe('shipped');
});

test('a raw start makes a pass, and says what is wrong with bad input', async () => {
  const { workflow } = await world.temporal();
  const raw = (...args) => workflow.execute('reconcile', { workflowId: newId(), taskQueue: 'gaffer', args });

  expect(await raw({ queue: await homeOf(world).queue() })).toMatchObject({ unproven: [] });
  expect(await raw()).toMatchObject({ unproven: [] });
  for (const input of ['now', [], { queue: 7 }, { queue: 'payments' }, { host: 'a' }]) {
    await expect(raw(input)).rejects.toMatchObject({ cause: { message: expect.stringMatching(/takes no input, or/) } });
  }
});

test('while Temporal is down nothing is taken for dead, and a run that was stopped meanwhile has its workflow woken', async () => {
  const [live, { run, gate }] = await Promise.all([runAtGate(world), runAtGate(world, { deliver: 'merge' })]);
  // A merge queue that no worker serves grants no turn, so the run's workflow sleeps.
  const { mergeQueue } = await ticketFor(folderOf(world, run));
  await (await world.temporal()).workflow.start('mergeQueue', { workflowId: mergeQueue, taskQueue: 'unserved' });
  gate.open();
  await eventually(async () => {
    const workflow = await workflowOf(world, run);
    if ((await workflow.query('status')).waiting?.reason !== 'merge_queue') return false;
    const { raw } = await workflow.describe();
    return !raw.pendingWorkflowTask && raw.pendingActivities.length === 0;
  });
  await world.client.down();
  await run.stop({ force: true });
  // As if the command had been killed before it could leave word for the worker.
  rmSync(join(world.home, 'starts'), { recursive: true, force: true });

  const broken = join(world.dir, 'bin', 'broken-temporal');
  writeFileSync(broken, '#!/bin/sh\necho "Error: out of order"; exit 1\n', { mode: 0o755 });
  const blind = await world.json(['reconcile'], { env: { GAFFER_TEMPORAL_CLI: broken } });
  expect(blind.done).toEqual([]);
  expect(blind.unproven).toContainEqual({ run: live.run.id, message: expect.stringMatching(/out of order/) });
  expect(isAlive(live.pid)).toBe(true);

  await eventually(async () => repairsOf(await world.client.reconcile(), run).includes('woken'));
  expect((await (await workflowOf(world, run)).result()).outcome.reason).toBe('forced');
  expect((await (await scheduleOf(world)).describe()).state.paused).toBe(true);
  live.gate.open();
  expect((await live.run.result()).outcome.status).toBe('shipped');
});
