// Stands in for a coding agent: each round, it copies a prepared attempt into its worktree. The first one has a bug.
import { cp } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const round = process.env.GAFFER_ROUND;
const STEPS = {
  1: ['Reading src/format.js', 'Writing src/parse.js and its tests'],
  2: ['Reading the failing test', 'Adding up every unit in src/parse.js'],
};

for (const step of STEPS[round]) {
  console.log(step);
  // Long enough for a person to read it in the live view.
  await sleep(900);
}
await cp(new URL(`attempts/${round}`, import.meta.url), '.', { recursive: true });
