import { resolve } from 'node:path';
import { GafferError, messageOf } from '../domain/errors.js';
import { handToKeeper } from './keepers.js';
import { isClaimed, type LaunchPlan } from './records.js';
import { systemTable } from './table.js';

export { type Cause, type Exit, isClaimed, type LaunchPlan, launchFiles, readExit, type Terminal } from './records.js';

/** Has a keeper run the plan in `dir`, unless one ever did. Resolves once the launch is durably claimed. */
export async function launch(dir: string, plan: LaunchPlan): Promise<void> {
  if (isClaimed(dir)) return;
  // On an unsupported system, this says so.
  systemTable();
  const reason = await handToKeeper(resolve(dir), portable(plan)).catch((cause) => {
    if (cause.code !== 'ENOENT') throw cause;
    throw new GafferError('missing_program', `Gaffer needs bash on PATH: ${messageOf(cause)}`, { cause });
  });
  if (!isClaimed(dir)) throw new Error(`Could not start the process for ${dir}: ${reason}`);
}

/** The keeper works in another folder, and JSON has no infinity. */
function portable(plan: LaunchPlan): LaunchPlan {
  return {
    ...plan,
    cwd: resolve(plan.cwd),
    stdin: plan.stdin && resolve(plan.stdin),
    fence: [plan.fence ?? []].flat().map((file) => resolve(file)),
    deadline: Math.min(plan.deadline, Number.MAX_SAFE_INTEGER),
    outputLimit: Math.min(plan.outputLimit, Number.MAX_SAFE_INTEGER),
  };
}
