import { existsSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { INBOX_KINDS, type InboxItem, type InboxKind } from '../domain/inbox.js';
import { canBeAccepted } from '../domain/outcome.js';
import { requirementGaps } from '../domain/pages/requirements.js';
import { shellLine } from '../domain/text.js';
import { addUsage } from '../domain/usage.js';
import { isVerifiedWork, needsPerson } from '../domain/work.js';
import { storedBoards } from '../store/board-folder.js';
import { RunFolder } from '../store/run-folder.js';
import { runIds } from '../store/runs.js';
import { runsBefore } from '../store/succession.js';
import { unstartedOf } from './unstarted.js';
import type { Works } from './works.js';

/** All that needs a person, in every repository: the most urgent kind first, and of each kind the oldest first. */
export async function readInbox(works: Works, notice: (message: string) => void): Promise<InboxItem[]> {
  // What cannot be read must not hide the rest.
  const readably = (what: string, read: () => Promise<InboxItem[]>) =>
    read().catch((error) => {
      notice(`${what} cannot be read: ${messageOf(error)}`);
      return [];
    });
  const boards = storedBoards(works.home).filter((board) => board.has('spec'));
  const found = await Promise.all([
    ...runIds(works.home).map((id) => readably(`Run ${id}`, () => itemsOf(works, new RunFolder(works.home, id)))),
    ...boards.map((it, at) => readably(`Board ${it.id}`, async () => unstartedOf(it, boards.slice(at + 1)))),
  ]);
  const items = found.flat();
  for (const board of boards.filter(({ id }) => items.some((it) => it.boardId === id && it.kind !== 'ready'))) {
    const own = new Map(items.filter(({ boardId }) => boardId === board.id).map((item) => [item.taskId, item]));
    for (const { id, blockedBy = [] } of board.tasks()) for (const cause of blockedBy) own.get(cause)?.blocks.push(id);
  }
  return items.sort((a, b) => INBOX_KINDS.indexOf(a.kind) - INBOX_KINDS.indexOf(b.kind));
}

/** Nothing can be done with a repository or a plan's folder that is gone, though it may come back. */
export function isInReach(folder: RunFolder): boolean {
  const { mode, commonDir } = folder.spec;
  const plan = mode === 'plan' && folder.view().plan?.dir;
  return existsSync(commonDir) && (!plan || existsSync(plan));
}

/** What a run asks of a person: one item, or none. */
export async function itemsOf(works: Works, folder: RunFolder): Promise<InboxItem[]> {
  if (!folder.has('outcome') || folder.has('superseded') || !folder.has('spec')) return [];
  const { mode } = folder.spec;
  if ((mode !== 'task' && mode !== 'plan') || works.freshStartAfter(folder)) return [];
  if (!isInReach(folder)) return [];
  const { run, state, note, next, left } = await works.of(folder);
  const { id, task, boardId, repo, summary, proof, commit, diff, outcome, choice } = run;
  if (id !== folder.id || !outcome || !needsPerson(state)) return [];
  const gaps = requirementGaps(run.requirements);
  return [
    {
      kind: state as InboxKind,
      runId: id,
      taskId: task.id,
      boardId,
      repo,
      message: note ?? [outcome.message, state !== 'question' && choice].filter(Boolean).join(' '),
      next: shellLine(...next),
      blocks: [],
      ...(state === 'ready' && isVerifiedWork(run) && { verified: true }),
      ...(canBeAccepted(outcome) && { acceptable: true }),
      title: task.title,
      summary,
      proof,
      ...(gaps.length > 0 && { gaps }),
      commit,
      diff,
      at: outcome.at,
      usage: runsBefore(folder).reduce((sum, earlier) => addUsage(sum, earlier.view().usage), run.usage),
      ...(left?.log && { log: left.log }),
    },
  ];
}
