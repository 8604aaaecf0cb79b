import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { World } from '../world/world.js';
import { chaos } from './chaos.js';
import { PHASES, VICTIMS } from './killer.js';
import { PsWorld } from './ps-world.js';
import { timings } from './timings.js';

function positive(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0.');
}

const options = new Command('npm run chaos --')
  .description("Kills Gaffer's processes under real runs, and audits each run.")
  .option('--kills <n>', 'how many processes to kill', positive, 32)
  .option('--seed <n>', 'fixes the tasks and the kills', positive, randomInt(1, 1e6))
  .option('--runs <n>', 'how many runs go on at once', positive, 4)
  .option('--ps', 'know processes only through ps, as on macOS')
  .option('--timings', 'measure stops and recoveries instead')
  .option('--samples <n>', 'how often to take each timing', positive, 9)
  .parse()
  .opts();

async function keptItsPromises(world) {
  console.log(`Seed ${options.seed}, in ${world.dir}`);
  const log = (line) => console.log(`${new Date().toISOString().slice(11, 23)}  ${line}`);
  const enough = new AbortController();
  process.once('SIGINT', () => {
    log('No more kills. Waiting for the runs, to audit them.');
    enough.abort();
  });
  let count = 0;
  const { kills, audits } = await chaos(world, {
    ...options,
    signal: enough.signal,
    onKill: ({ victim, phase, task }) => log(`kill ${++count}: ${victim}, with ${task} ${phase}`),
    onTask: ({ id, plot, followed }) => log(`${id} (${plot}) is ${followed.run.outcome.status}`),
  });

  const landed = (phase) => (victim) => [
    victim,
    kills.filter((it) => it.phase === phase && it.victim === victim).length,
  ];
  console.table(Object.fromEntries(PHASES.map((phase) => [phase, Object.fromEntries(VICTIMS.map(landed(phase)))])));
  for (const { task } of audits) {
    for (const complaint of task.complaints) console.log(`A command for ${task.id} had to be repeated:\n${complaint}`);
  }
  const failed = audits.filter(({ broken }) => broken.length > 0);
  for (const { task, broken, evidence } of failed) {
    console.log(`${task.id} broke: ${broken.join('; ')}\n${JSON.stringify(evidence)}`);
  }
  console.log(`${kills.length} kills, ${audits.length} runs, ${failed.length} with a broken promise.`);
  return failed.length === 0;
}

const world = await (options.ps ? new PsWorld() : new World()).open();
let passed = false;
try {
  if (options.timings) console.table(await timings(world, options.samples));
  passed = options.timings || (await keptItsPromises(world));
} catch (error) {
  console.error(error);
}
await world.close({ keep: !passed });
if (!passed) console.log(`The runs are kept in ${world.home}`);
process.exit(passed ? 0 : 1);
