import { describe, expect, test } from '@jest/globals';
import { journal } from '../board/scene.js';
import { publish, rawStart, statusWhen } from '../fleet/scene.js';
import { answers, check, eventsOf, eventually, isAlive, reviewer, script, useWorld } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { hasAskedFor, opened, pageOf, pageWhen, runsOf } from './scene.js';

const world = useWorld();
const task = { id: 'T', prompt: 'Do the task.' };

const STARTS = {
  'a local start': async (repo) => (await (await repo.start({ task })).status()).workflowId,
  'a start through Temporal': async (repo) => (await rawStart(world, { repo: repo.dir, task })).workflowId,
};

describe.each(Object.keys(STARTS))('%s', (start) => {
  test('repeats nothing after a Reset at any event, live or ended, and its page says that it was reset', async () => {
    const [gate, programs] = [world.gate(), journal(world)];
    const noted = (name) => programs.note(`$GAFFER_ROUND.${name}`);
    const repo = await opened(world, {
      deliver: 'merge',
      agent: script(`${noted('coder')}; [ $GAFFER_ROUND = 1 ] || { ${gate.wait}; }; cat $GAFFER_INBOX > inbox; true`),
      checks: [check(`${noted('check')}; [ $GAFFER_ROUND != 1 ]`)],
      reviewers: [reviewer('first', `${noted('reviewer')}; ${answers({ findings: [] })}`)],
      on_outcome: programs.note('hook'),
    });
    const workflowId = await STARTS[start](repo);
    const coder = await gate.reached();
    const temporal = await world.temporal();
    const current = temporal.workflow.getHandle(workflowId);
    await current.executeUpdate('steer', { args: [{ text: 'By update.' }] });
    await current.signal('steer', { text: 'By signal.' });
    await current.executeUpdate('steer', { args: [{ text: 'By update.' }] });
    expect(await pageOf(current)).not.toContain('was reset');

    for (const point of await resetPoints(temporal, workflowId)) {
      const workflow = await reset(temporal, point);
      await hasAskedFor(workflow, 'Round 2: code');
      expect(await pageOf(workflow)).toContain('was reset');
    }
    expect(isAlive(coder)).toBe(true);
    gate.open();
    const { id, outcome } = await current.result();
    const evidence = async () => ({
      programs: programs.lines(),
      main: await repo.git('rev-parse', 'main'),
      runs: (await runsOf(world, repo.dir)).map((run) => run.id),
      events: await eventsOf(world, { id }),
    });
    const before = await evidence();
    expect(outcome.status).toBe('shipped');
    expect(before.programs).toEqual(['0.check', '1.coder', '1.check', '2.coder', '2.check', '2.reviewer', 'hook']);
    const steers = (await repo.git('show', 'main:inbox')).split('\n').map((line) => JSON.parse(line).text);
    expect(steers.sort()).toEqual(['By signal.', 'By update.', 'By update.']);

    for (const point of await resetPoints(temporal, workflowId)) {
      const workflow = await reset(temporal, point);
      expect(await workflow.result()).toMatchObject({ id, outcome });
      expect(await pageOf(workflow)).toContain('was reset');
    }
    expect(await evidence()).toEqual({ ...before, runs: [id] });
  }, 300_000);
});

test('a start that joined a run, or was stopped, ends as before after a Reset at any event', async () => {
  const gate = world.gate();
  const repo = await opened(world, { agent: script(gate.wait) });
  const first = await rawStart(world, { repo: repo.dir, task });
  await gate.reached();
  const second = await rawStart(world, { repo: repo.dir, task });
  const { id } = await statusWhen(second, ({ workflowId }) => workflowId === first.workflowId);
  await first.signal('stop');
  const { outcome } = await second.result();
  await first.result();

  const temporal = await world.temporal();
  for (const { workflowId } of [first, second]) {
    for (const point of await resetPoints(temporal, workflowId)) {
      expect(await (await reset(temporal, point)).result()).toMatchObject({ id, outcome });
    }
  }
  expect(await runsOf(world, repo.dir)).toHaveLength(1);
});

test('a Reset of a placement, or of a merge queue, neither repeats nor holds up a run', async () => {
  const gate = world.gate();
  const agent = script('touch $GAFFER_TASK_ID');
  const checks = [check(`test ! -e a || test ! -e b || { ${gate.wait}; }`)];
  const coding = world.gate();
  const config = { agent: script(`${coding.wait}; ${agent.command}`), checks, deliver: 'merge' };
  const { url, git } = await publish(world, await world.repo({ config }));
  await world.client.up({ repos: [url] });
  const starts = await Promise.all(['a', 'b'].map((id) => rawStart(world, { repo: url, task: { ...task, id } })));
  await coding.reached(2);
  coding.open();
  // One has landed, and the other holds the turn while their combination is checked.
  await gate.reached();

  const temporal = await world.temporal();
  const query = 'WorkflowType IN ("mergeQueue", "placement") AND ExecutionStatus="Running"';
  // A workflow is listed some time after its start.
  const listed = await eventually(async () => {
    const found = [];
    for await (const workflow of temporal.workflow.list({ query })) found.push(workflow);
    return new Set(found.map(({ type }) => type)).size === 2 && found;
  });
  for (const { workflowId } of listed) {
    for (const point of await resetPoints(temporal, workflowId))
      await pageWhen(await reset(temporal, point), 'was reset');
  }
  gate.open();
  for (const start of starts) expect((await start.result()).outcome.status).toBe('shipped');
  expect(await git('ls-tree', '--name-only', 'main', 'a', 'b')).toBe('a\nb');
  expect([coding.pids().length, gate.pids().length]).toEqual([2, 1]);
});

test('a Reset brings back neither a run whose files were collected, nor a steer that was refused', async () => {
  const [checking, coding] = [world.gate(), world.gate()];
  const repo = await opened(world, {
    agent: script(`[ $GAFFER_ROUND = 1 ] || { ${coding.wait}; }; echo "[$(cat $GAFFER_INBOX)]" > inbox`),
    checks: [check(`[ $GAFFER_ROUND != 1 ] || { ${checking.wait}; false; }`)],
  });
  const { workflowId } = await rawStart(world, { repo: repo.dir, task });
  const temporal = await world.temporal();
  const current = temporal.workflow.getHandle(workflowId);
  await checking.reached();
  const points = await resetPoints(temporal, workflowId);
  await expect(current.executeUpdate('steer', { args: [{ text: 'Too late.' }] })).rejects.toThrow();
  checking.open();
  await coding.reached();
  const workflow = await reset(temporal, points.at(-1));
  await hasAskedFor(workflow, 'Round 2: code');
  coding.open();
  expect(await repo.git('show', `${(await workflow.result()).branch}:inbox`)).toBe('[]');

  await repo.json('settle', task.id, '--discard');
  await world.client.gc({ olderThan: 0.001 });
  expect((await (await reset(temporal, points[0])).result()).outcome.message).toContain('gaffer gc');
  expect(await runsOf(world, repo.dir)).toEqual([]);
});
