// What a run's launches are given inside the sandbox, and what the run makes of a sandbox's failure.
import { existsSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Agent } from '../domain/config.js';
import { ending } from '../domain/outcome.js';
import { readBytes } from '../files/lines.js';
import { packageFile } from '../files/package.js';
import { copyTree, removeTree } from '../files/trees.js';
import { type Exit, type LaunchPlan, launchFiles } from '../process/launch.js';
import { confine } from '../sandbox/confine.js';
import { denialsOf } from '../sandbox/denials.js';
import { failureOf, SandboxFailure, wasBroken } from '../sandbox/failure.js';
import { hasInstalls, privateHome } from '../sandbox/home.js';
import { isConfined } from '../sandbox/policy.js';
import { digest } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';
import { hiddenTestsOf } from './admission/hidden-tests.js';
import { type OpenRun, RunEnded } from './open-run.js';

/** For the launch of an agent. */
export interface Occupant {
  agent: Agent;
  /** Folders that it writes besides its worktree. */
  writable: string[];
}

const failed = ({ message }: SandboxFailure) => new RunEnded(ending('errored', 'sandbox_failed', message));

/** Begins with the worktree's path, so that a set-up's result which names its HOME is put right with that path. */
export const stateOf = (worktree: string) => `${worktree}.sandbox`;

/** Where a worktree has these, its launches use them in place of the repository's, and they go with the worktree. */
const ownCaches = (worktree: string) => join(stateOf(worktree), 'caches');

const sharedCaches = ({ folder, spec }: OpenRun, side: string) =>
  folder.home.path('caches', digest(spec.commonDir), side);

export const emptyCaches = (worktree: string) => mkdir(ownCaches(worktree), { recursive: true });

/** Gives a worktree a copy of the checks' caches, so that it has their packages and can leave nothing in them. */
export async function copyCaches(run: OpenRun, worktree: string): Promise<void> {
  if (!run.config.sandbox) return;
  await removeTree(ownCaches(worktree));
  await emptyCaches(worktree);
  // Another run's check may be changing them, and what a cache lacks is fetched again.
  await copyTree(`${sharedCaches(run, 'checks')}/.`, ownCaches(worktree)).catch(() => {});
}

/** Whether a set-up has put part of its result in its private home, which no other worktree has. */
export const hasInstalledInHome = async (run: OpenRun, worktree: string): Promise<boolean> =>
  run.config.sandbox !== undefined && hasInstalls(privateHome(stateOf(worktree)));

export const readByEveryLaunch = (commonDir: string): string[] => [
  ...['objects', 'lfs/objects'].map((name) => join(commonDir, name)),
  ...['python', 'package.json', 'dist/bin'].map(packageFile),
];

/** The plan as it is, or confined, as the run's configuration says. */
export async function sandboxed(run: OpenRun, dir: string, plan: LaunchPlan, occupant?: Occupant): Promise<LaunchPlan> {
  const { sandbox, setup, checks } = run.config;
  if (!sandbox) return plan;
  const { checkout, commonDir } = run.spec;
  const { home, workDir } = run.folder;
  const { argv, cwd, env } = plan;
  // The coder has caches of its own, so that what it does to a package cannot decide a check.
  const side = cwd === run.worktree('coder').dir ? 'coder' : occupant ? undefined : 'checks';
  const ofLaunch = [launchFiles(dir).inbox, join(dir, 'prompt.md'), join(dir, 'turn.json')];
  const confined = await confine(dir, {
    argv,
    cwd,
    env,
    sandbox,
    submitted: run.env,
    checkout,
    agent: occupant?.agent,
    commands: [setup ?? '', ...checks.map(({ command }) => command)],
    read: [
      ...readByEveryLaunch(commonDir),
      ...ofLaunch,
      ...(occupant && side === 'coder' ? logsNamedToCoder(run) : []),
    ],
    write: [`${cwd}.git`, ...(occupant?.writable ?? [])],
    hide: [home.dir, dirname(workDir), hiddenTestsOf(run.spec) ?? []].flat(),
    state: stateOf(cwd),
    sessions: occupant && side === 'coder' ? await sessionsOf(run) : undefined,
    logins: home.path('logins'),
    caches: existsSync(ownCaches(cwd)) ? ownCaches(cwd) : side && sharedCaches(run, side),
  }).catch((error) => Promise.reject(error instanceof SandboxFailure ? failed(error) : error));
  return { ...plan, ...confined };
}

/** The logs of set-ups and checks that feedback has pointed to, in this run or in the one that it retries. */
function logsNamedToCoder({ folder, spec }: OpenRun): string[] {
  const prompts = folder.events
    .of('agent.started')
    .flatMap(({ role, launch }) => (role === 'coder' ? readBytes(folder.path('launches', launch, 'prompt.md'), 0) : []))
    .join('\n');
  const runs = [folder, ...(spec.retry ? [new RunFolder(folder.home, spec.retry.of)] : [])];
  const logs = runs.flatMap((run) =>
    run.events
      .of('command.started')
      .filter(({ purpose }) => ['setup', 'baseline', 'check', 'proof'].includes(purpose))
      .map(({ launch }) => launchFiles(run.path('launches', launch)).stdout),
  );
  return logs.filter((log) => prompts.includes(log));
}

/** A retry starts with a copy of the conversations before it. Without one, its coder just begins a new conversation. */
async function sessionsOf({ folder, spec }: OpenRun): Promise<string> {
  const sessions = folder.path('sessions');
  if (spec.retry?.conversation && !existsSync(sessions)) {
    const earlier = new RunFolder(folder.home, spec.retry.of).path('sessions');
    await cp(earlier, sessions, { recursive: true, verbatimSymlinks: true }).catch(() => {});
  }
  return sessions;
}

/**
 * Ends the run if the sandbox did not start, which is no fault of the command. Else warns of what it refused, and
 * answers with the exit. A launch whose sandbox was killed is lost, like one whose keeper was.
 */
export function heedSandbox(run: OpenRun, dir: string, exit: Exit): Exit {
  if (!isConfined(dir)) return exit;
  if (wasBroken(dir, exit)) return { kind: 'lost', at: exit.at, durationMs: exit.durationMs };
  const failure = failureOf(dir, exit);
  if (failure) throw failed(failure);
  for (const message of denialsOf(dir)) run.warn({ kind: 'sandbox_denied', message });
  return exit;
}
