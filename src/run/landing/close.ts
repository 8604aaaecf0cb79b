import { rm } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { isUrl } from '../../domain/repo-name.js';
import { deleteBranch } from '../../git/branches.js';
import { RunFolder } from '../../store/run-folder.js';
import { storedRun } from '../../store/runs.js';
import { runsBefore } from '../../store/succession.js';
import { Works } from '../../work/works.js';
import { dropCheckpoint } from '../failover/lease.js';
import type { OpenRun } from '../open-run.js';
import { keptRefs } from '../workspace.js';
import type { Unmerged } from './left.js';
import { leftWork } from './left.js';
import { latestSorting } from './sorting.js';

/** Tells the runs of a merge what became of their work, removes the branches that landed, and stores the result. */
export async function closeMerge(run: OpenRun): Promise<void> {
  const { folder, spec } = run;
  const outcome = folder.read('outcome');
  if (spec.mode !== 'merge' || !outcome || folder.has('merge')) return;
  const sorted = latestSorting(run);
  // Work that conflicts only with work that then did not land is not at fault.
  const cameTrue = sorted && (run.stored('delivered') || sorted.merged.length === 0);
  const passedOver = cameTrue ? sorted.passedOver : [];
  const landed = new Set(cameTrue ? sorted.merged.map(({ runId }) => runId) : []);

  const stored = spec.batch.filter(({ runId }) => storedRun(folder.home, runId)?.has('spec'));
  const unmerged: Unmerged[] = [];
  for (const { runId, taskId, commit } of stored) {
    const owner = new RunFolder(folder.home, runId);
    if (landed.has(runId)) {
      await rm(owner.file('left'), { force: true });
      await owner.replace('settlement', {
        result: 'integrated',
        at: outcome.at,
        on: isUrl(spec.repo) ? null : spec.target,
      });
      await run.orWarn('branch_kept', `The branch of ${taskId} stays`, () => removeBranches(run, owner, commit));
      await dropCheckpoint({ spec: owner.spec, git: run.git });
      continue;
    }
    const { message = outcome.message, fault, failed } = passedOver.find((it) => it.runId === runId) ?? {};
    const name = failed?.[0]?.log.startsWith(folder.path('launches')) && basename(dirname(failed[0].log));
    const why = { message: run.redact(message), ...(name && { log: { runId: spec.id, name } }) };
    if (fault && fault !== 'in_the_way') await owner.replace('left', { target: spec.target ?? '', ...why });
    unmerged.push({ run: owner, ...why });
  }

  const flags = [...(stored.some(({ squash }) => squash) ? ['--squash'] : []), '--base', spec.base.ref];
  const left = await leftWork(new Works(folder.home, run.env), unmerged, flags);
  const merged = stored.filter(({ runId }) => landed.has(runId)).map(({ taskId }) => taskId);
  await folder.keepFirst('merge', { merged, left: [...spec.left, ...left] });
}

/** The run's branch and those of the runs that it went on from, unless one is checked out or holds other commits. */
async function removeBranches({ git, warn }: OpenRun, owner: RunFolder, landed: string): Promise<void> {
  // After a squash, or a reset of the target, nothing else would keep the work.
  await git.run(['update-ref', `${keptRefs(owner.id)}/landed`, landed]);
  for (const { spec } of [...runsBefore(owner), owner]) {
    const why = await deleteBranch(git, spec.branch, (tip) => git.contains(landed, tip));
    if (why === 'in use') warn({ kind: 'branch_kept', message: `${spec.branch} stays, since it is checked out.` });
    if (why === 'needed')
      warn({ kind: 'branch_kept', message: `${spec.branch} stays, since it has commits that did not land.` });
  }
}
