import { type CheckRun, describeResult } from '../../domain/check.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { launchKey } from '../launches.js';
import type { OpenRun } from '../open-run.js';
import type { CommandRequest } from './command.js';
import { logTail, runCommand } from './command.js';
import { copyInto } from './copy.js';
import { keepResult, keptSetUp, reuseResult, stage, type WorktreeUser } from './reuse.js';
import { inputsOf } from './setup-inputs.js';

interface Occasion {
  side: WorktreeUser;
  round: number;
  commit: string;
  /** Tells apart two occasions that are otherwise alike. */
  variant?: string;
}

/** Sets a fresh worktree up. Answers with the set-up's failure, in the form of a blocking check. */
export async function setUp(run: OpenRun, occasion: Occasion): Promise<CheckRun | undefined> {
  const { setup, setup_inputs, cache } = run.config;
  const { side, round, commit } = occasion;
  if (!setup) return undefined;
  const request = requestFor(run, setup, occasion);
  const launch = launchKey({ ...request, role: 'setup' }, 1);
  const inputs = setup_inputs && (await run.once(`${launch}.inputs`, () => inputsOf(run, run.worktree(side), commit)));
  if (!inputs) return runSetUp(run, request);
  if (run.stored(`${launch}.in-place`)) return undefined;

  // Only what no coder of this run has written or run in is kept for others.
  const kept = keptSetUp(run, inputs, side);
  const isPristine =
    commit === run.spec.base.commit && (cache.length === 0 || side !== 'check' || (round === 0 && !occasion.variant));
  const make = async () => {
    if (kept.read()) return undefined;
    const failed = await runSetUp(run, request);
    if (!failed) await keepResult(run, inputs, side, commit);
    return failed;
  };
  let failed = isPristine && !kept.read() ? await kept.locked(make, run.signal) : undefined;
  // A set-up that has begun must be seen out, whatever another run has kept meanwhile.
  const hasBegun = run.events.has('command.started', launch);
  if (!failed && (hasBegun || !(await reuseResult(run, inputs, side)))) failed = await runSetUp(run, request);
  if (!failed) await run.once(`${launch}.in-place`, () => true);
  return failed;
}

/** Has a copy of the set-up ready for the next check, so that this takes none of the time after the coder. */
export async function stageForCheck(run: OpenRun): Promise<void> {
  const { setup, setup_inputs, checks } = run.config;
  if (!setup || !setup_inputs || checks.length === 0) return;
  const request = requestFor(run, setup, { side: 'coder', round: 1, commit: run.spec.start });
  const inputs = run.stored(`${launchKey({ ...request, role: 'setup' }, 1)}.inputs`);
  if (inputs) await stage(run, inputs, 'check');
}

const requestFor = (run: OpenRun, command: string, { side, round, commit, variant }: Occasion): CommandRequest => ({
  ...{ purpose: 'setup', name: 'setup', command, round, commit },
  variant: variant ? `${side}-${variant}` : side,
  cwd: run.worktree(side).dir,
  before: async (generation) => {
    if (generation > 1) await run.guarded(() => startClean(run, side, commit));
  },
});

/** A set-up that was cut off may have left what it would take for its finished result, as `[ -d deps ] || install` does. */
async function startClean(run: OpenRun, side: WorktreeUser, commit: string): Promise<void> {
  const worktree = run.worktree(side);
  if (side === 'coder') await worktree.createOn(run.spec.branch, commit);
  else await (side === 'check' ? worktree.resetTo(commit, []) : worktree.createAlone(commit));
  await copyInto(run, worktree);
}

async function runSetUp(run: OpenRun, request: CommandRequest): Promise<CheckRun | undefined> {
  const { result, log, durationMs } = await runCommand(run, request);
  if (result.result === 'passed') return undefined;
  const nothingKnown = { counts: null, failing: [], baseline: null, earlierLogs: [] };
  return { ...result, ...nothingKnown, name: 'setup', command: request.command, severity: 'blocking', log, durationMs };
}

export const setupFailed = (setup: CheckRun): Ending =>
  ending(
    'errored',
    'setup_failed',
    `The set-up "${setup.command}" ${describeResult(setup)}. Its log is ${setup.log}\n${logTail(setup.log, 1000)}`.trim(),
  );
