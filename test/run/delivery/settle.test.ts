import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Git } from '../../../src/git/git.js';
import { hasLanded } from '../../../src/git/landed.js';
import { check, eventsOf, script, useWorld } from '../../world/index.js';
import { read, withOrigin } from './scene.js';

const world = useWorld();

describe('work of two commits', () => {
  const SQUASH = ['merge --squash work', 'commit -m Squashed'];
  const RESOLVING = '-X ours';

  test.each([
    ['has landed by a merge', ['merge work'], true],
    ['has landed by a rebase', ['cherry-pick main..work'], true],
    ['has landed by a squash', SQUASH, true],
    ['has landed by a rebase whose conflict was resolved', ['EDIT', `cherry-pick ${RESOLVING} main..work`], true],
    ['has landed by a squash that conflicted', ['EDIT', `merge --squash ${RESOLVING} work`, 'commit --no-edit'], true],
    ['has landed by a squash, though its lines have changed since', [...SQUASH, 'EDIT'], true],
    ['has not landed when nobody took it', [], false],
    ['has not landed when only its first commit did', ['cherry-pick work~'], false],
    ['has not landed when only its last commit did', ['cherry-pick -x work'], false],
  ])('%s', async (_, commands, landed) => {
    const repo = await world.repo();
    await repo.git('switch', '--create', 'work');
    await repo.commit({ a: 'work\n', b: 'work\n' }, 'First');
    const commit = await repo.commit({ c: 'work\n' }, 'Second');
    await repo.git('switch', 'main');
    await repo.commit({ unrelated: '' });
    for (const command of commands)
      await (command === 'EDIT' ? repo.commit({ a: 'main\n' }) : repo.git(...command.split(' ')));

    expect(await hasLanded(new Git(repo.dir, world.env), commit, await repo.git('rev-parse', 'main'))).toBe(landed);
  });
});

/** A run that could not land because of a file of the user's, which is gone now. */
async function busyRun() {
  const config = { agent: script('echo coder > new'), deliver: 'merge', checks: [check('! [ -e new -a -e clash ]')] };
  const repo = await world.repo({ config });
  await repo.write({ new: 'mine\n' });
  const run = await repo.run();
  expect(run.outcome.reason).toBe('target_busy');
  await rm(join(repo.dir, 'new'));
  return { repo, run };
}

test('work stays unresolved until it has landed, and then even --discard finds it integrated', async () => {
  const { repo, run } = await busyRun();
  expect(await repo.gaffer('settle', run.id)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('still') });
  await repo.git('merge', '--squash', run.branch);
  await repo.git('commit', '--message', 'By hand');
  await repo.git('branch', '-D', run.branch);

  const settled = await repo.json('settle', run.id, '--discard');
  expect(settled).toMatchObject({ outcome: run.outcome, settlement: { result: 'integrated' } });
});

test('--merge moves the target only to a commit that it has checked, with no coder', async () => {
  const { repo, run } = await busyRun();
  const red = await repo.commit({ clash: '' });
  const refused = await repo.gaffer('settle', run.id, '--merge');
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Combined with main') });
  expect(await repo.git('rev-parse', 'main')).toBe(red);

  await repo.git('rm', 'clash');
  await repo.commit({ other: '' });
  const settled = await world.client.settle(run.id, { action: 'merge' });
  expect(settled).toMatchObject({ outcome: run.outcome, settlement: { result: 'integrated' } });
  expect(read(repo.dir, 'new')).toBe('coder\n');
  const [merging] = await world.client.list();
  expect((await eventsOf(world, merging, 'check.finished')).at(-1).commit).toBe(await repo.git('rev-parse', 'main'));
  expect(await eventsOf(world, merging, 'agent.started')).toEqual([]);
  await expect(world.client.settle(merging.id)).rejects.toThrow(/is shipped. Only an unresolved run/);
});

test('discarded work keeps its branch, and its settlement stands', async () => {
  const { repo, run } = await busyRun();
  const { settlement } = await world.client.settle(run.id, { action: 'discard' });
  expect(settlement.result).toBe('discarded');
  await expect(world.client.settle(run.id, { action: 'merge' })).rejects.toThrow(/was discarded/);

  await repo.git('merge', run.branch);
  expect(await world.client.settle(run.id)).toMatchObject({ outcome: run.outcome, settlement });
});

test("work from origin's branch is looked for there, and work from no branch needs one named", async () => {
  const repo = await world.repo({
    config: { agent: script('touch $GAFFER_TASK_ID; echo Which? > $GAFFER_QUESTION_FILE') },
  });
  const { atOrigin } = await withOrigin(world, repo);
  await repo.git('fetch', 'origin');
  const bases = { remote: 'origin/main', detached: await repo.git('rev-parse', 'main') };
  const [remote, detached] = await Promise.all(
    Object.entries(bases).map(([id, base]) => repo.run({ task: { id }, base })),
  );
  const settle = async ({ id }, options?) => (await world.client.settle(id, options)).settlement?.result;

  expect(await settle(remote)).toBeUndefined();
  await atOrigin('fetch', repo.dir, `${remote.branch}:main`);
  expect(await settle(remote)).toBe('integrated');

  await expect(settle(detached)).rejects.toThrow(/Name the one that the work belongs on with --base/);
  await repo.git('merge', detached.branch);
  expect(await settle(detached, { base: 'main' })).toBe('integrated');
});

test('--merge refuses conflict markers that a coder left, and takes the branch once a person has mended it', async () => {
  const gate = world.gate();
  const coder = `if [ $GAFFER_ROUND = 1 ]; then ${gate.wait}; echo coder > list; else echo Which? > $GAFFER_QUESTION_FILE; fi`;
  const repo = await world.repo({ config: { agent: script(coder), deliver: 'merge' } });
  const started = await repo.start();
  await gate.reached();
  await repo.commit({ list: 'person\n' });
  gate.open();
  const run = await started.result();
  expect(run.outcome.reason).toBe('needs_input');
  await expect(world.client.settle(run.id, { action: 'merge' })).rejects.toThrow(/Conflict markers are left in list/);

  await repo.git('switch', run.branch);
  await repo.commit({ list: 'both\n' });
  expect((await world.client.settle(run.id, { action: 'merge' })).settlement.result).toBe('integrated');
  expect(await repo.git('show', 'main:list')).toBe('both');
});
