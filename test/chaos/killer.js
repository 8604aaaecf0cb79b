import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../world/processes.js';

export const VICTIMS = ['worker', 'temporal', 'keeper', 'cli'];
export const PHASES = ['queued', 'preflight', 'coding', 'verifying', 'judging', 'delivering', 'ending', 'announcing'];

/** A third loss would spend a launch's budget, and rightly end its run as errored. */
const KEEPERS_PER_RUN = 2;
const LATEST_MS = 600;
const STUCK_MS = 300_000;

/** Each hand has a kill for every phase, and four hands pair every victim with every phase. */
export function* hands(random) {
  for (;;) {
    const phases = random.shuffled(PHASES);
    for (const turn of VICTIMS.keys()) {
      yield phases.map((phase, index) => {
        const victim = VICTIMS[(index + turn) % VICTIMS.length];
        const keeperless = victim === 'keeper' && ['queued', 'delivering'].includes(phase);
        // Most kills wait for the service to be back at work. The others may hit it as it recovers.
        return {
          phase,
          victim: keeperless ? 'worker' : victim,
          afterMs: random.below(LATEST_MS),
          eager: !random.below(3),
        };
      });
    }
  }
}

/** Sends SIGKILL to a victim when some task has been in the chosen phase for the chosen time. */
export class Killer {
  kills = [];
  #seen = new Map();
  #outageAt = 0;

  constructor(world, tasks, onKill) {
    Object.assign(this, { world, tasks, onKill });
  }

  async play(hand, signal) {
    const left = new Set(hand);
    for (const giveUpAt = Date.now() + STUCK_MS; left.size > 0 && !signal.aborted; await sleep(10)) {
      if (Date.now() > giveUpAt) throw new Error(`No run came to these kills: ${JSON.stringify([...left])}`);
      for (const task of this.tasks) {
        const { phase, since } = this.#observe(task, left);
        const kill = [...left].find((it) => it.phase === phase && Date.now() >= since + it.afterMs);
        if (kill && (await this.#strike(kill, task, since))) left.delete(kill);
      }
    }
  }

  #observe(task, left) {
    const [last, { phase }] = [this.#seen.get(task), task];
    if (last && last.phase === phase) return last;
    // That phase was over before its kill was due, so the kill comes sooner next time.
    for (const kill of left) {
      if (kill.phase === last?.phase) kill.afterMs = Math.floor(kill.afterMs / 4);
    }
    return this.#seen.set(task, { phase, since: Date.now() }).get(task);
  }

  async #strike({ victim, phase, eager }, task, since) {
    const isService = victim === 'worker' || victim === 'temporal';
    if (isService && !eager && since < this.#outageAt) return false;
    const target = isService ? (await this.world.client.status())[victim] : await targetIn(task, victim);
    if (!target?.pid || task.phase !== phase) return false;
    try {
      process.kill(target.pid, 'SIGKILL');
    } catch {
      return false;
    }
    if (isService) this.#outageAt = Date.now();
    if (victim === 'keeper') task.killedKeepers.push(target.launch);
    this.kills.push({ victim, phase, task: task.id });
    this.onKill(this.kills.at(-1));
    return true;
  }
}

/** Keepers are found with ps, so that one which has not yet claimed its launch can be hit too. */
async function targetIn(task, victim) {
  if (victim === 'cli') return { pid: [...task.commands].map(({ pid }) => pid).findLast(isAlive) };
  if (task.killedKeepers.length >= KEEPERS_PER_RUN) return undefined;
  const { stdout } = await task.world.exec('ps', ['-A', '-ww', '-o', 'pid=,args='], { lines: true });
  const launches = `${task.folder.path('launches')}/`;
  const line = stdout.find((it) => it.includes(`keeper.js ${launches}`));
  return line && { pid: Number.parseInt(line, 10), launch: line.split(launches)[1] };
}
