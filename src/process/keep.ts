import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, existsSync, mkdirSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { codeOf, isShortage, messageOf } from '../domain/errors.js';
import { conclude, descendantsOf } from './conclude.js';
import type { Descendants } from './descendants.js';
import { DiskGuard } from './disk.js';
import { type Identity, identify } from './identity.js';
import { patrol } from './patrol.js';
import {
  type Claim,
  custodyDir,
  type Exit,
  type LaunchPlan,
  LENT,
  launchFiles,
  note,
  notedResult,
  type Result,
  writeClaim,
} from './records.js';
import { Relay } from './relay.js';
import type { Marker, ProcessTable } from './table.js';

/** How long a machine that is out of processes gets to free one. */
const SHORTAGE_MS = 120_000;

/** What a keeper is sent for each launch. */
export interface Order {
  dir: string;
  plan: LaunchPlan;
  marker: Marker;
}

/** Claims a launch for this process. Undefined when another keeper came first. */
export async function claimLaunch({ dir, plan, marker }: Order, table: ProcessTable): Promise<Claim | undefined> {
  mkdirSync(custodyDir(dir), { recursive: true, mode: 0o700 });
  for (const file of Object.values(launchFiles(dir))) appendFileSync(file, '', { mode: 0o600 });
  const { graceMs, outputLimit, cancelThroughInbox, scratch } = plan;
  const keeper = identify(process.pid, table) as Identity;
  const claim = { keeper, marker, at: Date.now(), graceMs, outputLimit, cancelThroughInbox, scratch };
  return (await writeClaim(dir, claim)) ? claim : undefined;
}

/** Runs a claimed launch to its exit record. `request` is aborted to ask for its end. */
export async function keep(order: Order, claim: Claim, table: ProcessTable, request: AbortSignal): Promise<Exit> {
  const { dir, plan } = order;
  const descendants = descendantsOf(dir, claim, table);
  const relay = new Relay(dir, plan.outputLimit);
  const disk = plan.own && new DiskGuard([...plan.own, ...(plan.scratch ? [plan.scratch] : [])]);
  // The patrol goes on through the ending, so that a flood is cut back during the grace too.
  const { breach, stop } = patrol(dir, plan, descendants, disk);
  try {
    const result =
      refusal(plan, request) ??
      (await Promise.race<Result>([
        run(order, descendants, relay),
        breach,
        once(request, 'abort').then(() => ({ kind: 'ended', cause: 'requested' })),
      ]));
    relay.drain();
    note(dir, { result });
    return await conclude({ dir, claim, descendants, result, relay, disk });
  } finally {
    stop();
    relay.close();
  }
}

// The fence is read after the claim is written, and an ending lists claims after it writes the fence: one sees the other.
function refusal({ fence, deadline }: LaunchPlan, request: AbortSignal): Result | undefined {
  if (request.aborted || [fence ?? []].flat().some(existsSync)) return { kind: 'ended', cause: 'requested' };
  return Date.now() >= deadline ? { kind: 'ended', cause: 'deadline' } : undefined;
}

async function run(order: Order, descendants: Descendants, relay: Relay): Promise<Result> {
  const isOnTerminal = () => order.plan.terminal !== undefined && isatty(LENT[0]);
  const wasOnTerminal = isOnTerminal();
  let child: ChildProcess | undefined;
  for (const giveUpAt = Date.now() + SHORTAGE_MS; !child?.pid; ) {
    try {
      child = start(order, relay);
      if (child.pid === undefined) await once(child, 'spawn');
    } catch (error) {
      if (!isShortage(messageOf(error)) || Date.now() > giveUpAt) return unstarted(order.plan, error);
      await sleep(1000);
      // The launch may have been ended meanwhile, and then nothing may start.
      if (notedResult(order.dir)) return unstarted(order.plan, error);
    }
  }
  const pid = child.pid as number;
  // The child is not reaped before this function yields, so the pid is still its own.
  const entry = descendants.table.entry(pid);
  if (entry) {
    descendants.addFirst(entry);
    note(order.dir, { main: { pid, start: entry.start, boot: descendants.table.boot() } });
  }
  const [code, signal] = await once(child, 'exit');
  descendants.addSession(pid);
  // A program whose terminal was closed may well exit with 0.
  if (wasOnTerminal && !isOnTerminal()) return { kind: 'ended', cause: 'requested' };
  return signal ? { kind: 'signalled', signal } : { kind: 'exited', code };
}

function start({ dir, plan, marker }: Order, relay: Relay): ChildProcess {
  const [program = '', ...args] = plan.argv;
  const options = { cwd: plan.cwd, env: { ...plan.env, [marker.variable]: '1' } };
  if (plan.terminal) return spawn(program, args, { ...options, stdio: LENT });
  const { stdout, stderr } = launchFiles(dir);
  const out = plan.joinOutput ? relay.open() : openSync(stdout, 'a');
  const stdio = [openSync(plan.stdin ?? '/dev/null', 'r'), out, plan.joinOutput ? out : openSync(stderr, 'a')];
  try {
    return spawn(program, args, { ...options, stdio, detached: true });
  } finally {
    for (const fd of plan.joinOutput ? stdio.slice(0, 1) : stdio) closeSync(fd);
  }
}

function unstarted({ argv, cwd, stdin }: LaunchPlan, error: unknown): Result {
  // The system reports these as ENOENT too, which would read as a missing program.
  const missing = [cwd, stdin].find((path) => path && !existsSync(path));
  if (missing) return { kind: 'unstarted', message: `${argv[0]} could not start: ${missing} does not exist` };
  const code = codeOf(error) as string | undefined;
  const reason = code === 'ENOENT' ? 'the program was not found' : messageOf(error);
  return { kind: 'unstarted', code, message: `${argv[0]} could not start: ${reason}` };
}
