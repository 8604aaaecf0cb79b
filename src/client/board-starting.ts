import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import prettyMs from 'pretty-ms';
import { type BoardDraft, createBoard } from '../board/create.js';
import { loadBoard } from '../config/board.js';
import { planBoard } from '../config/board-plan.js';
import { parseTask } from '../config/task-schema.js';
import { invalid, quoted } from '../config/validate.js';
import { DEFAULT_JOBS, MOST_JOBS, type PlannedTask } from '../domain/board.js';
import { invalidInput } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { plural } from '../domain/text.js';
import type { Env } from '../git/git.js';
import { readSource } from '../run/admission/source.js';
import { assertDeliverable, gitHubOf } from '../run/delivery/github.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { BoardOptions } from './board.js';
import type { ClientContext } from './context.js';

export async function startBoard(context: ClientContext, options: BoardOptions) {
  const env = captureEnvironment(context.env);
  const draft = await draftBoard(context, options, env);
  // The service comes first, so that a failure to start it leaves no board.
  await context.revive();
  await context.client();
  options.signal?.throwIfAborted();
  return createBoard(context.home, draft, env);
}

export async function dryRunBoard(context: ClientContext, options: BoardOptions): Promise<PlannedTask[]> {
  const env = captureEnvironment(context.env);
  const draft = await draftBoard(context, options, env);
  const { dryRun } = await import('../board/dry-run.js');
  return dryRun(context.home, draft, env, context.signal(options.signal));
}

/** Reads and checks the whole board, so that bad input is refused before any task starts. */
async function draftBoard(context: ClientContext, options: BoardOptions, env: Env): Promise<BoardDraft> {
  const { tasks: given, jobs = DEFAULT_JOBS, preflight = true } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS) {
    throw invalidInput(`"jobs" must be a whole number from 1 to ${MOST_JOBS}, not ${jobs}.`);
  }
  const inputs = given instanceof Object && 'path' in given ? [given.path] : [];
  const { source, picked } = await readSource({ ...options, home: context.home, env, inputs });
  if (options.config && isUrl(source.repo)) {
    throw invalidInput('The hosts that serve a URL read its own gaffer.toml. Leave out --config.');
  }
  for (const choice of picked) context.notice(choice);
  const written = await readTasks(given, source, env, context.notice);
  const warnings = [...source.warnings, ...(await assertDeliverable(source, env))];
  context.notice(mostSpent(written.tasks.filter(({ finished }) => !finished).length, source));
  const { name: server } = await context.server();
  return { ...written, server, source: { ...source, warnings }, jobs, preflight };
}

async function readTasks(
  given: BoardOptions['tasks'],
  source: Source,
  env: Env,
  notice: ClientContext['notice'],
): Promise<{ name: string; folder?: string; tasks: Task[] }> {
  const { deliver } = source.config;
  if (Array.isArray(given)) return { name: 'Board', tasks: planBoard(given.map(parseTask), deliver) };
  if (given instanceof Object && 'path' in given) {
    const tasks = await loadBoard(given.path, { deliver, tag: given.tag, notice });
    return { name: given.path, folder: statSync(given.path).isDirectory() ? resolve(given.path) : undefined, tasks };
  }
  if (!(given instanceof Object && 'label' in given)) {
    throw invalid('The board', '"tasks" must be a list of tasks, { path } or { label }.');
  }
  const name = `Issues labelled ${quoted(given.label)}`;
  const issues = await (await gitHubOf(source, env)).issuesLabelled(given.label);
  if (issues.length === 0) throw invalidInput(`No open issue is labelled ${quoted(given.label)}.`);
  return { name, tasks: planBoard(issues.map(parseTask), deliver, () => name) };
}

function mostSpent(tasks: number, { config: { budget_usd, rounds, timeout } }: Source): string {
  const each = `${plural(tasks, 'task')}, each with up to ${plural(rounds, 'round')} and ${prettyMs(timeout)}`;
  if (budget_usd === undefined) return `${each}. There is no limit on what they spend: set budget_usd for one.`;
  return `${each}. At $${budget_usd.toFixed(2)} each, the board's budget is at most $${(tasks * budget_usd).toFixed(2)}.`;
}
