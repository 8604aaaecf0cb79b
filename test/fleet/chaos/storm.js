// A board of merging tasks on three hosts, which are killed, cut off and lost while it runs.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Random } from '../../chaos/random.js';
import { eventually } from '../../world/processes.js';
import { check, script } from '../../world/scripts.js';
import { audit } from './audit.js';
import { Network, ORIGIN } from './network.js';

const ACTOR = fileURLToPath(new URL('actor.sh', import.meta.url));
const HOST_TIMEOUT_MS = 10_000;
/** Silence takes up to half as long again to be noticed. */
const LONG_MS = 1.8 * HOST_TIMEOUT_MS;
const BETWEEN_BLOWS_MS = 1000;
/** A coder that is lost three times in one turn ends its run, so the third loss is spared. */
const MOST_STARTS = 2;

const restarted = (down) => async (machine, ms) => {
  await down(machine);
  await sleep(ms);
  await machine.work();
};

const cutOff =
  (...servers) =>
  async (machine, ms) => {
    const heals = await Promise.all(servers.map((server) => machine.cutOff(server)));
    await sleep(ms);
    for (const heal of heals) await heal();
  };

/** Each resolves once the machine is whole again. */
const BLOWS = {
  'worker killed': restarted((machine) => machine.endWorker()),
  'host crashed': restarted((machine) => machine.crash()),
  'host lost': (machine) => restarted(() => machine.crash().then(() => machine.replace()))(machine, 0),
  'cut off from Temporal': cutOff('temporal'),
  'cut off from git': cutOff('git'),
  'cut off from both': cutOff('temporal', 'git'),
};

/** Answers with the audit, and with the blows that were dealt. */
export async function storm(world, { tasks: count, blows: total, seed, longShare = 0.2, signal, log = () => {} }) {
  const ids = Array.from({ length: count }, (_, index) => `T${index + 1}`);
  const origin = await publish(world, ids);
  const ledger = () =>
    readFileSync(join(world.dir, 'ledger'), 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' '));
  const network = new Network();
  try {
    const { machines } = await network.open(world);
    // The first prepares the namespace.
    for (const machine of machines) await machine.work();
    const [submitter] = machines;
    const started = await submitter.gaffer(
      'board',
      join(world.dir, 'board.yaml'),
      '--repo',
      ORIGIN,
      '--jobs',
      '4',
      '--detach',
      '--json',
    );
    if (started.failed) throw new Error(started.stderr);
    const { id } = JSON.parse(started.stdout);
    const hasEnded = () => existsSync(join(submitter.home, 'boards', id, 'ended.json'));

    // Each turn of a coder is held until its share of the blows has been dealt, so that the board lasts as long as they do.
    const turns = ids.flatMap((task) => [`${task}.1`, `${task}.2`]);
    const release = (dealt) => {
      for (const turn of turns.slice(0, Math.floor((turns.length * dealt) / total)))
        writeFileSync(join(world.dir, 'go', turn), '');
    };
    const blows = [];
    const random = new Random(seed);
    const troubled = new Map();
    let deck = [];
    // So that even the first blow, if it is a loss, takes a coder with it.
    await eventually(() => machines.some((it) => it !== submitter && openTurnsOn(it, ledger()).size > 0));
    while (blows.length < total && !hasEnded() && !signal?.aborted) {
      // One machine is always whole.
      while (troubled.size > 1) await Promise.race(troubled.values());
      await awaitProgress(ledger, (blows.length / total) * count);
      if (deck.length === 0) deck = random.shuffled(Object.keys(BLOWS));
      const dealt = deck.pop();
      // A board stays on the host that it was submitted to.
      const fit = machines.filter((it) => !troubled.has(it) && !(dealt === 'host lost' && it === submitter));
      const busy = fit.filter((it) => openTurnsOn(it, ledger()).size > 0);
      const machine = random.pick(busy.length > 0 ? busy : fit);
      const isSpent = Math.max(0, ...openTurnsOn(machine, ledger()).values()) > MOST_STARTS;
      const kind = dealt === 'host crashed' && isSpent ? 'worker killed' : dealt;
      const isLong = kind === 'host lost' || random.below(100) < 100 * longShare;
      blows.push({ kind, isLong });
      log(`blow ${blows.length}: ${machine.name}, ${kind}${isLong ? ', for longer than host_timeout' : ''}`);
      const over = BLOWS[kind](machine, isLong ? LONG_MS : random.below(2000));
      troubled.set(
        machine,
        over.then(() => troubled.delete(machine)),
      );
      release(blows.length);
      await sleep(BETWEEN_BLOWS_MS);
    }
    release(total);
    await Promise.all(troubled.values());
    log('No more blows.');
    await eventually(hasEnded, { withinMs: 600_000, everyMs: 500 });
    const board = JSON.parse((await submitter.gaffer('show', id, '--json')).stdout);
    return { blows, ...(await audit({ world, board, machines, origin, ledger })) };
  } finally {
    await network.close();
  }
}

/** The coders' turns on a machine that no check has followed, and how often each was started there. */
function openTurnsOn({ name }, ledger) {
  const starts = new Map();
  for (const [role, task, half, host] of ledger) {
    const turn = `${task}.${half}`;
    if (role === 'check') starts.delete(turn);
    if (role === 'coder' && host === name) starts.set(turn, (starts.get(turn) ?? 0) + 1);
  }
  return starts;
}

/** Blows that outran the board would leave its last tasks in peace. */
function awaitProgress(ledger, tasksDue) {
  const begun = () => new Set(ledger().flatMap(([role, task]) => (role === 'coder' ? task : []))).size;
  return eventually(() => begun() >= tasksDue - 2, { withinMs: 600_000, everyMs: 250 });
}

async function publish(world, ids) {
  const actor = (role) => `bash ${ACTOR} ${role} ${world.dir}`;
  const config = {
    ...{ agent: script(actor('coder')), checks: [check(actor('check'))], on_outcome: actor('hook') },
    ...{ deliver: 'merge', rounds: 2, proof: 'off', host_timeout: HOST_TIMEOUT_MS / 1000, grace: '1s' },
  };
  const repo = await world.repo({ config });
  const dir = join(world.dir, 'origin.git');
  await repo.git('clone', '--bare', '--quiet', '.', dir);
  const tasks = ids.map((id, index) => ({ id, prompt: `Do ${id}.`, needs: index % 4 === 3 ? [ids[index - 2]] : [] }));
  writeFileSync(join(world.dir, 'board.yaml'), JSON.stringify({ tasks }));
  writeFileSync(join(world.dir, 'ledger'), '');
  mkdirSync(join(world.dir, 'go'));
  return async (...args) => (await world.exec('git', args, { cwd: dir, reject: true, lines: true })).stdout;
}
