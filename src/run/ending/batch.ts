import type { Landable, LeftWork, Sorted } from '../../domain/merge.js';
import { shellLine } from '../../domain/text.js';
import { replaceFile } from '../../files/records.js';
import { RunFolder } from '../../store/run-folder.js';
import { runsBefore } from '../../store/succession.js';
import { hindranceTo } from '../delivery/landable.js';
import { latestSorting } from '../delivery/sorting.js';
import type { OpenRun } from '../open-run.js';
import { keptRefs } from '../saving.js';

/** Tells the runs of a merge what became of their work, removes the branches that landed, and stores the result. */
export async function closeBatch(run: OpenRun): Promise<void> {
  const { folder, spec } = run;
  const outcome = folder.read('outcome');
  if (spec.mode !== 'merge' || !outcome || folder.has('merge')) return;
  const { batch } = spec;
  const { merged, passedOver } = standing(run);
  const left: LeftWork[] = [];
  for (const work of batch) {
    const { runId, taskId } = work;
    const owner = new RunFolder(folder.home, runId);
    if (!owner.has('spec')) continue;
    if (merged.includes(runId)) {
      await owner.keepFirst('settlement', { result: 'integrated', at: outcome.at });
      await run.orWarn('branch_kept', `The branch of ${taskId} stays`, () => removeBranches(run, owner, work));
      continue;
    }
    const { message = outcome.message, faulty } = passedOver.find((it) => it.runId === runId) ?? {};
    if (faulty) await replaceFile(owner.file('left'), JSON.stringify({ target: spec.target, message }));
    const again = ['gaffer', 'merge', runId, ...(work.squash ? ['--squash'] : []), '--base', spec.base.ref];
    const next = faulty ? ['gaffer', 'retry', runId] : (hindranceTo(owner)?.next ?? again);
    left.push({ taskId, runId, message: run.redact(message), next: shellLine(...next) });
  }
  // The work is its own runs' to settle, so a merge that failed leaves nothing more to do.
  if (outcome.status === 'unresolved') await folder.keepFirst('settlement', { result: 'discarded', at: outcome.at });
  const taskIds = merged.flatMap((id) => batch.find(({ runId }) => runId === id)?.taskId ?? []);
  await folder.keepFirst('merge', { merged: taskIds, left });
}

/** The latest sorting, if it came true. Work that conflicts only with work that then did not land is not at fault. */
function standing(run: OpenRun): Pick<Sorted, 'merged' | 'passedOver'> {
  const sorted = latestSorting(run);
  return sorted && (run.stored('delivered') || sorted.merged.length === 0) ? sorted : { merged: [], passedOver: [] };
}

/** The run's branch and those of the runs that it went on from, unless one is checked out or holds other commits. */
async function removeBranches({ git, warn }: OpenRun, owner: RunFolder, { commit: landed, squash }: Landable) {
  // Nothing else would keep a squashed commit from git's own gc, and the run's diff needs it.
  if (squash) await git.run(['update-ref', `${keptRefs(owner.id)}/squashed`, landed]);
  for (const { spec } of [...runsBefore(owner), owner]) {
    const ref = `refs/heads/${spec.branch}`;
    const [tip, checkout] = (await git.text(['for-each-ref', '--format=%(objectname)%00%(worktreepath)', ref])).split(
      '\0',
    );
    if (!tip) continue;
    const why = checkout
      ? 'it is checked out'
      : !(await git.contains(landed, tip)) && 'it has commits that did not land';
    if (why) warn({ kind: 'branch_kept', message: `${spec.branch} stays, since ${why}.` });
    // Git refuses if the branch has moved on meanwhile.
    else await git.run(['update-ref', '--no-deref', '-d', ref, tip]);
  }
}
