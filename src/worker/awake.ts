import { type ChildProcess, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from '../activities/types.js';
import { unreleasedRuns } from '../store/runs.js';

const LOOK_EVERY_MS = 2000;

/** Each holds for as long as `cat` runs, and `cat` ends with its input: a worker that is killed leaves nothing behind. */
const HOLDER: [string, string[]] =
  process.platform === 'darwin'
    ? ['caffeinate', ['-i', 'cat']]
    : ['systemd-inhibit', ['--what=idle', '--who=Gaffer', '--why=A run is live', 'cat']];

/** Keeps the machine from idle sleep while it has a live run, until `signal` is aborted. */
export async function stayAwake({ home, env }: Host, signal: AbortSignal): Promise<void> {
  let holder: ChildProcess | undefined;
  const letGo = () => {
    holder?.stdin?.destroy();
    holder = undefined;
  };
  while (!signal.aborted) {
    if (unreleasedRuns(home).every((run) => run.has('outcome'))) letGo();
    // Where it fails, as in a container, it is not tried again until the next spell of work.
    else holder ??= spawn(...HOLDER, { env, stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
    await sleep(LOOK_EVERY_MS, undefined, { signal, ref: false }).catch(() => {});
  }
  letGo();
}
