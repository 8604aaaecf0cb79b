import { expect, test } from '@jest/globals';
import { LEAVE_FILE, only, tasksOf } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

test('through Temporal, an operator starts a board, answers its question and merges it, in an opened repository only', async () => {
  const ask = only('ASK', 'grep -q UTC "$GAFFER_PROMPT_FILE" || echo "Which zone?" > "$GAFFER_QUESTION_FILE"');
  const config = { agent: script(`${LEAVE_FILE}; ${ask}`), checks: [check('true')] };
  const [repo, closed] = await Promise.all([world.repo({ config }), world.repo({ config })]);
  await world.client.up({ repos: [repo.dir] });
  const temporal = await world.temporal();
  const execute = (type, input) =>
    temporal.workflow.execute(type, { workflowId: type, taskQueue: 'gaffer', args: [{ repo: repo.dir, ...input }] });

  await expect(execute('runBoard', { tasks: tasksOf({ A: ['B'] }) })).rejects.toMatchObject({
    cause: { type: 'invalid_input' },
  });
  const [{ id, tasks }, other] = await Promise.all([
    execute('runBoard', { tasks: tasksOf({ ASK: [], AFTER: ['ASK'] }) }),
    closed.run(),
  ]);
  expect(tasks).toEqual({ unresolved: 1, blocked: 1 });
  for (const input of [{ retry: other.id }, { merge: [other.id] }]) {
    expect((await execute('runTask', input)).outcome).toMatchObject({
      reason: 'not_admitted',
      message: expect.stringContaining('has no run or task'),
    });
  }

  const answered = await execute('runTask', { retry: 'ASK', text: 'UTC.' });
  expect(answered).toMatchObject({ boardId: id, outcome: { status: 'shipped' } });
  await (await world.client.getBoard(id)).result();
  expect((await execute('runTask', { merge: [id], squash: true })).merge).toEqual({
    merged: ['ASK', 'AFTER'],
    left: [],
  });
  expect(await repo.git('log', '--format=%s', 'main')).toBe('Do AFTER.\nDo ASK.\nStart');
});
