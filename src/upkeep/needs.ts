import { existsSync } from 'node:fs';
import { messageOf } from '../domain/errors.js';
import { shellLine } from '../domain/text.js';
import { needsPerson } from '../domain/work.js';
import { ifReadable, namesIn } from '../files/records.js';
import { gitOf } from '../git/repository.js';
import { keptRefs } from '../run/workspace.js';
import { boardOf } from '../store/board-folder.js';
import { digest } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { newestRuns, storedRun, unreleasedRuns } from '../store/runs.js';
import { foundationsOf, latestOf, runsBefore } from '../store/succession.js';
import { isInReach, readInbox } from '../work/inbox.js';
import type { Works } from '../work/works.js';

/** What a collection must leave: all that waits for a person, all that this rests on, and only copies. */
export class Needs {
  readonly boards = new Set<string>();
  /** The caches of repositories that have had a run lately. */
  readonly caches = new Set<string>();
  readonly #reasons = new Map<string, string>();

  static async in(works: Works, isOld: (record?: { at: string }) => boolean): Promise<Needs> {
    const needs = new Needs();
    for (const run of newestRuns(works.home)) {
      // A run that cannot be read is reported when its turn comes, or is not old.
      await needs.#consider(works, run, isOld(ifReadable(() => run.read('outcome')))).catch((error) => {
        needs.#reasons.set(run.id, messageOf(error));
      });
    }
    for (const { boardId } of await readInbox(works, () => {})) if (boardId) needs.boards.add(boardId);
    return needs;
  }

  reasonToKeep(run: RunFolder): string | undefined {
    const board = boardOf(run);
    if (board && !board.has('ended')) return `Its board, ${board.id}, is still running.`;
    const ofBoard =
      board && this.boards.has(board.id) ? `Its board, ${board.id}, still has work that waits.` : undefined;
    // A merge may have been asked for since the runs were gone through.
    const merge = unreleasedRuns(run.home).find((it) => batchOf(it).includes(run.id));
    return this.#reasons.get(run.id) ?? (merge && `Run ${merge.id} is merging it.`) ?? ofBoard;
  }

  async #consider(works: Works, run: RunFolder, isOld: boolean): Promise<void> {
    if (!run.has('spec')) return;
    const { mode, commonDir, board } = run.spec;
    if (!isOld) this.caches.add(digest(commonDir));
    if (board && run.custody !== 'released') this.boards.add(board.id);
    const work = (mode === 'task' || mode === 'plan') && !run.has('superseded') ? await works.of(run) : undefined;
    if (work?.run.id === run.id && (work.state === 'running' || (needsPerson(work.state) && isInReach(run)))) {
      this.#keep(run, `Its work waits for you (${work.state}): ${shellLine(...work.next)}`);
    }
    const own = isOld && (await onlyCopyIn(run, works));
    if (own) this.#reasons.set(run.id, own);
  }

  /** With the runs that it went on from, those that it was built on, and their retries. */
  #keep(run: RunFolder, reason: string): void {
    if (this.#reasons.has(run.id)) return;
    this.#reasons.set(run.id, reason);
    const retry = storedRun(run.home, run.read('superseded')?.by ?? '');
    for (const other of [...runsBefore(run), ...foundationsOf(run), ...(retry?.has('spec') ? [retry] : [])]) {
      this.#keep(other, `Run ${run.id} needs it.`);
    }
  }
}

const batchOf = (run: RunFolder): string[] => {
  const spec = ifReadable(() => run.read('spec'));
  return spec?.mode === 'merge' ? spec.batch.map(({ runId }) => runId) : [];
};

async function onlyCopyIn(run: RunFolder, works: Works): Promise<string | undefined> {
  if (run.custody !== 'released') return 'It still holds its worktree or processes. See "gaffer doctor".';
  if (namesIn(run.workDir).length > 0) return `Files were put in ${run.workDir} after it ended.`;
  if (!run.events.of('warning').some(({ kind }) => kind === 'files_left_out')) return undefined;
  if (latestOf(run).read('settlement')?.result === 'discarded') return undefined;
  const folder = run.path('left-out');
  if (namesIn(folder).length > 0)
    return `${folder} has files that are on no branch. Take what you need, and delete it.`;
  if (!existsSync(run.spec.commonDir)) return undefined;
  const names = ['stash', 'left-*'].map((name) => `${keptRefs(run.id)}/${name}`);
  const ref = await gitOf(run.spec, works.env).text(['for-each-ref', '--count=1', '--format=%(refname)', ...names]);
  return ref ? `${ref} has work that is on no branch. To let it go: git update-ref -d ${ref}` : undefined;
}
