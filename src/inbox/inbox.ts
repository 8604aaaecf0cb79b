import { existsSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { INBOX_KINDS, type InboxItem } from '../domain/inbox.js';
import type { Env } from '../git/git.js';
import { isCleared, itemOf } from '../run/inbox-item.js';
import { storedBoards } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';
import { runIds } from '../store/runs.js';
import { foundationsOf, hasShipped, staleness, targetOf } from '../store/succession.js';
import { isAdmitted } from '../store/task-lock.js';
import { Landings } from './landings.js';
import { recall, remember } from './memory.js';
import { unstartedOf } from './unstarted.js';

type Notice = (message: string) => void;

/** All that needs a person, in every repository: the most urgent kind first, and of each kind the oldest first. */
export async function readInbox(home: Home, env: Env, notice: Notice): Promise<InboxItem[]> {
  const memory = recall(home);
  const landings = await Landings.since(memory.looks, env);
  const { open, cleared } = sortOut(home, new Set(memory.cleared), landings.landed, notice);

  for (const runs of byTarget(open)) {
    await landings.lookFor(runs).catch((error) => {
      notice(`Could not look what has landed in ${runs[0].spec.repo}: ${messageOf(error)}`);
    });
  }
  const { landed, looks } = landings;
  // Newest first, since work that has landed brought along all that it was built on.
  for (const run of open) {
    const look = landed.has(run.id) ? looks.find((it) => it.landed.includes(run.id)) : undefined;
    for (const { id } of look ? foundationsOf(run) : []) if (!landed.has(id) && landed.add(id)) look?.landed.push(id);
  }
  await remember(home, { cleared, looks }, memory);

  const outdatedBy = staleness();
  const items = open
    .reverse()
    .flatMap((run) => (landed.has(run.id) ? [] : (readably(run, notice, () => itemOf(run, outdatedBy)) ?? [])));
  const boards = storedBoards(home).filter((board) => board.has('spec'));
  for (const [at, board] of boards.entries()) {
    items.push(...(readably(board, notice, () => unstartedOf(board, boards.slice(at + 1))) ?? []));
  }
  return items.sort((a, b) => INBOX_KINDS.indexOf(a.kind) - INBOX_KINDS.indexOf(b.kind));
}

/** Opens only the runs that are not known to be cleared or to have landed. `open` is newest first. */
function sortOut(home: Home, wasCleared: Set<string>, landed: Set<string>, notice: Notice) {
  const open: RunFolder[] = [];
  const cleared: string[] = [];
  const laterRuns = new Map<string, RunFolder[]>();
  for (const id of runIds(home).reverse()) {
    if (wasCleared.has(id)) cleared.push(id);
    if (wasCleared.has(id) || landed.has(id)) continue;
    const run = new RunFolder(home, id);
    readably(run, notice, () => {
      if (!isAdmitted(run)) return;
      const { commonDir, task } = run.spec;
      const key = `${commonDir}\0${task.id}`;
      const later = laterRuns.get(key) ?? [];
      const isReplaced = run.has('outcome') && later.some((other) => replaces(other, run));
      if (isReplaced || isCleared(run)) cleared.push(id);
      // Nothing can be done in a repository that is gone, but its drive may come back.
      else if (run.has('outcome') && existsSync(commonDir)) open.push(run);
      if (!isReplaced) laterRuns.set(key, [...later, run]);
    });
  }
  return { open, cleared };
}

/** Whether a task that was started afresh makes its earlier run moot. Ids repeat from board to board. */
function replaces(later: RunFolder, earlier: RunFolder): boolean {
  const [now, then] = [later.spec, earlier.spec];
  if (now.mode === 'merge' || then.mode === 'merge') return false;
  if (now.task.prompt === then.task.prompt) return hasShipped(later) || !hasShipped(earlier);
  const isReworded = !then.board || (then.task.file !== undefined && then.task.file === now.task.file);
  return isReworded && !hasShipped(earlier);
}

function byTarget(runs: RunFolder[]): Iterable<[RunFolder, ...RunFolder[]]> {
  const groups = new Map<string, [RunFolder, ...RunFolder[]]>();
  for (const run of runs) {
    const key = `${run.spec.commonDir}\0${targetOf(run)}`;
    if (!groups.get(key)?.push(run)) groups.set(key, [run]);
  }
  return groups.values();
}

/** A run that cannot be read must not hide the others. */
function readably<T>({ id }: { id: string }, notice: Notice, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    notice(`${id.startsWith('board-') ? 'Board' : 'Run'} ${id} cannot be read: ${messageOf(error)}`);
    return undefined;
  }
}
