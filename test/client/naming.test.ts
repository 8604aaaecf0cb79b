import { expect, test } from '@jest/globals';
import { boardFile, tasksOf } from '../board/scene.js';
import { script, useWorld } from '../world/index.js';

const world = useWorld();

const repoWith = (coder, files?) => world.repo({ files, config: { agent: script(coder) } });

test('a task id means the repository around the current folder, and elsewhere changes nothing if it is ambiguous', async () => {
  const gate = world.gate();
  const [first, second] = await Promise.all([repoWith(gate.wait, { 'src/a': '' }), repoWith(gate.wait)]);
  const [mine, other] = [await first.start(), await second.start()];
  await gate.reached(2);

  for (const args of [
    ['stop', 'T-1'],
    ['steer', 'T-1', 'Hurry'],
    ['retry', 'T-1'],
    ['settle', 'T-1', '--discard'],
  ]) {
    const { exitCode, stderr } = await world.gaffer(args);
    expect(stderr).toContain(`could be ${mine.id} in ${first.dir}, ${other.id} in ${second.dir}`);
    expect(exitCode).toBe(1);
  }
  expect((await world.json(['show', 'T-1'])).id).toBe(other.id);
  expect((await world.client.get('T-1', { repo: first.dir })).id).toBe(mine.id);

  expect((await first.gaffer('steer', 'T-1', 'Hurry')).stdout).toContain(`${first.dir}, as run ${mine.id}`);
  const stop = await world.gaffer(['stop', 'T-1'], { cwd: `${first.dir}/src` });
  expect(stop.stdout).toContain(`Run ${mine.id}, of task T-1 in ${first.dir}`);
  expect((await mine.status()).outcome.status).toBe('stopped');
  expect((await other.status()).outcome).toBe(null);
});

test("a blocked task is shown as that, and never taken for another repository's", async () => {
  const other = await repoWith('touch a');
  await other.run({ task: { id: 'later' } });
  const repo = await repoWith('true', { 'board.yaml': boardFile(tasksOf({ early: [], later: ['early'] })) });
  const board = await repo.json('board', 'board.yaml', '--rounds', '1');

  const { stdout, exitCode } = await repo.gaffer('show', 'later');
  expect(stdout).toContain(`it is blocked on the board ${board.id}. It needs early`);
  expect(exitCode).toBe(0);
  expect(await repo.json('show', 'later')).toMatchObject({ id: 'later', status: 'blocked', boardId: board.id });
  expect(await repo.gaffer('logs', 'later')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('blocked') });
  expect(await repo.gaffer('steer', board.id, 'Hurry.')).toMatchObject({
    stderr: expect.stringContaining('is a board'),
  });
});

test('the same board, started several times at once, is one board', async () => {
  const repo = await repoWith(world.gate().wait);
  const start = () => world.client.board({ repo: repo.dir, tasks: tasksOf({ a: [] }) });
  const boards = await Promise.all([start(), start(), start(), start()]);
  expect(new Set(boards.map(({ id }) => id)).size).toBe(1);
  expect(boards.filter(({ joined }) => !joined)).toHaveLength(1);
  await boards[0].stop();
});
