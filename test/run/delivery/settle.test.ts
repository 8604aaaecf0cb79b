import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, script, useWorld } from '../../world/index.js';
import { withOrigin } from './scene.js';

const world = useWorld();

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
  expect(await repo.gaffer('settle', run.id)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('has not'),
  });
  await repo.git('merge', '--squash', run.branch);
  await repo.git('commit', '--message', 'By hand');
  await repo.git('branch', '-D', run.branch);

  const settled = await repo.json('settle', run.id, '--discard');
  expect(settled).toMatchObject({ outcome: run.outcome, settlement: { result: 'integrated' } });
});

test('discarded work keeps its branch, and its settlement stands', async () => {
  const { repo, run } = await busyRun();
  const { settlement } = await world.client.settle(run.id, { action: 'discard' });
  expect(settlement.result).toBe('discarded');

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
