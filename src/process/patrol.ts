import type { Descendants } from './descendants.js';
import type { DiskGuard } from './disk.js';
import { limitOutput } from './output.js';
import type { Cause, LaunchPlan, Result } from './records.js';

const BUSY_MS = 50;
const IDLE_MS = 2500;
const SAMPLE_MS = 20_000;
/** A timer that is later than this was not just held up by other work. */
const LATE_MS = 500;

export interface Patrol {
  /** The first limit that the launch passes. */
  breach: Promise<Result>;
  stop(): void;
}

/**
 * Holds a launch to its limits, and samples its descendants. It polls, ever more slowly while nothing is printed: a
 * long timer stands still while the machine sleeps, and Linux gives a user only 128 file watchers by default.
 */
export function patrol(dir: string, plan: LaunchPlan, descendants: Descendants, disk?: DiskGuard): Patrol {
  const startedAt = Date.now();
  const endAt = Math.min(plan.deadline, startedAt + (plan.timeoutMs ?? Number.POSITIVE_INFINITY));
  let timer: NodeJS.Timeout;
  let pause = BUSY_MS;
  let printed = 0;
  let sampleAt = startedAt;
  let dueAt = startedAt + pause;
  let lookedAt = startedAt;
  let asleep = 0;

  const breach = new Promise<Result>((resolve) => {
    const report = (cause: Cause) => resolve({ kind: 'ended', cause });
    timer = setTimeout(function look() {
      const now = Date.now();
      const size = limitOutput(dir, plan.outputLimit);
      if (size > plan.outputLimit) report('output_limit');
      if (disk?.isFilled()) report('disk');
      if (now - dueAt > LATE_MS) asleep += now - lookedAt;
      lookedAt = now;
      if (now >= plan.deadline) report('deadline');
      // Time in which the machine slept says nothing of the process, so it is started again like one that was lost.
      if (now >= endAt && asleep > Math.min((endAt - startedAt) / 4, 30_000)) resolve({ kind: 'lost' });
      if (now >= endAt) report('timeout');
      if (now >= sampleAt) {
        sample(descendants);
        sampleAt = now + Math.min((now - startedAt) / 2, SAMPLE_MS);
      }
      pause = size === printed ? Math.min(pause * 2, IDLE_MS) : BUSY_MS;
      if (disk) pause = Math.max(BUSY_MS, Math.min(pause, disk.safeMs));
      printed = size;
      dueAt = now < endAt ? Math.min(now + pause, endAt) : now + pause;
      timer = setTimeout(look, dueAt - now);
    }, pause);
  });
  return { breach, stop: () => clearTimeout(timer) };
}

function sample(descendants: Descendants): void {
  try {
    descendants.sample();
  } catch {
    // A missed sample is no reason to give up a healthy process. The next one covers the same pids.
  }
}
