import { eventually, isAlive } from '../world/processes.js';
import { check, script } from '../world/scripts.js';

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

async function succeed(world, args) {
  const { failed, stderr } = await world.gaffer(args);
  if (failed) throw new Error(`gaffer ${args.join(' ')} failed: ${stderr}`);
}

/** A run whose coder has written a file and waits, and whose check will wait in its turn. */
async function codingRun(world) {
  const [coder, checked] = [world.gate(), world.gate()];
  const checks = [check(`[ ! -e work ] || { ${checked.wait}; }`)];
  const repo = await world.repo({ config: { agent: script(`touch work; ${coder.wait}`), checks } });
  const run = await repo.start();
  return { run, coder, checked, pid: await coder.reached() };
}

/** From starting the command until it exits, with the work committed and the worktree gone. */
const stop = (flags) => async (world) => {
  const { run } = await codingRun(world);
  return timed(() => succeed(world, ['stop', run.id, ...flags]));
};

/** The coder finishes during the outage. From starting `gaffer up` until the run's check has begun. */
const recovery = (outage) => async (world) => {
  const { run, coder, checked, pid } = await codingRun(world);
  await outage(world);
  coder.open();
  await eventually(() => !isAlive(pid));
  const ms = await timed(() => Promise.all([succeed(world, ['up']), checked.reached()]));
  checked.open();
  await run.result();
  return ms;
};

const MEASURES = {
  'gaffer stop': stop([]),
  'gaffer stop --force': stop(['--force']),
  'going on after the worker was killed': recovery((world) => world.killWorker()),
  'going on after Temporal was killed': recovery((world) => world.killTemporal()),
  'going on after both were killed': recovery((world) => world.killWorker().then(() => world.killTemporal())),
};

/** Milliseconds, by measure. */
export async function timings(world, samples) {
  const table = {};
  for (const [name, measure] of Object.entries(MEASURES)) {
    const times = [];
    while (times.length < samples) times.push(await measure(world));
    times.sort((a, b) => a - b);
    table[name] = { fastest: times[0], median: times[Math.floor(samples / 2)], slowest: times.at(-1) };
  }
  return table;
}
