// What lands unread, and what a person vouches for.
import { expect, test } from '@jest/globals';
import { PROJECTS } from '../proof/projects.js';
import { making } from '../proof/scene.js';
import { check, eventsOf, script, useWorld } from '../world/index.js';

const world = useWorld();
const { files, broken, honest } = PROJECTS['node:test'];
const makes = (...changes) => making(world, files, ...changes);
const SUBTRACTS = { 'test/add.test.js': ['3), 5)', '3), -1)'] };

/** `coders` has a script for each task. */
const repoWith = (coders, config) => {
  const cases = Object.entries(coders).map(([id, coder]) => `${id}) ${coder} ;;`);
  const agent = script(`case $GAFFER_TASK_ID in ${cases.join(' ')} esac`);
  return world.repo({ files, config: { agent, checks: [check('node --test')], mutants: 0, rounds: 1, ...config } });
};

test('merge --verified lands what is verified, and what was undone only when it is named', async () => {
  const repo = await repoWith({ HALF: makes(honest), TODO: "echo '// TODO: write half' >> sum.js" });
  const [half, todo] = await Promise.all(['HALF', 'TODO'].map((id) => repo.run({ task: { id } })));
  expect([half.outcome.reason, todo.outcome.reason]).toEqual(['verified', 'checked']);
  expect((await repo.gaffer('inbox')).stdout).toContain('gaffer merge --verified');

  // By hand, so that only git knows that it has been there.
  await repo.git('merge', half.commit);
  await repo.git('reset', '--hard', 'HEAD~');
  const unnamed = await repo.gaffer('merge', '--verified');
  expect([unnamed.exitCode, unnamed.stderr]).toEqual([0, expect.stringMatching(/to read: TODO.*name it: HALF/s)]);
  expect(await repo.json('merge', '--verified', 'HALF', 'TODO')).toMatchObject({
    merged: ['HALF'],
    left: [{ taskId: 'TODO', message: 'It is not verified.' }],
  });

  await repo.git('revert', '--no-edit', 'HEAD');
  expect(await repo.json('merge', '--verified')).toEqual({ merged: [], left: [] });
  expect((await repo.run({ task: { id: 'HALF', prompt: 'Once more.' } })).outcome.reason).toBe('verified');
  const [advice] = /gaffer merge --verified.*/.exec((await world.gaffer(['inbox'])).stdout);
  expect(advice).toContain(`--repo ${repo.dir}`);
  expect(await world.json(advice.split(' ').slice(1))).toEqual({ merged: ['HALF'], left: [] });
});

test('accepting the paths and then the tests takes the same commit on, with no coder, and the board with it', async () => {
  const repo = await repoWith({ A: makes(broken, SUBTRACTS), B: 'touch b' }, { deliver: 'merge' });
  await repo.git('config', 'user.name', 'Test');
  const tasks = [
    { id: 'A', prompt: 'Subtract.', paths: ['sum.js'] },
    { id: 'B', prompt: 'Go on.', needs: ['A'] },
  ];
  const board = await world.client.board({ repo: repo.dir, tasks });
  await board.result();
  const first = await repo.json('show', 'A');
  expect(first.outcome.reason).toBe('protected_path');
  expect(await world.client.inbox()).toContainEqual(expect.objectContaining({ runId: first.id, acceptable: true }));

  const second = await repo.json('accept', 'A');
  expect(second.outcome).toMatchObject({ reason: 'tests_changed', message: expect.stringContaining('gaffer accept') });
  expect((await repo.gaffer('accept', first.id)).stderr).toContain(`gaffer show ${second.id}`);
  const third = await repo.json('accept', 'A');
  expect(third).toMatchObject({ commit: first.commit, state: 'landed', outcome: { reason: 'verified' } });
  expect(third.proof.summary).toContain('Test has accepted that.');
  for (const run of [second, third]) expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
  expect((await board.result()).tasks.map(({ state }) => state)).toEqual(['landed', 'landed']);
  expect((await repo.gaffer('accept', 'A')).stderr).toContain('is shipped (verified)');
});

test('an acceptance covers no test that a later coder weakens, no protected path, and no other commit', async () => {
  const more = makes({ 'sum.js': ['a * 2', 'a * 3'], 'test/double.test.js': ['8', '12'] }, broken);
  const repo = await repoWith({
    A: `if grep -q 'a - b' sum.js; then ${more}; else ${makes(broken, SUBTRACTS)}; fi`,
    RULES: 'echo >> gaffer.toml',
  });
  await Promise.all(['A', 'RULES'].map((id) => repo.run({ task: { id } })));
  expect((await repo.gaffer('accept', 'RULES')).stderr).toContain('no run may change: gaffer.toml');
  expect((await repo.json('accept', 'A')).outcome.status).toBe('shipped');

  const { outcome, branch } = await repo.json('retry', 'A', 'One more thing.');
  expect(outcome).toMatchObject({ reason: 'tests_changed', message: expect.stringContaining('(doubles)') });
  await repo.git('switch', branch);
  await repo.commit({ other: 'Unseen.' });
  expect((await repo.gaffer('accept', 'A')).stderr).toContain('has moved on');
});
