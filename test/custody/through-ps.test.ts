import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readClaim } from '../../dist/process/records.js';
import { PsWorld } from '../chaos/ps-world.js';
import { eventsOf, isAlive, kill, script } from '../world/index.js';
import { ALL_GONE, escapes } from './scene.js';

const world = new PsWorld();
beforeAll(() => world.open(), 900_000);
afterAll(() => world.close());

test('with only ps to go by, a coder outlives its worker, is replaced after its keeper, and is stopped whole', async () => {
  const [left, gate] = [escapes(world), world.gate()];
  const agent = script(`[ -e work ] || {\n${left.script}\n}\ntouch work\n${gate.wait}`);
  const repo = await world.repo({ config: { agent, grace: 0.2 } });
  const run = await repo.json('run', 'Do the task.', '--detach');
  const first = await gate.reached();
  const [{ launch }] = await eventsOf(world, run, 'agent.started');
  const { keeper } = readClaim(`${run.dir}/launches/${launch}`);
  expect(keeper.boot).toBe('this-boot');

  await world.killWorker();
  // A start time must not depend on who asks.
  await world.gaffer(['up'], { env: { TZ: 'Asia/Kathmandu', LC_ALL: 'de_DE.UTF-8' } });
  expect(isAlive(first)).toBe(true);

  await kill(keeper.pid);
  const second = await gate.reached(2);
  expect([isAlive(first), left.alive()]).toEqual([false, ALL_GONE]);

  const stopped = await repo.json('stop', run.id, '--force');
  expect([stopped.custody, isAlive(second), gate.pids()]).toEqual(['released', false, [first, second]]);
  expect(await repo.filesAt(stopped.branch)).toContain('work');
});
