import { writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { REPLY, result, standIn } from '../agents/stand-in.js';
import { boardFile, journal, LEAVE_FILE, only, statuses, taskOf, tasksOf, taskWhen } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

const ASK = 'grep -q UTC "$GAFFER_PROMPT_FILE" || echo "Which zone?" > "$GAFFER_QUESTION_FILE"';

async function scene(...lines) {
  const coded = journal(world);
  const agent = script([coded.note(), LEAVE_FILE, only('ASK', ASK), ...lines].join('; '));
  const repo = await world.repo({ config: { agent, checks: [check('test ! -e wrong')], rounds: 1 } });
  const board = (needs, more = {}) => world.client.board({ repo: repo.dir, tasks: tasksOf(needs), ...more });
  return { repo, board, coded: () => coded.lines().sort() };
}

test('a live board takes new tasks, and the answer to a question starts what that blocked', async () => {
  const gate = world.gate();
  const { repo, coded } = await scene(only('SLOW', gate.wait));
  const file = world.path('tasks.yaml').replace(/-\d+$/, '');
  writeFileSync(file, boardFile(tasksOf({ SLOW: [], ASK: [], AFTER: ['ASK'] })));
  const { id } = await repo.json('board', file, '--detach');
  const board = await world.client.getBoard(id);
  await taskWhen(board, 'AFTER', ({ status }) => status === 'blocked');

  writeFileSync(file, boardFile(tasksOf({ SLOW: [], ASK: [], AFTER: ['ASK'], NEW: [], LAST: ['NEW', 'AFTER'] })));
  expect(await repo.gaffer('board', file, '--detach')).toMatchObject({
    stdout: id,
    stderr: expect.stringContaining('Added NEW, LAST'),
  });
  await taskWhen(board, 'NEW', ({ status }) => status === 'shipped');
  const events = repo.gaffer('events', id, '--follow');
  expect((await repo.gaffer('retry', 'ASK', 'UTC.')).stderr).toContain('continues with AFTER, LAST.');
  await taskWhen(board, 'LAST', ({ status }) => status === 'shipped');
  gate.open();

  expect(Object.values(statuses(await board.result()))).toEqual(Array(5).fill('shipped'));
  expect(coded()).toEqual(['AFTER', 'ASK', 'ASK', 'LAST', 'NEW', 'SLOW']);
  const ends = (await events).stdout.split('\n').map((line) => JSON.parse(line));
  expect(ends.flatMap(({ type, taskId }) => (type === 'run.ended' ? taskId : [])).sort()).toEqual(coded());
});

test('after --only or a stop, nothing more starts until the board is retried', async () => {
  const gate = world.gate();
  const { repo, board, coded } = await scene(only('SLOW', gate.wait));
  const alone = await board({ ASK: [], AFTER: ['ASK'] });
  await alone.result();
  expect((await repo.gaffer('retry', alone.id)).stderr).toContain('ASK waits for your answer');
  expect((await repo.gaffer('retry', 'ASK', 'UTC.', '--only')).stderr).toContain(`gaffer retry ${alone.id}`);
  expect(statuses(await alone.result())).toEqual({ ASK: 'shipped', AFTER: 'blocked' });
  expect(statuses(await repo.json('retry', alone.id))).toEqual({ ASK: 'shipped', AFTER: 'shipped' });

  const stopped = await board({ SLOW: [], NEXT: ['SLOW'] });
  await gate.reached();
  await stopped.stop();
  gate.open();
  await repo.json('retry', 'SLOW');
  expect(statuses(await stopped.result())).toEqual({ SLOW: 'shipped', NEXT: 'blocked' });
  expect(await repo.json('retry', stopped.id)).toMatchObject({ stopped: null, tasks: [{}, { status: 'shipped' }] });
  expect(coded()).toEqual(['AFTER', 'ASK', 'ASK', 'NEXT', 'SLOW', 'SLOW']);
});

test('stale work is brought up to date, with a coder only for a conflict or a red check', async () => {
  const again = (then) => `if grep -q 'conflict\\|failed\\|Rename' "$GAFFER_PROMPT_FILE"; then ${then}; fi`;
  const { repo, board, coded } = await scene(
    only('BASE', `echo old > name; ${again('echo new > name; touch renamed')}`),
    only('CLASH', `echo mine > name; ${again('echo both > name')}`),
    only('RED', `touch outdated; ${again('rm outdated')}`),
  );
  const checks = ['! test -e renamed -a -e outdated'];
  const night = await board(
    { BASE: [], CLEAN: ['BASE'], ABOVE: ['CLEAN'], CLASH: ['BASE'], RED: ['BASE'] },
    { checks },
  );
  await night.result();
  await repo.json('retry', 'BASE', 'Rename it.');
  const stale = (await night.status()).tasks.filter(({ stale }) => stale);
  expect(stale.map(({ id }) => id).sort()).toEqual(['ABOVE', 'CLASH', 'CLEAN', 'RED']);

  expect((await repo.gaffer('retry', 'ABOVE')).stderr).toContain(`not up to date yet. Try: gaffer retry ${night.id}`);

  const morning = await (await night.retry()).result();
  expect(morning.tasks.filter(({ status, stale }) => status !== 'shipped' || stale)).toEqual([]);
  expect(coded()).toEqual(['ABOVE', 'BASE', 'BASE', 'CLASH', 'CLASH', 'CLEAN', 'RED', 'RED']);
  expect(await repo.git('show', `${taskOf(morning, 'ABOVE').commit}:name`)).toBe('new');
  expect(await repo.git('show', `${taskOf(morning, 'CLASH').commit}:name`)).toBe('both');
});

test('the total budget caps a board and its retries, until it is raised', async () => {
  // A conversation's cost is reported as its total so far.
  const total = (costUSD) => result({ modelUsage: { model: { inputTokens: 1, outputTokens: 1, costUSD } } });
  const costs = `if [[ $prompt == *More.* ]]; then ${total(2)}; else ${total(1)}; fi`;
  const repo = await world.repo({ config: { agent: await standIn(world.path('claude'), LEAVE_FILE, REPLY, costs) } });
  const tasks = tasksOf({ A: [], B: ['A'], C: ['B'] });
  const board = await world.client.board({ repo: repo.dir, tasks, totalBudget: 2 });
  expect(await board.result()).toMatchObject({
    usage: { costUsd: 2 },
    tasks: [{ status: 'shipped' }, { status: 'shipped' }, { status: 'stopped', runId: null }],
  });
  const inbox = async () => (await world.client.inbox()).filter(({ boardId }) => boardId === board.id);
  expect(await inbox()).toMatchObject([{ kind: 'failed', taskId: 'C', runId: null }, {}, {}]);
  for (const words of [['A', 'More.'], [board.id]]) {
    expect((await repo.gaffer('retry', ...words)).stderr).toContain('has spent its total budget of $2');
  }
  expect(await repo.json('retry', board.id, '--total-budget', '3.5')).toMatchObject({ usage: { costUsd: 3 } });
  expect((await repo.json('retry', 'C', 'More.')).outcome).toMatchObject({ status: 'stopped', reason: 'budget' });
  expect(taskOf(await board.status(), 'C')).toMatchObject({ status: 'stopped', usage: { costUsd: 2 } });
  await repo.json('settle', board.id, '--discard');
  expect(await inbox()).toEqual([]);
});

test('a total budget that an agent cannot be held to is warned of', async () => {
  const repo = await world.repo({ config: { agent: script(LEAVE_FILE) } });
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ A: [] }), totalBudget: 2 });
  expect(world.notices).toContain('Warning: The budget cannot be enforced on agents that report no cost: command.');
  await board.result();
});
