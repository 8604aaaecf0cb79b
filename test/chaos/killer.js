import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { namesIn } from '../../dist/files/records.js';
import { signal } from '../../dist/process/identity.js';
import { isClaimed, readClaim, readExit } from '../../dist/process/records.js';
import { ticketFor } from '../../dist/run/ticket.js';
import { reset, resetPoints } from '../world/reset.js';

/** These can be hit in any phase. The `workflow` is not killed but reset. */
const AT_ANY_TIME = ['worker', 'temporal', 'keeper', 'cli', 'workflow'];
export const VICTIMS = [...AT_ANY_TIME, 'lander', 'sandbox'];
export const PHASES = 'queued preflight coding verifying judging delivering landing ending announcing'.split(' ');

/** A third loss would spend a launch's budget, and rightly end its run as errored. */
const LOSSES_PER_RUN = 2;
const LATEST_MS = 600;
const STUCK_MS = 600_000;

/** Each hand has a blow for every phase and one each for a lander and a sandbox's helper, and five hands pair every victim with every phase. */
export function* hands(random, sandbox) {
  const blow = (phase, victim) => ({
    phase,
    victim: victim === 'keeper' && ['queued', 'delivering'].includes(phase) ? 'worker' : victim,
    afterMs: random.below(LATEST_MS),
    // Most blows wait for the service to be back at work. The others may hit it as it recovers.
    eager: !random.below(3),
  });
  for (;;) {
    const phases = random.shuffled(PHASES);
    for (const turn of AT_ANY_TIME.keys()) {
      const victimAt = (index) => AT_ANY_TIME[(index + turn) % AT_ANY_TIME.length];
      const inSandbox = sandbox ? [blow(random.pick(['coding', 'verifying', 'judging']), 'sandbox')] : [];
      yield [...phases.map((phase, index) => blow(phase, victimAt(index))), blow('landing', 'lander'), ...inSandbox];
    }
  }
}

/** Sends SIGKILL to a victim, or resets a workflow, when some task has been in the chosen phase for the chosen time. */
export class Killer {
  kills = [];
  #seen = new Map();
  #outageAt = 0;

  constructor(world, tasks, random, onKill) {
    Object.assign(this, { world, tasks, random, onKill });
  }

  async play(hand, over) {
    const left = new Set(hand);
    for (const giveUpAt = Date.now() + STUCK_MS; left.size > 0 && !over.aborted; await sleep(10)) {
      if (Date.now() > giveUpAt) throw new Error(`No run came to these kills: ${JSON.stringify([...left])}`);
      for (const task of this.tasks) {
        const { phase, since } = this.#observe(task, left);
        const kill = [...left].find((it) => it.phase === phase && Date.now() >= since + it.afterMs);
        const struck = kill && (await this.#strike(kill, task, since));
        if (!struck) continue;
        left.delete(kill);
        this.kills.push({ victim: kill.victim, phase, task: task.id, ...struck });
        this.onKill(this.kills.at(-1));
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
    if (victim === 'workflow') return this.#reset(task);
    const isService = victim === 'worker' || victim === 'temporal';
    if (isService && !eager && since < this.#outageAt) return undefined;
    const target = isService
      ? (await this.world.client.status())[victim]
      : await targetIn(task, victim, phase, this.random);
    if (!target?.pid || task.phase !== phase) return undefined;
    try {
      if (!(target.dir ? killIn(target) : process.kill(target.pid, 'SIGKILL'))) return undefined;
    } catch {
      return undefined;
    }
    if (isService) this.#outageAt = Date.now();
    if (target.launch && victim !== 'lander') task.killedKeepers.push(target.launch);
    if (victim === 'lander') task.killedLanders++;
    return { detail: target.helper };
  }

  /** Resets the run's workflow, its board's or its merge queue's, to any event. */
  async #reset({ folder }) {
    if (!folder.has('spec')) return undefined;
    const { board, mergeQueue } = await ticketFor(folder);
    const workflows = Object.entries({ run: folder.spec.workflowId, board, queue: mergeQueue });
    const [kind, workflowId] = this.random.pick(workflows.filter(([, id]) => id));
    try {
      const client = await this.world.temporal();
      return await client.withDeadline(Date.now() + 10_000, async () => {
        const point = this.random.pick(await resetPoints(client, workflowId));
        if (point) await reset(client, point, { forget: !this.random.below(3) });
        return point && { detail: `${kind} to event ${point.eventId}` };
      });
    } catch {
      // It has not begun, or Temporal is not back yet.
      return undefined;
    }
  }
}

async function targetIn(task, victim, phase, random) {
  if (victim === 'cli') return { pid: task.commands.latestPid };
  if (task.killedKeepers.length + task.killedLanders >= LOSSES_PER_RUN) return undefined;
  const launches = task.folder.path(phase === 'landing' ? 'landers' : 'launches');
  const launch = namesIn(launches).find((key) => isClaimed(join(launches, key)) && !readExit(join(launches, key)));
  if (!launch) return undefined;
  const dir = join(launches, launch);
  if (victim === 'keeper') return { dir, launch, pid: readClaim(dir).keeper.pid };
  const { stdout } = await task.world.exec('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { lines: true });
  if (victim === 'lander')
    return {
      pid: Number.parseInt(
        stdout.find((it) => it.includes(`lander.js ${task.repo.dir}/`)),
        10,
      ),
    };
  const helpers = helpersUnder(readClaim(dir).keeper.pid, stdout);
  return helpers.length > 0 ? { dir, launch, ...random.pick(helpers) } : undefined;
}

/** A keeper goes on to other runs' launches, so it is held still until the victim is seen to be this one's. */
function killIn({ dir, pid }) {
  const { keeper } = readClaim(dir);
  if (!signal(keeper, 'SIGSTOP')) return false;
  try {
    return !readExit(dir) && process.kill(pid, 'SIGKILL');
  } finally {
    signal(keeper, 'SIGCONT');
  }
}

/** The warden, bubblewrap and socat among a keeper's descendants. */
function helpersUnder(parent, table) {
  return table.flatMap((line) => {
    const [pid, ppid, program, script] = line.trim().split(/\s+/);
    if (Number(ppid) !== parent) return [];
    const helper = /(bwrap|socat)$/.exec(program)?.[1] ?? /(warden)\.js$/.exec(script)?.[1];
    return [...(helper ? [{ pid: Number(pid), helper }] : []), ...helpersUnder(Number(pid), table)];
  });
}
