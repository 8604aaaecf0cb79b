import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import prettyMs from 'pretty-ms';
import { carryOn } from '../board/carry-on.js';
import { assertBoardChecked, type BoardDraft, createBoard } from '../board/create.js';
import { createBranch, withOnePullRequest } from '../board/one-pr.js';
import { askWriteBack, canBeMarked, protectingMarks } from '../board/write-back.js';
import { loadBoard } from '../config/board.js';
import { planBoard } from '../config/board-plan.js';
import { parseTask } from '../config/task-schema.js';
import { invalid, quoted } from '../config/validate.js';
import { DEFAULT_JOBS, MOST_JOBS, type PlannedTask } from '../domain/board.js';
import { isChosen, limitOf, TOTAL_BUDGET } from '../domain/budget.js';
import type { DeliveryMode } from '../domain/config.js';
import { invalidInput, refused } from '../domain/errors.js';
import { isObject } from '../domain/is-object.js';
import { isUrl } from '../domain/repo-name.js';
import { noticeOfSandbox } from '../domain/sandbox.js';
import type { Source } from '../domain/spec.js';
import { plural, shellLine, some } from '../domain/text.js';
import { tasksLabelled } from '../forge/rules/issues.js';
import type { Env } from '../git/git.js';
import { unpriced } from '../run/admission/agents.js';
import { withOwnCoder } from '../run/admission/own-coder.js';
import { assertChecked } from '../run/admission/safeguards.js';
import { readSource } from '../run/admission/source.js';
import { assertDeliverable, trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { BoardFolder } from '../store/board-folder.js';
import type { BoardOptions, BoardRetryOptions } from './board.js';
import type { ClientContext } from './context.js';

export async function startBoard(context: ClientContext, options: BoardOptions) {
  const env = captureEnvironment(context.env);
  const draft = await arranged(context, await draftBoard(context, options, env), options, env);
  // The service comes first, so that a failure to start it leaves no board.
  await context.revive();
  await context.client();
  options.signal?.throwIfAborted();
  if (draft.whole) await createBranch(draft, env);
  const { board, joined, added = [] } = await createBoard(context.home, draft, env);
  if (options.writeBack) await askWriteBack(board, 'path' in options.tasks ? options.tasks.tag : undefined);
  noticeOfSandbox(board.spec.source.config.sandbox, context.notice);
  if (added.length > 0) context.notice(`Added ${some(added.map(({ id }) => id))} to ${board.id}.`);
  const prompts = new Map(board.spec.tasks.map(({ id, prompt }) => [id, prompt]));
  const reworded = draft.tasks.filter(({ id, prompt }) => prompts.get(id) !== prompt).map(({ id }) => id);
  if (reworded.length > 0) context.notice(`The running board keeps its earlier text of ${some(reworded)}.`);
  return { board, joined };
}

/** The board as `onePr` and `writeBack` make it. */
async function arranged({ home, notice }: ClientContext, plain: BoardDraft, options: BoardOptions, env: Env) {
  const draft = options.onePr ? await withOnePullRequest(home, plain, env) : plain;
  const { base, checkout, config } = draft.source;
  // No task's `done_when` checks the whole.
  if (draft.whole) assertChecked(config);
  if (draft.whole) notice(`The tasks are merged on ${base.ref}, for one pull request to ${draft.whole.base.ref}.`);
  if (!options.writeBack) return draft;
  if (!draft.tasks.some(canBeMarked)) {
    const why = draft.tasks[0]?.format === 'beads' ? 'its file is only an export' : 'the tasks come from no file';
    notice(`Nothing will be written back, since ${why}.`);
  }
  return { ...draft, tasks: protectingMarks(draft.tasks, checkout) };
}

export async function retryBoard(context: ClientContext, board: BoardFolder, options: BoardRetryOptions) {
  assertBudget(options.totalBudget);
  if (board.spec.server !== (await context.server()).name) {
    throw refused(`${board.id} runs on another Temporal server: ${board.spec.server}.`);
  }
  await context.revive();
  options.signal?.throwIfAborted();
  const { failed, stale, unstarted, asking } = await carryOn(board, options, captureEnvironment(context.env));
  noticeOfSandbox(board.spec.source.config.sandbox, context.notice);
  const said = [
    failed.length > 0 && `Retrying ${some(failed, 20)}.`,
    stale.length > 0 && `Bringing ${some(stale, 20)} up to date.`,
    unstarted.length > 0 && `Starting ${some(unstarted, 20)}.`,
  ];
  context.notice(said.filter(Boolean).join(' ') || 'The board has nothing to retry.');
  for (const task of asking) {
    const runId = board.ledger.newestRunOf(task);
    context.notice(`${task} waits for your answer: ${shellLine('gaffer', 'retry', runId, 'your answer')}`);
  }
}

function assertBudget(dollars: unknown): void {
  if (dollars === undefined || dollars === 'none' || (Number.isFinite(dollars) && (dollars as number) > 0)) return;
  throw invalidInput(`"totalBudget" must be a number of dollars above 0, or "none", not ${dollars}.`);
}

export async function dryRunBoard(context: ClientContext, options: BoardOptions): Promise<PlannedTask[]> {
  const env = captureEnvironment(context.env);
  const draft = await draftBoard(context, options, env);
  const { dryRun } = await import('../board/dry-run.js');
  return dryRun(context.home, draft, env, context.signal(options.signal));
}

/** Reads and checks the whole board, so that bad input is refused before any task starts. */
async function draftBoard(context: ClientContext, options: BoardOptions, env: Env): Promise<BoardDraft> {
  const { tasks: given, jobs = DEFAULT_JOBS, preflight = true, totalBudget } = options;
  assertBudget(totalBudget);
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MOST_JOBS) {
    throw invalidInput(`"jobs" must be a whole number from 1 to ${MOST_JOBS}, not ${jobs}.`);
  }
  if (options.onePr && (options.deliver ?? 'pr') !== 'pr') {
    throw invalidInput(`--one-pr delivers by pull request. Leave out --deliver ${options.deliver}.`);
  }
  if (options.onePr && options.repo && isUrl(options.repo)) {
    throw invalidInput('--one-pr merges the tasks in a checkout. Clone the repository first.');
  }
  const deliver = options.onePr ? 'pr' : options.deliver;
  const inputs = isObject(given) && 'path' in given ? [given.path] : [];
  const { source, picked } = await readSource({ ...options, deliver, home: context.home, env, inputs });
  if (options.config && isUrl(source.repo)) {
    throw invalidInput('The hosts that serve a URL read its own gaffer.toml. Leave out --config.');
  }
  for (const choice of picked) context.notice(choice);
  const written = await readTasks(given, source, options.onePr ? 'merge' : source.config.deliver, env, context.notice);
  await assertBoardChecked({ source, ...written }, env);
  const asking = written.tasks.filter(({ finished }) => !finished && !isUrl(source.repo));
  for (const task of asking) await withOwnCoder(source, task, { home: context.home, env });
  const warnings = [...source.warnings, ...(await assertDeliverable(source, env))];
  const total = limitOf(totalBudget ?? TOTAL_BUDGET);
  context.notice(mostSpent(written.tasks.filter(({ finished }) => !finished).length, source, total));
  const { agent, fallbacks, rivals = [], reviewers } = source.config;
  // Each run warns of its own budget, but knows nothing of the board's.
  for (const { message } of unpriced(isChosen(undefined, total), [agent, ...fallbacks, ...rivals, ...reviewers]))
    context.notice(`Warning: ${message}`);
  const { name: server } = await context.server();
  return { ...written, server, source: { ...source, warnings }, jobs, preflight, totalBudget };
}

