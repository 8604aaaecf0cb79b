// A start or a retry that finds its task taken joins that run, but only if nothing that it asks would be lost.

import { refused } from '../../domain/errors.js';
import type { Spec } from '../../domain/spec.js';
import type { Task } from '../../domain/task.js';
import { digest } from '../../store/home.js';
import type { RunFolder } from '../../store/run-folder.js';
import { lineOf } from '../../store/succession.js';
import { guidanceOf } from '../agent/briefing.js';

const askOf = ({ prompt, background, done_when, paths, hidden_tests }: Task): string =>
  digest(prompt, background, done_when, paths, hidden_tests);
const checksOf = ({ config }: Spec): string => digest(config.checks.map(({ command }) => command));

export function assertJoinable(asked: Spec, holder: RunFolder): void {
  const live = holder.spec;
  if (asked.mode === 'merge' || live.mode === 'merge') return;
  const going = `The task ${asked.task.id} is running already, as run ${holder.id}`;
  const heard = guidanceOf(holder);
  if (asked.retry?.guidance.some((text) => !heard.includes(text))) {
    throw refused(`${going}, and that would not receive your text. Steer it, or stop it first.`);
  }
  const other =
    askOf(asked.task) !== askOf(live.task) ? 'another text' : checksOf(asked) !== checksOf(live) && 'other checks';
  if (other && !(asked.retry && lineOf(asked) === lineOf(live))) {
    throw refused(`${going}, with ${other}. Wait for that, stop it, or give this task another id.`);
  }
}

/** A retry that was drafted while another began and ended would drop that one's work. */
export function assertFollows(retry: Spec, earlier: RunFolder[]): void {
  const last = retry.retry && earlier.findLast((run) => run.has('spec') && lineOf(run.spec) === lineOf(retry));
  // The task's ref has put a run from a checkpoint in its place already.
  if (!last || last.id === retry.retry?.of || retry.retry?.carried) return;
  throw refused(`The task was retried meanwhile, as run ${last.id}. Look at that first: gaffer show ${last.id}`);
}
