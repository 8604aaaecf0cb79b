import { expect, test } from '@jest/globals';
import { journal, LEAVE_FILE, only, tasksOf } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

const branches = async (repo) =>
  (await repo.git('branch', '--list', '--format=%(refname:short)', 'gaffer/*')).split('\n');
const inboxOf = async (repo) =>
  (await world.client.inbox()).filter((item) => item.repo === repo.dir).map(({ kind, taskId }) => `${kind} ${taskId}`);

test('a merge checks a board as one batch, halves it on red, and leaves what conflicts or fails for a retry', async () => {
  const [coded, checked] = [journal(world), journal(world)];
  const mending = 'grep -q "conflict\\|failed" "$GAFFER_PROMPT_FILE"';
  const coder = [
    coded.note(),
    LEAVE_FILE,
    only('A', 'echo a > shared'),
    only('CLASH', `if ${mending}; then echo both; else echo clash; fi > shared`),
    only('RED', `if ${mending}; then rm poison; else touch poison; fi`),
  ];
  const command = `test ! -e poison -o ! -e A.txt; red=$?; ${checked.note('$(git rev-parse HEAD) $red')}; exit $red`;
  const repo = await world.repo({
    config: { agent: script(coder.join('; ')), checks: [check(command)], proof: 'off' },
  });
  const tasks = tasksOf({ A: [], RED: [], CLASH: [], ON_RED: ['RED'], B: ['A'], C: [] });
  const board = await world.client.board({ repo: repo.dir, tasks });
  await board.result();
  const before = checked.lines().length;

  const { stdout, exitCode } = await repo.gaffer('merge', board.id, '--json');
  const { merged, left } = JSON.parse(stdout);
  expect({ exitCode, merged: merged.sort() }).toEqual({ exitCode: 30, merged: ['A', 'B', 'C'] });
  expect(Object.fromEntries(left.map(({ taskId, message }) => [taskId, message]))).toEqual({
    RED: expect.stringContaining('Check "test" failed'),
    CLASH: 'It conflicts with main in shared.',
    ON_RED: 'It builds on RED, which must land first.',
  });
  expect(checked.lines().length - before).toBeLessThanOrEqual(5);
  expect(checked.lines()).toContain(`${await repo.git('rev-parse', 'main')} 0`);
  expect(await repo.git('reflog', '--format=%H', 'main')).toMatch(/^\w+\n\w+$/);
  expect(await branches(repo)).toHaveLength(3);
  expect((await inboxOf(repo)).sort()).toEqual(['failed CLASH', 'failed RED', 'stale ON_RED']);
  expect(coded.lines()).toHaveLength(6);

  // The second brings ON_RED up to date with the retry of RED.
  await Promise.all(['CLASH', 'RED'].map((task) => repo.json('retry', task)));
  await repo.json('retry', board.id);
  const beforeRest = checked.lines().length;
  expect(await world.client.merge({ board: board.id })).toMatchObject({ left: [] });
  expect(checked.lines().length - beforeRest).toBe(1);
  expect(coded.lines().slice(6).sort()).toEqual(['CLASH', 'RED']);
  expect(await repo.git('status', '--porcelain')).toBe('');
  expect(await repo.git('show', 'main:shared')).toBe('both');
  expect([await branches(repo), await inboxOf(repo)]).toEqual([[''], []]);
});

test('--squash gives one commit for each task, also where a task changes the work of one that was squashed', async () => {
  const coder =
    'echo draft > notes; git add notes; git -c user.name=C -c user.email=c@example.com commit -qm wip; echo $GAFFER_TASK_ID > notes';
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('true')] } });
  await (await world.client.board({ repo: repo.dir, tasks: tasksOf({ A: [], B: ['A'] }) })).result();
  expect((await repo.json('merge', 'B')).left).toMatchObject([{ message: 'It builds on A, which must land first.' }]);
  const { branch, commit } = await repo.json('show', 'A');
  await repo.git(
    'branch',
    '--force',
    branch,
    await repo.git('commit-tree', `${commit}^{tree}`, '-p', commit, '-m', 'Mine'),
  );
  expect((await repo.gaffer('merge', 'A', '--squash')).stderr).toContain('has commits that did not land');
  expect(await repo.json('merge', 'B', 'A', '--squash')).toEqual({ merged: ['B'], left: [] });
  expect(await branches(repo)).toEqual([branch]);

  const board = await world.client.board({
    repo: repo.dir,
    tasks: tasksOf({ C: [], D: ['C'] }),
    deliver: 'merge',
    squash: true,
  });
  await board.result();
  expect(await repo.git('log', '--format=%s', 'main')).toBe('Do D.\nDo C.\nDo B.\nDo A.\nStart');
  expect(await repo.git('show', 'main:notes')).toBe('D');
  expect(await branches(repo)).toHaveLength(3);
});

test('a merge outlives its worker, and lands nothing that was stopped, given up meanwhile, or not seen', async () => {
  const gate = world.gate();
  const together = `if [ -e A.txt -a -e moved ]; then ${gate.wait}; fi`;
  const repo = await world.repo({ config: { agent: script(LEAVE_FILE), checks: [check(together)] } });
  const [a, b] = await Promise.all(['A', 'B'].map((id) => repo.run({ task: { id } })));
  const tip = await repo.commit({ moved: '' });
  const unseen = await world.client.merge({ runs: [{ run: a.id, commit: b.commit }] });
  expect(unseen.left).toMatchObject([{ taskId: 'A', message: expect.stringContaining('has changed since you saw') }]);

  const onRun = (run) => gate.reached().then(() => run.stop());
  expect(await world.client.merge({ runs: [a.id], onRun })).toMatchObject({ merged: [], left: [{ taskId: 'A' }] });
  expect(await repo.git('rev-parse', 'main')).toBe(tip);

  const merging = world.client.merge({ runs: [a.id, b.id] });
  await gate.reached(2);
  await world.client.settle(b.id, { action: 'discard' });
  await world.killWorker();
  gate.open();
  expect(await merging).toMatchObject({ merged: ['A'], left: [{ taskId: 'B', message: 'It was discarded.' }] });
  expect(await repo.filesAt('main')).not.toContain('B.txt');
  expect(gate.pids()).toHaveLength(3);
});
