import { expect, test } from '@jest/globals';
import { LEAVE_FILE, only, statuses, taskOf } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';
import { read } from './scene.js';

const world = useWorld();

test('a task is marked when it has landed or was found done, in a retry too, and never by its coder', async () => {
  const files = {
    'tasks/GOOD.md': 'Do it.\n',
    'tasks/THERE.md': '---\ndone_when: { files: [gaffer.toml] }\n---\nDo it.\n',
    'tasks/BAD.md': 'Do it.\n',
  };
  const marksItself = `printf -- '---\\nfinished: yes\\n---\\nDo it.\\n' > tasks/BAD.md`;
  const agent = script(
    `${LEAVE_FILE}; ${only('BAD', `if grep -q Better; then echo 'Do it.' > tasks/BAD.md; else ${marksItself}; fi`)}`,
  );
  const repo = await world.repo({ files, config: { agent, checks: [check('true')], rounds: 1 } });
  const board = await repo.json('board', 'tasks', '--deliver', 'merge', '--write-back');
  const landed = await repo.git('rev-parse', 'main');

  expect(statuses(board)).toEqual({ BAD: 'rejected', GOOD: 'shipped', THERE: 'already_done' });
  expect(taskOf(board, 'BAD').message).toContain('protected paths: tasks/BAD.md');
  expect(read(repo.dir, 'tasks/GOOD.md')).toBe(`---\nfinished: ${landed}\n---\nDo it.\n`);
  expect(await repo.git('diff', '--name-only')).toBe('tasks/GOOD.md\ntasks/THERE.md');

  await repo.git('checkout', 'tasks/GOOD.md');
  await repo.json('retry', taskOf(board, 'BAD').runId, 'Better.');
  expect(await repo.git('diff', '--name-only')).toBe('tasks/BAD.md\ntasks/THERE.md');
});

test('a delivered item stays so when an editor tidies it, and under the id that 0.2.0 gave it', async () => {
  const untidy = '- [ ] Cafe\u0301 \n- [ ] Older \n';
  const repo = await world.repo({ files: { 'TODO.md': untidy }, config: { agent: script(LEAVE_FILE) } });
  await repo.json('run', 'Older', '--id', 'older-e4a736f3', '--deliver', 'merge');
  const board = await repo.json('board', 'TODO.md', '--deliver', 'merge');
  expect(Object.values(statuses(board))).toEqual(['shipped', 'already_done']);

  await repo.commit({ 'TODO.md': untidy.replace('e\u0301 ', 'é') });
  const again = await repo.json('board', 'TODO.md', '--dry-run');
  expect(Object.values(statuses(again))).toEqual(['already_done', 'already_done']);
});

test('work on a branch is marked once it is merged, by Gaffer or by hand, unless its task was reworded', async () => {
  const todo = '- [ ] One\r\n- [ ] Two\r\n- [ ] Three\r\n';
  const repo = await world.repo({ files: { 'TODO.md': todo }, config: { agent: script(LEAVE_FILE) } });
  const { id, tasks } = await repo.json('board', 'TODO.md', '--write-back');
  expect(read(repo.dir, 'TODO.md')).toBe(todo);

  await repo.json('merge', tasks[0].runId);
  expect(read(repo.dir, 'TODO.md')).toBe(todo.replace('[ ] One', '[x] One'));

  await repo.write({ 'TODO.md': '- [x] One\n- [ ] Two\n- [ ] Three\n  And more.\n' });
  await repo.git('merge', '--no-edit', tasks[1].commit, tasks[2].commit);
  await world.client.reconcile();
  expect(read(repo.dir, 'TODO.md')).toBe('- [x] One\n- [x] Two\n- [ ] Three\n  And more.\n');
  expect((await repo.gaffer('show', id)).stdout).toMatch(/three-\w+ is done, but is not marked.*reworded/);
});
