import { randomUUID } from 'node:crypto';
import { messageOf } from '../../domain/errors.js';
import { clip } from '../../domain/text.js';
import { lasts, type Trouble, troubleAfter, type WatchPass } from '../../domain/watch.js';
import { ForgeUnavailable, RateLimited, refusedWith } from '../../forge/errors.js';
import { issuesLabelled, taskIdOf } from '../../forge/rules/issues.js';
import type { Env } from '../../git/git.js';
import { hostingOf } from '../../run/delivery/forge.js';
import { redactor } from '../../run/environment/redact.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { WatchFolder } from '../../store/watch-folder.js';
import { type Pass, WatchedIssue } from './issue.js';
import { type RunWorkflows, WatchRuns } from './runs.js';
import { spentBudget } from './view.js';

/** Runs are limited by `jobs`. This keeps a flood of issues that are declined within the tracker's limit on new comments. */
const MOST_DECLINED = 5;

/** One look at a watch's issues, under its lock. Throws if that failed as a whole, and later passes then hold back. */
export async function watchPass(folder: WatchFolder, workflows: RunWorkflows, signal: AbortSignal): Promise<WatchPass> {
  const done: WatchPass = { started: [], answered: [], stopped: [], declined: [] };
  const [env, earlier] = [folder.read('env'), folder.read('trouble')];
  if (!env) return done;
  if (lasts(earlier)) return { ...done, waitingUntil: earlier.until };
  try {
    await visitIssues(folder, env, done, workflows, signal);
    await folder.write('trouble', undefined);
    return done;
  } catch (error) {
    signal.throwIfAborted();
    const trouble = troubleOf(folder, env, error, earlier);
    await folder.write('trouble', trouble);
    throw new Error(trouble.message);
  }
}

async function visitIssues(
  folder: WatchFolder,
  env: Env,
  done: WatchPass,
  workflows: RunWorkflows,
  signal: AbortSignal,
) {
  const { spec } = folder;
  const { forge, tracker } = await hostingOf(spec.source, env, signal);
  const listed = new Map((await issuesLabelled(tracker, spec.label)).map((issue) => [issue.id, issue]));
  const known = new Map(folder.issues().map((record) => [record.id, record]));
  const spent = spentBudget(folder);
  let coding = 0;
  const pass: Pass = {
    ...{ folder, spec, forge, tracker, done },
    runs: new WatchRuns(folder.home, spec, env, workflows, signal),
    hasRoom: () =>
      coding + done.started.length + done.answered.length < spec.jobs &&
      done.declined.length < MOST_DECLINED &&
      !spent &&
      !folder.read('stopping'),
  };
  const issues = [...new Set([...known.keys(), ...listed.keys()])].map(
    (id) =>
      new WatchedIssue(pass, known.get(id) ?? { id, task: taskIdOf(tracker, id), key: randomUUID() }, listed.get(id)),
  );

  /** One issue's trouble, such as a locked conversation, holds up no other. */
  const attempt = async (issue: WatchedIssue, step: () => Promise<void>) => {
    try {
      await step();
      return true;
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof RateLimited || refusedWith(error, 401)) throw error;
      await issue.note({ trouble: troubleOf(folder, env, error, issue.record.trouble) });
      if (error instanceof ForgeUnavailable) throw error;
      return false;
    }
  };

  // Stops come first: they save money, and free seats.
  for (const issue of issues) await attempt(issue, () => issue.stopIfUnwanted());
  coding = issues.filter(({ run }) => run && holdsSeat(run)).length;
  for (const issue of issues.filter(({ record }) => !lasts(record.trouble))) {
    const advanced = await attempt(issue, () => issue.advance());
    if (advanced && issue.record.trouble) await issue.note({ trouble: undefined });
  }
}

/** A run that only watches its pull request holds nobody up. */
const holdsSeat = (run: RunFolder): boolean => !run.has('outcome') && run.view().waiting?.reason !== 'pull_request';

function troubleOf({ spec }: WatchFolder, env: Env, error: unknown, earlier: Trouble | undefined): Trouble {
  const message = clip(redactor(env)(messageOf(error)), 1000);
  return troubleAfter(earlier, message, spec.everyMs, error instanceof RateLimited ? error.until : undefined);
}
