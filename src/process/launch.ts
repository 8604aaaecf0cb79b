import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { GafferError, messageOf } from '../domain/errors.js';
import { packageFile } from '../files/package.js';
import { runProgram } from '../spawn/index.js';
import type { Order } from './keep.js';
import { isClaimed, type LaunchPlan } from './records.js';
import { type Marker, systemTable } from './table.js';

export { type Cause, type Exit, isClaimed, type LaunchPlan, launchFiles, readExit, type Terminal } from './records.js';

/** Has a keeper run the plan in `dir`, unless one ever did. Resolves once the launch is durably claimed. */
export async function launch(dir: string, plan: LaunchPlan): Promise<void> {
  if (isClaimed(dir)) return;
  // On an unsupported system, this says so.
  systemTable();
  const order: Order = { dir: resolve(dir), plan: portable(plan), marker: newMarker() };
  const { exitCode, stderr } = await startKeeper(order).catch((cause) => {
    if (cause.code !== 'ENOENT') throw cause;
    throw new GafferError('missing_program', `Gaffer needs bash on PATH: ${messageOf(cause)}`, { cause });
  });
  if (isClaimed(dir)) return;
  const reason = stderr.trim() || `its monitor process ended with ${exitCode ?? 'a signal'}`;
  throw new Error(`Could not start the process for ${dir}: ${reason}`);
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

function newMarker(): Required<Marker> {
  const limit = 2 ** 52 + Number(randomBytes(8).readBigUInt64BE() >> 12n);
  return { variable: `GAFFER_LAUNCH_${limit}`, limit };
}

// The keeper carries both markers itself, so its child is marked from the fork on, and never passes through a shell.
function startKeeper(order: Order) {
  const { dir, marker, plan } = order;
  const script = `ulimit -S -x ${marker.limit} 2>/dev/null; exec "$@"`;
  // Without --norc, bash takes a socket on its standard input for a remote login. `dir` is for readers of ps.
  return runProgram(
    ['bash', '--norc', '-c', script, 'bash', process.execPath, packageFile('dist/bin/keeper.cjs'), dir],
    {
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`, [marker.variable]: '1' },
      input: JSON.stringify(order),
      letGo: true,
      terminal: plan.terminal,
    },
  );
}
