import assert from 'node:assert/strict';
import { check, script } from '../../test/world/scripts.js';
import { CHECK, EDIT } from '../project.js';
import { differenceRow } from '../rows.js';
import { interleaved, timed } from '../timing.js';

const CHECKS = 10;
/** The checks and the coder. The baseline is remembered from the warm-up. */
const LAUNCHES = CHECKS + 1;

/** Whole runs, so that all the sandbox's costs count: drawing it up, starting it, and looking for denials. */
export async function sandbox(world, { repeats = 9 }) {
  const checks = Array.from({ length: CHECKS }, (_, n) => check(CHECK, { name: `check${n}` }));
  const repo = await world.repo({ files: { 'src/0/0.js': 'export {};' }, config: { agent: script(EDIT), checks } });
  let tasks = 0;
  const perLaunch = (sandboxed) => async () => {
    const args = ['run', 'Do the task.', '--id', `T-${++tasks}`, ...(sandboxed ? ['--sandbox'] : [])];
    const { ms, result } = await timed(() => repo.json(...args));
    assert.deepEqual([result.outcome.status, result.sandboxed], ['shipped', sandboxed]);
    return ms / LAUNCHES;
  };
  const sides = { gaffer: perLaunch(true), baseline: perLaunch(false) };
  await interleaved(2, sides);
  const medians = await interleaved(repeats, sides);
  return [differenceRow({ measure: 'One launch in the sandbox', ...medians, against: 'outside it', atMost: 120 })];
}
