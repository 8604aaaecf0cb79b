import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import prettyMs from 'pretty-ms';
import { DEFAULT_JOBS, MOST_JOBS, type PlannedTask } from '../domain/board.js';
import { planBoard } from '../domain/board-plan.js';
import { GafferError } from '../domain/errors.js';
import type { Task } from '../domain/task.js';
import { parseTask } from '../domain/task-schema.js';
import { plural } from '../domain/text.js';
import { invalid, quoted } from '../domain/validate.js';
import type { Env } from '../git/git.js';
import { readSource, type Source } from '../run/admission/source.js';
import { type BoardDraft, createBoard } from '../run/board/create.js';
import { spreads } from '../run/board/folder.js';
import { assertDeliverable, gitHubOf } from '../run/delivery/github.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { loadBoard } from '../run/input/board.js';
import type { BoardOptions } from './board.js';
import type { Session } from './session.js';

export async function startBoard(session: Session, options: BoardOptions) {
  const env = captureEnvironment(session.env);
  const draft = await draftBoard(session, options, env);
  // The service comes first, so that a failure to start it leaves no board.
  await session.revive();
  await session.client();
  options.signal?.throwIfAborted();
  return createBoard(session.home, draft, env);
}

export async function rehearseBoard(session: Session, options: BoardOptions): Promise<PlannedTask[]> {
  const env = captureEnvironment(session.env);
  const draft = await draftBoard(session, options, env);
  const { dryRun } = await import('../run/board/dry-run.js');
  return dryRun(session.home, draft, env, session.signal(options.signal));
}

/** Reads and checks the whole board, so that bad input is refused before any task starts. */
async function draftBoard(session: Session, options: BoardOptions, env: Env): Promise<BoardDraft> {
  const { tasks: given, jobs = DEFAULT_JOBS, preflight = true } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS) {
    throw new GafferError('invalid_input', `"jobs" must be a whole number from 1 to ${MOST_JOBS}, not ${jobs}.`);
  }
  const inputs = given instanceof Object && 'path' in given ? [given.path] : [];
  const { source, picked } = await readSource({ ...options, home: session.home, env, inputs });
  if (options.config && spreads({ source })) {
    throw new GafferError('invalid_input', 'The hosts that serve a URL read its own gaffer.toml. Leave out --config.');
  }
  for (const choice of picked) session.notice(choice);
  const written = await readTasks(given, source, env);
  const warnings = [...source.warnings, ...(await assertDeliverable(source, env))];
  session.notice(mostSpent(written.tasks.length, source));
  const { name: server } = await session.server();
  return { ...written, server, source: { ...source, warnings }, jobs, preflight };
}

async function readTasks(
  given: BoardOptions['tasks'],
  source: Source,
  env: Env,
): Promise<{ name: string; folder?: string; tasks: Task[] }> {
  const { deliver } = source.config;
  if (Array.isArray(given)) return { name: 'Board', tasks: planBoard(given.map(parseTask), deliver) };
  if (given instanceof Object && 'path' in given) {
    const tasks = await loadBoard(given.path, { deliver });
    return { name: given.path, folder: statSync(given.path).isDirectory() ? resolve(given.path) : undefined, tasks };
  }
  if (!(given instanceof Object && 'label' in given)) {
    throw invalid('The board', '"tasks" must be a list of tasks, { path } or { label }.');
  }
  const name = `Issues labelled ${quoted(given.label)}`;
  const issues = await (await gitHubOf(source, env)).issuesLabelled(given.label);
  if (issues.length === 0) throw new GafferError('invalid_input', `No open issue is labelled ${quoted(given.label)}.`);
  return { name, tasks: planBoard(issues.map(parseTask), deliver, () => name) };
}

function mostSpent(tasks: number, { config: { budget_usd, rounds, timeout } }: Source): string {
  const each = `${plural(tasks, 'task')}, each with up to ${plural(rounds, 'round')} and ${prettyMs(timeout)}`;
  if (budget_usd === undefined) return `${each}. There is no limit on what they spend: set budget_usd for one.`;
  return `${each}. At $${budget_usd.toFixed(2)} each, the board's budget is at most $${(tasks * budget_usd).toFixed(2)}.`;
}
