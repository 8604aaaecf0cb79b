import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { answers, check, script, useWorld } from '../world/index.js';
import { homeOf, pauseSchedule, runAtGate } from './scene.js';

const world = useWorld();
beforeAll(() => pauseSchedule(world));

const stored = async () => (await world.client.list({ limit: Infinity })).map(({ id }) => id).sort();
const idsOf = (...runs) => runs.map(({ id }) => id).sort();

test('gc removes old ended runs and merged branches, and never a live run, work that waits, nor the only ref to work', async () => {
  const agent = script(
    'echo $GAFFER_RUN_ID > $GAFFER_TASK_ID; [ $GAFFER_TASK_ID != asking ] || echo Why? > "$GAFFER_QUESTION_FILE"',
  );
  const repo = await world.repo({ config: { agent, checks: [check('true')] } });
  const [live, merged, unmerged, extended, inUse, asking] = await Promise.all([
    runAtGate(world),
    ...['merged', 'unmerged', 'extended', 'in-use', 'asking'].map((id) => repo.run({ task: { id } })),
  ]);
  await repo.git('merge', '--no-edit', merged.branch, extended.branch, inUse.branch);
  await repo.git('worktree', 'add', world.path('in-use'), inUse.branch);
  await repo.git('switch', extended.branch);
  await repo.commit({ 'by-hand.txt': 'Only here.\n' });
  await repo.git('switch', 'main');
  const staleEntry = join(repo.dir, '.git', 'worktrees', `coder-${merged.id}`);
  const halfRemoved = homeOf(world).path('runs', 'half');
  for (const dir of [staleEntry, halfRemoved]) mkdirSync(dir);
  const before = await stored();

  const dry = await world.json(['gc', '--older-than', '0', '--dry-run']);
  expect((await world.client.gc({ olderThan: '1h' })).removed).toEqual({
    runs: [],
    branches: [],
    boards: [],
    baselines: 0,
    caches: 0,
    records: 0,
  });
  expect(await stored()).toEqual(before);
  const real = await world.client.gc({ olderThan: 0 });

  expect(dry).toEqual({ ...real, dryRun: true });
  expect(real.removed.runs.sort()).toEqual(idsOf(merged, extended, inUse));
  expect(real.kept.find(({ run }) => run === asking.id).reason).toContain(`gaffer retry ${asking.id}`);
  expect(await stored()).toEqual(idsOf(live.run, asking, unmerged));
  expect((await repo.git('branch', '--list', '--format=%(refname:short)', 'gaffer/*')).split('\n')).toEqual(
    [asking, extended, inUse, unmerged].map(({ branch }) => branch),
  );
  expect([merged.dir, staleEntry, halfRemoved].filter((path) => existsSync(path))).toEqual([]);
  expect(readdirSync(homeOf(world).path('baselines'))).toEqual([]);

  // The task's lock still admits one run at a time, though it was removed.
  const again = await Promise.all([1, 2].map(() => repo.start({ task: { id: 'merged', prompt: 'Again.' } })));
  expect(again[0].id).toBe(again[1].id);
  live.gate.open();
  for (const run of [again[0], live.run]) expect((await run.result()).outcome.status).toBe('shipped');

  for (const { id } of [asking, unmerged, again[0]]) await world.client.settle(id, { action: 'discard' });
  rmSync(live.repo.dir, { recursive: true });
  expect((await world.gaffer(['gc', '--older-than', '0'])).stdout).toBe(
    'Removed 4 runs, 3 branches, 2 remembered baselines and 4 task records.',
  );
});

test("a board's runs stay while it is going, and go with it once its work has landed", async () => {
  const gate = world.gate();
  const repo = await world.repo({
    config: { agent: script(`touch $GAFFER_TASK_ID; [ $GAFFER_TASK_ID = a ] || { ${gate.wait}; }`) },
  });
  const tasks = [
    { id: 'a', prompt: 'First.' },
    { id: 'b', prompt: 'Second.', needs: ['a'] },
  ];
  const board = await world.client.board({ repo: repo.dir, tasks });
  await gate.reached();

  const during = await world.client.gc({ olderThan: 0 });
  expect(during.removed).toMatchObject({ runs: [], boards: [] });
  expect(during.kept).toEqual([{ run: (await world.client.get('a')).id, reason: expect.stringContaining(board.id) }]);
  gate.open();
  await board.result();
  await world.client.merge({ board: board.id });
  expect((await world.client.gc({ olderThan: 0 })).removed).toMatchObject({ runs: { length: 3 }, boards: [board.id] });
  expect(readdirSync(homeOf(world).path('boards'))).toEqual([]);
});

test('a dry run counts the records that go with the branches of discarded work', async () => {
  const repo = await world.repo({ config: { agent: script('touch work') } });
  const board = await world.client.board({ repo: repo.dir, tasks: [{ id: 'given-up', prompt: 'First.' }] });
  await board.result();
  await board.discard();
  const dry = await world.client.gc({ olderThan: 0, dryRun: true });
  expect(dry.removed).toMatchObject({ branches: { length: 1 }, records: 2 });
  expect(await world.client.gc({ olderThan: 0 })).toEqual({ ...dry, dryRun: false });
});

test('a plan waits in the inbox, and is kept, only while its folder is there', async () => {
  const planner = script(answers({ tasks: [{ id: 'WEEK-1', title: 'Parse weeks', prompt: 'As in ISO 8601.' }] }));
  const repo = await world.repo({ config: { planner } });
  const { id, plan } = await (await world.client.plan({ repo: repo.dir, goal: 'Support ISO weeks.' })).result();
  const standing = async () => ({
    waits: (await world.client.inbox()).some(({ runId }) => runId === id),
    goes: (await world.client.gc({ olderThan: 0 })).removed.runs.includes(id),
  });
  expect(await standing()).toEqual({ waits: true, goes: false });
  rmSync(plan.dir, { recursive: true });
  expect(await standing()).toEqual({ waits: false, goes: true });
});

test('a bad age is refused', async () => {
  const { exitCode, stderr } = await world.gaffer(['gc', '--older-than', 'soon']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--older-than: "soon" is not a duration')]);
});
