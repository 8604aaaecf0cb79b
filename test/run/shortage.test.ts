import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { REPLY, result, standIn } from '../agents/stand-in.js';
import { check, eventually, script, useWorld } from '../world/index.js';

const world = useWorld({
  env: (HOME) => ({
    NODE_OPTIONS: `--require "${packageFile('test/world/shortage.cjs')}"`,
    SHORTAGES: join(HOME, 'due'),
  }),
});

test("an agent's program is started again after EAGAIN, and no round is spent", async () => {
  const agent = await standIn(join(world.dir, 'agent'), 'echo once >> work', REPLY, result());
  const repo = await world.repo({ config: { agent, checks: [check('true')] } });
  const { SHORTAGES } = world.env;
  mkdirSync(SHORTAGES);
  writeFileSync(join(SHORTAGES, 'driver-agent'), '');
  const run = await repo.run();

  expect(run).toMatchObject({ round: 1, outcome: { reason: 'checked' } });
  expect(readdirSync(SHORTAGES)).toEqual([]);
  expect(await repo.git('show', `${run.branch}:work`)).toBe('once');
});

test('a run waits for as long as its worker can start nothing', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`touch work; ${gate.wait}`), checks: [check('true')] } });
  const handle = await repo.start();
  await gate.reached();
  const { worker } = await world.client.status();
  const { stdout: spawner } = await world.exec('pgrep', ['-f', `spawner.js ${worker.pid}$`]);
  const limitFiles = (most) => world.exec('prlimit', ['--pid', spawner, `--nofile=${most}:`], { reject: true });
  const failures = () => readFileSync(join(world.home, 'service/worker.log'), 'utf8').match(/phase failed.*EMFILE/g);

  await limitFiles(3);
  gate.open();
  // Any other fault ends the run when it comes for the third time.
  await eventually(() => failures()?.length > 3);
  await limitFiles(1024);

  expect(await handle.result()).toMatchObject({ round: 1, outcome: { reason: 'checked' } });
  expect(gate.pids()).toHaveLength(1);
});
