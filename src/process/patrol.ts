import type { Descendants } from './descendants.js';
import { limitOutput } from './output.js';
import type { Cause, LaunchPlan } from './records.js';

const BUSY_MS = 50;
const IDLE_MS = 2500;
const SAMPLE_MS = 20_000;

export interface Patrol {
  /** The first limit that the launch passes. */
  breach: Promise<Cause>;
  stop(): void;
}

/**
 * Holds a launch to its limits, and samples its descendants. It polls, ever more slowly while nothing is printed: a
 * long timer stands still while the machine sleeps, and Linux gives a user only 128 file watchers by default.
 */
export function patrol(dir: string, plan: LaunchPlan, descendants: Descendants): Patrol {
  const startedAt = Date.now();
  const endAt = Math.min(plan.deadline, startedAt + (plan.timeoutMs ?? Number.POSITIVE_INFINITY));
  let timer: NodeJS.Timeout;
  let pause = BUSY_MS;
  let printed = 0;
  let sampleAt = startedAt;

  const breach = new Promise<Cause>((report) => {
    timer = setTimeout(function look() {
      const now = Date.now();
      const size = limitOutput(dir, plan.outputLimit);
      if (size > plan.outputLimit) report('output_limit');
      if (now >= endAt) report(endAt === plan.deadline ? 'deadline' : 'timeout');
      if (now >= sampleAt) {
        sample(descendants);
        sampleAt = now + Math.min((now - startedAt) / 2, SAMPLE_MS);
      }
      pause = size === printed ? Math.min(pause * 2, IDLE_MS) : BUSY_MS;
      printed = size;
      timer = setTimeout(look, now < endAt ? Math.min(pause, endAt - now) : pause);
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