async function readTasks(
  given: BoardOptions['tasks'],
  source: Source,
  deliver: DeliveryMode,
  env: Env,
  notice: ClientContext['notice'],
): Promise<Pick<BoardDraft, 'name' | 'folder' | 'origin' | 'tasks'>> {
  if (Array.isArray(given)) return { name: 'Board', tasks: planBoard(given.map(parseTask), deliver) };
  if (isObject(given) && 'path' in given) {
    const tasks = await loadBoard(given.path, { deliver, tag: given.tag, notice });
    const folder = statSync(given.path).isDirectory() ? resolve(given.path) : undefined;
    return { name: given.path, folder, origin: [resolve(given.path), given.tag].join('#'), tasks };
  }
  if (!(isObject(given) && 'label' in given)) {
    throw invalid('The board', '"tasks" must be a list of tasks, { path } or { label }.');
  }
  const name = `Issues labelled ${quoted(given.label)}`;
  const issues = await tasksLabelled(await trackerOf(source, env), given.label);
  if (issues.length === 0) throw invalidInput(`No open issue is labelled ${quoted(given.label)}.`);
  return { name, origin: name, tasks: planBoard(issues.map(parseTask), deliver, () => name) };
}

function mostSpent(tasks: number, { config: { budget_usd, rounds, timeout } }: Source, total?: number): string {
  const each = `${plural(tasks, 'task')}, each with up to ${plural(rounds, 'round')} and ${prettyMs(timeout)}`;
  if (total !== undefined && total < tasks * (budget_usd ?? Number.POSITIVE_INFINITY))
    return `${each}. The board stops paying for agents at $${total.toFixed(2)} in all.`;
  if (budget_usd === undefined) return `${each}. There is no limit on what they spend: set budget_usd for one.`;
  return `${each}. At $${budget_usd.toFixed(2)} each, the board's budget is at most $${(tasks * budget_usd).toFixed(2)}.`;
}
