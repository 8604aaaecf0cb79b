import { randomInt } from 'node:crypto';
import { Command } from 'commander';
import { positiveInteger } from '../../../dist/cli/options.js';
import { World } from '../../world/world.js';
import { storm } from './storm.js';

const options = new Command('npm run chaos:fleet --')
  .description('Kills, cuts off and loses three hosts under a board of merging tasks, and audits that.')
  .option('--tasks <n>', "the board's size", positiveInteger, 30)
  .option('--blows <n>', 'how many blows to deal', positiveInteger, 200)
  .option('--seed <n>', 'fixes the order of the blows', positiveInteger, randomInt(1, 1e6))
  .parse()
  .opts();

const world = await new World().open();
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
console.log(`Seed ${options.seed}, in ${world.dir}`);
const enough = new AbortController();
// It stays on, because execa ends a process in which it finds no other listener.
process.on('SIGINT', () => {
  if (enough.signal.aborted) process.exit(130);
  enough.abort();
});
let passed = false;
try {
  const log = (line) => console.log(`${seconds()} s  ${line}`);
  const { blows, broken, runs, moves, turns } = await storm(world, { ...options, signal: enough.signal, log });
  const counts = {};
  for (const { kind, isLong } of blows) {
    counts[kind] ??= { short: 0, long: 0 };
    counts[kind][isLong ? 'long' : 'short']++;
  }
  console.table(counts);
  for (const promise of broken) console.log(`Broken: ${promise}`);
  const played = `${options.tasks} tasks in ${runs} runs, ${moves} of them from a checkpoint, and ${turns} turns of a coder`;
  console.log(`${blows.length} blows in ${seconds()} s, ${played}, ${broken.length} broken promises.`);
  passed = broken.length === 0;
} catch (error) {
  console.error(error);
}
await world.close({ keep: !passed });
if (!passed) console.log(`The homes are kept in ${world.dir}`);
process.exit(passed ? 0 : 1);
