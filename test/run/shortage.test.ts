import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { REPLY, result, standIn } from '../agents/stand-in.js';
import { check, useWorld } from '../world/index.js';

const world = useWorld({
  env: (HOME) => ({
    NODE_OPTIONS: `--require "${packageFile('test/world/shortage.cjs')}"`,
    SHORTAGES: join(HOME, 'due'),
  }),
});

test("git, a keeper and an agent's program are started again after EAGAIN, and no round is spent", async () => {
  const agent = await standIn(join(world.dir, 'agent'), 'echo once >> work', REPLY, result());
  const repo = await world.repo({ config: { agent, checks: [check('true')] } });
  await world.client.up();
  const { SHORTAGES } = world.env;
  mkdirSync(SHORTAGES);
  for (const spawn of ['worker-git', 'worker-bash', 'driver-agent']) writeFileSync(join(SHORTAGES, spawn), '');
  const run = await repo.run();

  expect(run).toMatchObject({ round: 1, outcome: { reason: 'verified' } });
  expect(readdirSync(SHORTAGES)).toEqual([]);
  expect(await repo.git('show', `${run.branch}:work`)).toBe('once');
});
