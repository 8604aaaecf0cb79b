import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { Fleet } from './fleet.js';
import { historyText, holdFetches, inboxWhen, publish, rawStart, statusWhen } from './scene.js';

const SECRET = 'hunter2-0f3a9c7e51b8';
let fleet;
// Registered before the world's own, so that the workers are gone when it looks for leftovers.
afterAll(() => fleet?.close());
const world = useWorld();

let repo, origin, alpha, beta, laptop;
/** The file that a task's coder runs. */
const coderOf = (task) => `${world.dir}/coder-${task}`;
const coding = (task, lines) => writeFileSync(coderOf(task), lines);

beforeAll(async () => {
  repo = await world.repo({
    config: { agent: script(`. "${coderOf('$GAFFER_TASK_ID')}"`), checks: [check('test -e README.md')] },
  });
  origin = await publish(world, repo);
  fleet = await Fleet.open(world);
  [alpha, beta, laptop] = ['alpha', 'beta', 'laptop'].map((name) => fleet.host(name));
  // The two spellings of the URL are one repository.
  await Promise.all([
    alpha.work('--repo', origin.url, '--coders', '1'),
    beta.work('--repo', `${origin.url}/`, '--coders', '1'),
  ]);
}, 400_000);

test('a machine with none of the files starts, lists, shows, steers, follows and stops runs', async () => {
  const gate = world.gate();
  const odd = "it's \\ odd' OR 1=1";
  coding('steered', `${gate.wait}; cp "$GAFFER_INBOX" inbox; echo "[$DEPLOY_KEY]" > key`);
  coding(odd, `touch begun; ${world.gate().wait}`);
  const start = (id) =>
    laptop.json(['run', 'Do it.', '--id', id, '--repo', origin.url, '--detach'], { DEPLOY_KEY: SECRET });
  const steered = await start('steered');
  await gate.reached();
  const stopped = await start(odd);
  expect([steered.host, stopped.host].sort()).toEqual(['alpha', 'beta']);

  await eventually(async () => (await laptop.json(['list', '--status', 'active'])).length === 2);
  expect((await laptop.json(['list'])).map(({ id }) => id)).toEqual([stopped.id, steered.id]);
  expect(await laptop.json(['show', 'steered'])).toMatchObject({ id: steered.id, phase: 'coding' });
  expect(await laptop.gaffer(['logs', steered.id.slice(0, -1)])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`on the host ${steered.host}`),
  });
  expect((await laptop.json(['stop', odd])).outcome).toMatchObject({ status: 'stopped', reason: 'requested' });

  const attached = laptop.gaffer(['attach', steered.id]);
  expect((await laptop.gaffer(['steer', steered.id, 'Be brief.'])).exitCode).toBe(0);
  gate.open();
  expect(await attached).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('shipped') });
  expect((await attached).stdout).not.toContain('gaffer diff');
  expect(await laptop.gaffer(['steer', steered.id, 'More.'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('"ended"'),
  });

  const { branch, workflowId, repo: url } = await laptop.json(['show', steered.id]);
  expect(JSON.parse(await origin.git('show', `${branch}:inbox`))).toEqual({ text: 'Be brief.' });
  expect(await origin.git('show', `${branch}:key`)).toBe('[]');
  expect(await historyText(fleet.client.workflow.getHandle(workflowId))).not.toContain(SECRET);
  expect((await laptop.json(['status'])).worker.pid).toBeNull();

  // They are in the inbox of the machine that started them, and not in that of a host that had no part in them.
  expect(await inboxWhen(laptop, (items) => items.length === 2)).toMatchObject([
    { kind: 'failed', runId: stopped.id, host: stopped.host, next: `gaffer retry ${stopped.id}` },
    { kind: 'ready', runId: steered.id, host: steered.host, next: `git pull ${url} ${branch}` },
  ]);
  expect((await laptop.gaffer(['inbox'])).stdout).toContain(`as it ended on ${steered.host}`);
  expect((await { alpha, beta }[steered.host].json(['inbox'])).map(({ runId }) => runId)).toEqual([steered.id]);
});

