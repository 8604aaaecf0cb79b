import { dirname, relative } from 'node:path';
import type { CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import type { Task } from '../../domain/task.js';
import { short } from '../../domain/text.js';
import { replaceFile } from '../../files/records.js';
import type { OpenRun } from '../open-run.js';
import { findSymbol } from './symbols.js';

const NAME = 'done_when';
const TIMEOUT_MS = 30 * 60_000;

export function hasDoneWhen({ done_when: { files, symbols, command } }: Task): boolean {
  return Boolean(command) || files.length + symbols.length > 0;
}

/** The task's `done_when.command`, as a check. */
export function doneWhenCommand(run: Pick<OpenRun, 'spec'>): Check | undefined {
  const command = run.spec.mode === 'merge' ? undefined : run.spec.task.done_when.command;
  return command ? { name: NAME, command, severity: 'blocking', timeout: TIMEOUT_MS, retries: 0 } : undefined;
}

/** Looks for the task's files and symbols in a commit. */
export async function lookForItems(run: OpenRun, commit: string): Promise<{ found: string[]; missing: string[] }> {
  const { files, symbols } = run.task.done_when;
  const items = { found: [] as string[], missing: [] as string[] };
  const objects = files.length > 0 ? await run.git.resolve(...files.map((file) => `${commit}:${file}`)) : [];
  for (const [i, file] of files.entries()) items[objects[i] ? 'found' : 'missing'].push(file);
  const tasks = symbols.length > 0 ? await taskFiles(run, commit) : [];
  // A task with a background is part of a plan. The plan's other tasks, and the goal's own file, name its symbols too.
  const proseIsNoEvidence = Boolean(run.task.background) && commit === run.spec.base.commit;
  const counts = (file: string) => !tasks.includes(file) && !(proseIsNoEvidence && /\.(md|markdown)$/i.test(file));
  for (const symbol of symbols) {
    const file = await findSymbol(run.git, commit, symbol, counts);
    if (file) items.found.push(`${symbol} (in ${file})`);
    else items.missing.push(`the symbol ${symbol}`);
  }
  return items;
}

/** A task that mentions a symbol is no evidence of it, and nor are the other tasks of its board or plan. */
async function taskFiles({ task, spec: { board, checkout }, git }: OpenRun, commit: string): Promise<string[]> {
  const own = task.file ? [relative(checkout, task.file)] : [];
  const ofPlan = task.background && own[0]?.includes('/') ? dirname(own[0]) : undefined;
  const folder = board?.folder ? relative(checkout, board.folder) : ofPlan;
  if (folder === undefined || /^\.\.(\/|$)/.test(folder)) return own;
  const inFolder = await git.list(['ls-tree', '-z', '--name-only', commit, ...(folder ? ['--', `${folder}/`] : [])]);
  return [...own, ...inFolder.filter((path) => /\.(md|markdown|ya?ml)$/i.test(path))];
}

/** The task's files and symbols, as a blocking check on a candidate. Undefined if the task names none. */
export async function checkItems(run: OpenRun, commit: string): Promise<CheckRun | undefined> {
  if (run.spec.mode === 'merge') return undefined;
  const { found, missing } = await lookForItems(run, commit);
  if (found.length + missing.length === 0) return undefined;
  const log = run.folder.path(`${NAME}.${short(commit)}.log`);
  await replaceFile(
    log,
    [...found.map((item) => `found: ${item}\n`), ...missing.map((item) => `missing: ${item}\n`)].join(''),
  );
  return {
    ...(missing.length > 0 ? { result: 'failed', exitCode: 1 } : { result: 'passed', exitCode: 0 }),
    error: null,
    name: NAME,
    command: "the task's files and symbols",
    severity: 'blocking',
    counts: null,
    failing: missing.map((name) => ({ name, message: 'is missing' })),
    baseline: null,
    log,
    earlierLogs: [],
    durationMs: 0,
  };
}
