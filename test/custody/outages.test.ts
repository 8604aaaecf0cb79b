import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { runAtGate, workflowOf } from '../upkeep/scene.js';
import { eventsOf, eventually, isAlive, kill, script, useWorld } from '../world/index.js';
import { ALL_GONE, escapes, listener } from './scene.js';

const world = useWorld();

const ABANDONED = 'No worker is running it.';

const killService = () => world.killWorker().then(() => world.killTemporal());

test('a coder and a hook outlive the command, the worker and Temporal, and neither is started again', async () => {
  const [coder, announcing] = [world.gate(), world.gate()];
  const hook = listener(world, announcing.wait);
  const repo = await world.repo({ config: { agent: script(`${coder.wait}; touch work`), on_outcome: hook.command } });
  const command = repo.gaffer('run', 'Do the task.', '--id', 'SURVIVES');
  const pid = await coder.reached();
  await kill(command.pid);
  await killService();
  expect(isAlive(pid)).toBe(true);

  await world.client.up();
  coder.open();
  const hookPid = await announcing.reached();
  await killService();
  announcing.open();

  const run = await repo.json('attach', 'SURVIVES');
  expect(run).toMatchObject({ outcome: { status: 'shipped' }, custody: 'released', warnings: [] });
  expect([coder.pids(), announcing.pids(), hook.outcomes()]).toEqual([[pid], [hookPid], [run.outcome]]);
  expect(await eventsOf(world, run, 'run.ended')).toHaveLength(1);
});

test('a result that was lost with Temporal is collected on its return, and a live activity is left alone', async () => {
  const [finishing, going] = await Promise.all([runAtGate(world), runAtGate(world)]);
  const log = () => readFileSync(join(world.home, 'service', 'worker.log'), 'utf8');
  const before = log().length;
  await world.killTemporal();
  finishing.gate.open();
  await eventually(() => log().includes('Network error while completing activity', before));

  const retriesOf = async ({ run }) => {
    expect((await run.result()).outcome.status).toBe('shipped');
    const { events } = await (await workflowOf(world, run)).fetchHistory();
    return events.flatMap((event) => event.activityTaskStartedEventAttributes?.lastFailure?.message ?? []);
  };
  expect(await retriesOf(finishing)).toEqual([ABANDONED]);
  going.gate.open();
  expect(await retriesOf(going)).not.toContain(ABANDONED);
  expect([finishing.gate.pids(), going.gate.pids()]).toEqual([[finishing.pid], [going.pid]]);
});

test('with the worker and Temporal dead, the deadline ends a coder, and show, list and stop --force work', async () => {
  const [left, gate, hook] = [escapes(world), world.gate(), listener(world)];
  const [expiring, forced] = await Promise.all([
    world.repo({ config: { agent: script(`touch work\n${left.script}\nsleep 600`), grace: 0.2, timeout: 15 } }),
    world.repo({ config: { agent: script(`touch work; ${gate.wait}`), on_outcome: hook.command } }),
  ]);
  const toStop = await forced.start();
  const pid = await gate.reached();
  const toExpire = await expiring.start();
  await left.started();
  await killService();

  expect(await world.json(['show', toStop.id])).toMatchObject({ phase: 'coding', outcome: null });
  expect((await world.json(['list'])).map(({ id }) => id)).toEqual(expect.arrayContaining([toStop.id, toExpire.id]));
  const stop = await world.gaffer(['stop', toStop.id, '--force', '--json']);
  const stopped = JSON.parse(stop.stdout);
  expect(stopped).toMatchObject({ outcome: { status: 'stopped', reason: 'forced' }, custody: 'released' });
  expect([stop.exitCode, isAlive(pid)]).toEqual([0, false]);
  expect(await forced.filesAt(stopped.branch)).toContain('work');

  await eventually(() => !left.alive().includes(true));
  expect(left.alive()).toEqual(ALL_GONE);
  expect(await world.client.status()).toMatchObject({ temporal: { pid: null }, worker: { pid: null } });

  const expired = await toExpire.result();
  expect(expired.outcome).toMatchObject({ status: 'timed_out', reason: 'deadline' });
  expect(await expiring.filesAt(expired.branch)).toContain('work');
  const workflow = (await world.temporal()).workflow.getHandle(stopped.workflowId);
  expect((await workflow.result()).outcome).toEqual(stopped.outcome);
  expect(hook.outcomes()).toEqual([stopped.outcome]);
});

test('stop --force works with the worker and Temporal frozen', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`touch work; ${gate.wait}`) } });
  const run = await repo.start();
  await gate.reached();
  const { worker, temporal } = await world.client.status();
  for (const { pid } of [worker, temporal]) process.kill(pid, 'SIGSTOP');
  try {
    expect(await repo.json('stop', run.id, '--force')).toMatchObject({ custody: 'released' });
  } finally {
    for (const { pid } of [worker, temporal]) process.kill(pid, 'SIGCONT');
  }
});
