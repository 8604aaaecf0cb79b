import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError, Option } from 'commander';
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
  .description("Kills Gaffer's processes and resets its workflows under real runs and boards, and audits each.")
  .option('--kills <n>', 'how many blows to deal: kills, and Resets', positive, 50)
  .option('--seed <n>', 'fixes the tasks and the kills', positive, randomInt(1, 1e6))
  .option('--runs <n>', 'how many runs go on at once, beside a board and a morning', positive, 2)
  .option('--no-sandbox', 'leave the coders, checks and reviewers unconfined')
  .addOption(new Option('--ps', 'know processes only through ps, as on macOS').implies({ sandbox: false }))
  .option('--timings', 'measure stops and recoveries instead')
  .option('--samples <n>', 'how often to take each timing', positive, 9)
  .parse()
  .opts();

async function keptItsPromises(world) {
  console.log(`Seed ${options.seed}, in ${world.dir}`);
  const log = (line) => console.log(`${new Date().toISOString().slice(11, 23)}  ${line}`);
  const enough = new AbortController();
  // It stays on, because execa ends a process in which it finds no other listener.
  process.on('SIGINT', () => {
    if (enough.signal.aborted) process.exit(130);
    log('No more kills. Waiting for the runs, to audit them.');
    enough.abort();
  });
  let count = 0;
  const { kills, audits, boardAudits, morningAudits, commands } = await chaos(world, {
    ...options,
    signal: enough.signal,
    onKill: ({ victim, detail = '', phase, task }) =>
      log(`blow ${++count}: ${victim}${detail && ` (${detail})`}, with ${task} ${phase}`),
    onMorning: ({ id, broken }) => log(`${id} is over${broken.length > 0 ? `, and broke: ${broken.join('; ')}` : ''}`),
    onTask: ({ id, plot, followed }) => log(`${id} (${plot}) is ${followed.json?.outcome?.status}`),
  });

  const landed = (phase) => (victim) => [
    victim,
    kills.filter((it) => it.phase === phase && it.victim === victim).length,
  ];
  console.table(Object.fromEntries(PHASES.map((phase) => [phase, Object.fromEntries(VICTIMS.map(landed(phase)))])));
  for (const { id, complaints } of commands) {
    for (const complaint of complaints) console.log(`A command for ${id} had to be repeated:\n${complaint}`);
  }
  const failed = [...audits, ...boardAudits, ...morningAudits].filter(({ broken }) => broken.length > 0);
  for (const { id, broken, evidence } of failed) {
    console.log(`${id} broke: ${broken.join('; ')}\n${JSON.stringify(evidence)}`);
  }
  const actions = morningAudits.reduce((sum, { evidence }) => sum + evidence.story.length, 0);
  const played = `${audits.length} runs, ${boardAudits.length} boards and ${morningAudits.length} mornings of ${actions} actions`;
  console.log(`${kills.length} blows, ${played}, ${failed.length} with a broken promise.`);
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