test('a start goes to an idle host, and in a full fleet to the least busy, with one activity either way', async () => {
  const gate = world.gate();
  const [starts, hosts] = [[], []];
  for (const id of ['full-1', 'full-2', 'full-3', 'full-4']) {
    coding(id, gate.wait);
    const start = await rawStart(fleet, { repo: origin.url, task: { id, prompt: 'Do it.' } });
    starts.push(start);
    hosts.push((await statusWhen(start, (run) => run.id !== start.workflowId)).host);
  }
  await Promise.all(starts.map((start) => start.signal('stop').then(() => start.result())));

  expect([hosts.slice(0, 2).sort(), hosts.slice(2).sort()]).toEqual(Array(2).fill(['alpha', 'beta']));
  const { events } = await starts.at(-1).fetchHistory();
  const activities = events.map((event) => event.activityTaskScheduledEventAttributes?.activityType.name);
  expect(activities.filter((name) => name === 'offer')).toHaveLength(1);
});

test('each admission fetches, and reads gaffer.toml from its base', async () => {
  await repo.git('switch', '--create', 'next');
  const commit = await repo.commit({
    'gaffer.toml': 'checks = []\n[agent]\nkind = "command"\ncommand = "touch from-next"\n',
  });
  await repo.git('push', '--quiet', 'origin', 'next');
  const from = (base) => ['run', 'Do it.', '--id', base, '--repo', origin.url, '--base', base];
  const [run, unknown] = await Promise.all([laptop.json(from('next')), laptop.gaffer(from('nope'))]);

  expect(run).toMatchObject({ base: { ref: 'next', commit }, outcome: { status: 'shipped', reason: 'unchecked' } });
  expect(await origin.git('ls-tree', '--name-only', run.branch)).toContain('from-next');
  expect(unknown).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no branch, tag or commit named "nope"'),
  });
});

test('starts of one task at the same instant make one run, whichever hosts take them', async () => {
  const gate = world.gate();
  coding('once', `${gate.wait}; touch new`);
  const input = { repo: origin.url, task: { id: 'once', prompt: 'Do it.' } };
  const starts = await Promise.all([1, 2, 3, 4].map(() => rawStart(fleet, input)));
  await gate.reached();
  // Its host is full now, so this one is taken by the other.
  starts.push(await rawStart(fleet, input));
  await Promise.all(starts.map((start) => statusWhen(start, ({ id }) => id !== start.workflowId)));
  gate.open();

  const runs = await Promise.all(starts.map((start) => start.result()));
  expect(new Set(runs.map(({ id, outcome }) => `${id} ${outcome.status}`))).toEqual(new Set([`${runs[0].id} shipped`]));
  expect(gate.pids()).toHaveLength(1);

  // A retry is admitted by its host without Temporal, and is the task's one live run all the same.
  const again = world.gate();
  coding('once', again.wait);
  const retried = await { alpha, beta }[runs[0].host].json(['retry', runs[0].id, '--detach']);
  const late = await rawStart(fleet, input);
  expect((await statusWhen(late, ({ id }) => id !== late.workflowId)).id).toBe(retried.id);
  await late.signal('stop');
  expect((await late.result()).outcome.status).toBe('stopped');
});

