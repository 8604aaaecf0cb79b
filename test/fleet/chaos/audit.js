import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../world/processes.js';

const namesIn = (dir) => (existsSync(dir) ? readdirSync(dir) : []);

/** The runs in a home, by its files alone. */
const runsIn = (home) =>
  namesIn(join(home, 'runs')).flatMap((id) => {
    const path = (name) => join(home, 'runs', id, `${name}.json`);
    const read = (name) => existsSync(path(name)) && JSON.parse(readFileSync(path(name), 'utf8'));
    return read('spec') ? { id, spec: read('spec'), outcome: read('outcome'), isReleased: !!read('released') } : [];
  });

/** The promises that were broken, by what git, the actors' ledger, the homes and the kernel say. It ends the workers. */
export async function audit({ world, board, machines, origin, ledger }) {
  const broken = [];
  const living = () => machines.flatMap(({ home }) => runsIn(home));
  await eventually(() => living().every(({ isReleased }) => isReleased), { everyMs: 500 }).catch(() => {});
  for (const machine of machines) await machine.endWorker('SIGTERM');
  const left = () => machines.flatMap((machine) => machine.processes().map((it) => `${machine.name} still runs ${it}`));
  await eventually(() => left().length === 0, { withinMs: 10_000 }).catch(() => broken.push(...left()));

  const landed = await origin('log', 'main', '--format=%(trailers:key=Gaffer-Task,valueonly,separator=%x20)');
  for (const { id, status, message } of board.tasks) {
    if (status !== 'shipped') broken.push(`${id} is ${status}: ${message}`);
    const times = landed.filter((task) => task === id).length;
    if (times !== 1) broken.push(`${id} landed ${times} times`);
    const halves = await origin('show', `main:${id}.1`, `main:${id}.2`).catch(() => []);
    if (halves.join() !== 'done,done') broken.push(`${id} is not whole on main`);
  }
  for (const ref of await origin('for-each-ref', '--format=%(refname)')) {
    if (ref !== 'refs/heads/main') broken.push(`${ref} is left at the remote`);
  }

  for (const { id, spec, outcome, isReleased } of living()) {
    if (!isReleased) broken.push(`run ${id} on ${spec.host} has not been released`);
    else if (outcome.status !== 'shipped' && outcome.reason !== 'moved') {
      broken.push(`run ${id} of ${spec.task.id} on ${spec.host} ended ${outcome.reason}: ${outcome.message}`);
    }
  }
  const seen = new Set();
  let turns = 0;
  for (const [role, what, half, host] of ledger()) {
    if (role === 'hook' && seen.has(`hook ${what} -`)) broken.push(`${what} was announced twice`);
    if (role === 'coder' && seen.has(`check ${what} ${half}`))
      broken.push(`${host} paid for round ${half} of ${what} again`);
    if (role === 'coder') turns++;
    seen.add(`${role} ${what} ${half}`);
  }

  const homes = namesIn(world.dir).filter((name) => existsSync(join(world.dir, name, 'host.json')));
  const runs = homes.flatMap((name) => runsIn(join(world.dir, name)));
  return { broken, runs: runs.length, moves: runs.filter(({ spec }) => spec.retry).length, turns };
}
