import { relative } from 'node:path';
import { LIMITS } from '../domain/limits.js';
import { type Ending, EXPIRED, ending } from '../domain/outcome.js';
import { short, slug, some } from '../domain/text.js';
import type { Env } from '../git/git.js';
import { awaitExit } from '../process/custody.js';
import { type Exit, isClaimed, type LaunchPlan, launch } from '../process/launch.js';
import { digest } from '../store/home.js';
import { Slot } from '../store/slots.js';
import { environmentIn } from './environment/worktree.js';
import { type OpenRun, RunEnded } from './open-run.js';
import { heedSandbox, type Occupant, sandboxed, stateOf } from './sandboxed.js';

export interface LaunchName {
  round: number;
  role: string;
  name: string;
  commit: string;
  /** Tells apart launches that are otherwise alike, such as a check and its rerun. */
  variant?: string;
}

/** The name of a launch's folder. The generation rises only once the launch before it is proved gone. */
export function launchKey({ round, role, name, commit, variant }: LaunchName, generation: number): string {
  // The digest keeps apart names that differ only in what a file name cannot, or on some systems does not, hold.
  const safe = /^[a-z0-9]{1,40}$/.test(name) ? name : `${slug(name)}-${digest(name).slice(0, 6)}`;
  return [String(round), role, name !== role && safe, variant, short(commit), generation].filter(Boolean).join('.');
}

/** Without --norc, bash takes a socket on stdin for a remote login, and reads ~/.bashrc. */
export const bash = (command: string): string[] => ['bash', '--norc', '-o', 'pipefail', '-c', '--', command];

export type Command = Pick<
  LaunchPlan,
  'argv' | 'cwd' | 'stdin' | 'joinOutput' | 'timeoutMs' | 'cancelThroughInbox' | 'terminal'
> & {
  round: number;
  env?: Env;
  occupant?: Occupant;
};

/** Starts a process under a keeper, unless this launch was ever started. */
export async function startLaunch(run: OpenRun, key: string, request: Command): Promise<void> {
  const { round, env, occupant, ...command } = request;
  const dir = run.launchDir(key);
  if (isClaimed(dir)) return;
  // After a power cut, the events must still tell of every process that may have left work.
  await run.events.flush();
  run.assertOpen();
  const { checkout, editable } = run.spec;
  const plan: LaunchPlan = {
    ...command,
    env: {
      ...environmentIn({ worktree: command.cwd, checkout, env: run.env, editable }),
      GAFFER_RUN_ID: run.spec.id,
      GAFFER_TASK_ID: run.spec.task.id,
      GAFFER_ROUND: String(round),
      GAFFER_DEADLINE: run.spec.deadline,
      GAFFER_SLOT: String(new Slot(run.folder, 'runs').tryTake()),
      ...env,
    },
    deadline: run.deadline,
    graceMs: run.config.grace,
    outputLimit: LIMITS.outputBytes,
    fence: run.folder.file('ending'),
    own: command.terminal ? undefined : [command.cwd, stateOf(command.cwd)],
  };
  // What a person runs by hand is their own affair. An agent is confined whoever talks to it.
  await launch(dir, plan.terminal && !occupant ? plan : await sandboxed(run, dir, plan, occupant));
}

/** Waits for a launch to exit. An exit that the run's own ending caused is no result, and ends the phase. */
export async function awaitLaunch(run: OpenRun, key: string): Promise<Exit> {
  const exit = await awaitExit(run.launchDir(key), { signal: run.signal });
  if (exit.kind === 'ended' && exit.cause === 'deadline') throw new RunEnded(EXPIRED);
  if (exit.kind === 'ended' && exit.cause === 'disk') throw new RunEnded(diskFull(run, key, exit.removed));
  run.assertOpen();
  return heedSandbox(run, run.launchDir(key), exit);
}

function diskFull({ folder }: OpenRun, key: string, removed: string[] = []): Ending {
  const files = some(removed.map((path) => relative(folder.workDir, path).replace(/^[^./][^/]*\//, '')));
  const made = files ? ` To make room, its new ${files} had to go.` : '';
  return ending(
    'stopped',
    'disk_full',
    `Its ${key.split('.')[1]} was filling the disk that other runs need too.${made}`,
  );
}

/** True for a process that was cut off through no act of its own, as when its keeper died or the machine shut down. */
export const wasLost = (exit: Exit): boolean =>
  exit.kind === 'lost' || (exit.kind === 'ended' && exit.cause === 'requested');