test("two hosts share a board; a killed one's run and admission wait for it, go on, and are not duplicated", async () => {
  const gates = { alpha: world.gate(), beta: world.gate() };
  const ids = ['a', 'b', 'c'];
  const started = world.path('started');
  const lines = `echo $GAFFER_TASK_ID >> ${started}; touch $GAFFER_TASK_ID
    if [ $GAFFER_HOST = alpha ]; then ${gates.alpha.wait}; else ${gates.beta.wait}; fi`;
  for (const id of ids) coding(id, lines);
  const file = `${world.path('board')}.yaml`;
  const tasks = ids.map((id) => ({ id, prompt: `Do ${id}.`, needs: id === 'c' ? ['a', 'b'] : [] }));
  writeFileSync(file, JSON.stringify({ tasks }));

  const board = alpha.json(['board', file, '--repo', origin.url]);
  const [, coder] = await Promise.all([gates.alpha.reached(), gates.beta.reached()]);
  const [run] = (await beta.json(['list', '--status', 'active'])).filter(({ host }) => host === 'beta');

  // Beta is also in the middle of admitting a start, which alpha could take too from now on.
  const other = await world.repo({ config: { agent: script(`echo $GAFFER_TASK_ID >> ${started}; touch new`) } });
  const { url } = await publish(world, other);
  const fetching = world.gate();
  const release = await holdFetches(other, fetching);
  await beta.gaffer(['up', '--repo', url]);
  const admitting = await rawStart(fleet, { repo: url, task: { id: 'd', prompt: 'Do d.' } });
  await fetching.reached();
  await alpha.gaffer(['up', '--repo', url]);

  await beta.kill();
  await release();
  gates.alpha.open();

  const workflow = fleet.client.workflow.getHandle(run.workflowId);
  // Temporal would come to this by itself, after most of a minute without a heartbeat.
  const [{ activityId }] = (await workflow.describe()).raw.pendingActivities;
  await fleet.client.activity
    .fail({ workflowId: run.workflowId, activityId }, new Error('No heartbeat.'))
    .catch(() => {});
  const { waiting } = await statusWhen(workflow, (status) => status.waiting);
  expect(waiting).toMatchObject({ reason: 'host', message: expect.stringContaining('beta') });
  await beta.work('--repo', origin.url, '--coders', '1');
  expect(isAlive(coder)).toBe(true);
  gates.beta.open();

  const { tasks: results } = await board;
  expect(results.map(({ status }) => status)).toEqual(['shipped', 'shipped', 'shipped']);
  expect(results.map(({ runId }) => runId)).toContain(run.id);
  expect(await admitting.result()).toMatchObject({ host: 'beta', outcome: { status: 'shipped' } });
  expect(readFileSync(started, 'utf8').split('\n').filter(Boolean).sort()).toEqual([...ids, 'd']);
  await inboxWhen(alpha, (items) => items.some(({ runId, kind }) => runId === run.id && kind === 'ready'));
  const { branch } = await laptop.json(['show', 'c']);
  expect((await origin.git('ls-tree', '--name-only', branch)).split('\n')).toEqual(expect.arrayContaining(ids));
}, 400_000);

test('from another machine, a Reset is no end of a run', async () => {
  const gate = world.gate();
  coding('reset', `${gate.wait}; touch new`);
  const start = await rawStart(fleet, { repo: origin.url, task: { id: 'reset', prompt: 'Do it.' } });
  await gate.reached();
  const { id } = await statusWhen(start, ({ phase }) => phase === 'coding');
  await eventually(async () => (await laptop.gaffer(['show', id])).exitCode === 0);
  const attached = laptop.gaffer(['attach', id]);
  await once(attached.stdout, 'data');
  await reset(fleet.client, (await resetPoints(fleet.client, start.workflowId)).at(-1));

  expect((await laptop.gaffer(['steer', id, 'Be brief.'])).exitCode).toBe(0);
  gate.open();
  expect(await attached).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('shipped') });
  const listed = (await laptop.json(['list'])).filter(({ task }) => task.id === 'reset');
  expect(listed).toMatchObject([{ id, outcome: { status: 'shipped' } }]);
});

test('a worker that is asked to shut down leaves its coder running, and closes its repositories', async () => {
  const gate = world.gate();
  coding('last', `${gate.wait}; touch new`);
  const start = await rawStart(fleet, { repo: origin.url, task: { id: 'last', prompt: 'Do it.' } });
  const coder = await gate.reached();
  const host = { alpha, beta }[(await start.query('status')).host];

  expect((await host.shutDown()).exitCode).toBe(0);
  expect(isAlive(coder)).toBe(true);
  expect((await host.json(['status'])).repos).not.toContain(origin.url);
  gate.open();
  await host.work();
  expect((await start.result()).outcome.status).toBe('shipped');
  expect(gate.pids()).toHaveLength(1);
});
