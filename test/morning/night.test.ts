import { expect, test } from '@jest/globals';
import { boardFile, journal, LEAVE_FILE, only, statuses, tasksOf } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

const told = (words) => `grep -q '${words}' "$GAFFER_PROMPT_FILE"`;

test('a night is cleared with inbox, one command for each need and one merge, through kills, with nothing coded twice', async () => {
  const [night, answering, merging, coded] = [world.gate(), world.gate(), world.gate(), journal(world)];
  const coder = [
    coded.note(),
    LEAVE_FILE,
    'echo "I did $GAFFER_TASK_ID."',
    only('SLOW', night.wait),
    only('ASK', `if ${told('UTC')}; then ${answering.wait}; else echo "Which zone?" > "$GAFFER_QUESTION_FILE"; fi`),
    only('WRONG', `if ${told('Remove it')}; then rm wrong; else touch wrong; fi`),
    only('BASE', `if ${told('Rename')}; then touch renamed; fi`),
  ];
  const checks = [check(`if [ -e SLOW.txt -a -e ASK.txt ]; then ${merging.wait}; fi; test ! -e wrong`)];
  const tasks = tasksOf({ SLOW: [], ASK: [], AFTER: ['ASK'], WRONG: [], BASE: [], BUILT: ['BASE'] });
  const repo = await world.repo({
    files: { 'night.yaml': boardFile(tasks) },
    config: { agent: script(coder.join('; ')), checks, rounds: 1 },
  });
  const inbox = async () => (await repo.json('inbox')).map(({ kind, taskId }) => `${kind} ${taskId}`);

  const { id } = await repo.json('board', 'night.yaml', '--detach');
  await night.reached();
  await world.killWorker();
  expect((await repo.gaffer('diff', 'SLOW', '--stat')).stdout).toMatch(/SLOW.txt \| 1 \+/);
  night.open();
  expect(statuses(await repo.json('attach', id))).toMatchObject({ AFTER: 'blocked', BUILT: 'shipped' });
  const items = await inbox();
  expect(items.slice(0, 2)).toEqual(['question ASK', 'failed WRONG']);
  expect(items.slice(2).sort()).toEqual(['ready BASE', 'ready BUILT', 'ready SLOW']);

  await repo.gaffer('retry', 'ASK', 'UTC.', '--detach');
  await answering.reached();
  await Promise.all([world.killWorker(), world.killTemporal()]);
  answering.open();
  await Promise.all([repo.gaffer('retry', 'WRONG', 'Remove it.'), repo.gaffer('retry', 'BASE', 'Rename it.')]);
  expect(statuses(await repo.json('attach', id)).AFTER).toBe('shipped');
  expect((await inbox())[0]).toBe('stale BUILT');
  expect((await repo.gaffer('retry', id)).exitCode).toBe(0);
  expect((await repo.gaffer('diff', id)).stdout.match(/^# \w+ \(shipped\)/gm)).toHaveLength(6);
  expect((await repo.gaffer('logs', id)).stdout).toMatch(/^BUILT │ I did BUILT/m);

  const merge = repo.json('merge', id, '--squash');
  await merging.reached();
  await world.killWorker();
  merging.open();
  expect(await merge).toEqual({ merged: tasks.map(({ id }) => id), left: [] });

  expect(coded.lines().sort()).toEqual(['AFTER', 'ASK', 'ASK', 'BASE', 'BASE', 'BUILT', 'SLOW', 'WRONG', 'WRONG']);
  expect(merging.pids()).toHaveLength(1);
  expect(await repo.git('rev-list', '--count', 'main')).toBe('7');
  expect(await repo.filesAt('main')).toEqual(
    expect.arrayContaining(['renamed', ...tasks.map(({ id }) => `${id}.txt`)]),
  );
  expect([await inbox(), await repo.git('branch', '--list', 'gaffer/*')]).toEqual([[], '']);
  const again = await repo.json('board', 'night.yaml');
  expect(Object.values(statuses(again))).toEqual(Array(6).fill('already_done'));
}, 300_000);
