import { blocks } from '../../domain/check.js';
import type { Landable, Layer, PassedOver, Sorted, Stack } from '../../domain/merge.js';
import { squashMessage } from '../../domain/merge.js';
import { fullTitle } from '../../domain/task.js';
import { some } from '../../domain/text.js';
import { createCommit } from '../../git/commit.js';
import { pathsBetween } from '../../git/history.js';
import { hasLanded } from '../../git/landed.js';
import { mergeChange } from '../../git/own-change.js';
import type { RunFolder } from '../../store/run-folder.js';
import { foundationsOf } from '../../store/succession.js';
import { changeOf } from '../../work/change.js';
import { describeFailures } from '../checks/candidate.js';
import { withLog } from '../checks/command.js';
import { checkItems } from '../checks/done-when.js';
import type { OpenRun } from '../open-run.js';
import { commitMessage, shownIn } from '../workspace.js';
import { openOwner } from './evidence.js';

/** Puts each task's own change on top of what is `under` it, one after the other, and leaves out what cannot go there. */
export async function stackUp(run: OpenRun, tip: string, under: Sorted, waiting: Landable[]): Promise<Stack> {
  const stack: Stack = { layers: [], passedOver: [] };
  const stacked = new Set(under.merged.map(({ work }) => work));
  for (const work of waiting) {
    run.assertOpen();
    const owner = openOwner(run, work.runId);
    const missing = await missingNeeds(owner, tip, stacked);
    const result =
      missing.length > 0
        ? { message: `It builds on ${some(missing.map(({ spec }) => spec.task.id))}, which must land first.` }
        : await layerOn(run, stack.layers.at(-1)?.commit ?? under.commit, owner, work);
    if ('message' in result) stack.passedOver.push({ runId: work.runId, ...result });
    else {
      stack.layers.push(result);
      stacked.add(work.commit);
    }
  }
  return stack;
}

/** The runs that a run was built on, and whose work is neither on `tip` nor among the commits in `stacked`. */
export async function missingNeeds({ git, folder }: OpenRun, tip: string, stacked: Set<string>): Promise<RunFolder[]> {
  const base = changeOf(folder)?.base ?? tip;
  const missing: RunFolder[] = [];
  for (const need of base === tip ? [] : foundationsOf(folder)) {
    const change = changeOf(need);
    if (!change || stacked.has(change.commit) || !(await git.resolve(`${change.commit}^{commit}`))[0]) continue;
    // What another task had taken out again before this one began is not missed.
    if (!(await hasLanded(git, change, tip)) && (await hasLanded(git, change, base))) missing.push(need);
  }
  return missing;
}

async function layerOn(
  run: OpenRun,
  onto: string,
  owner: OpenRun,
  { runId, commit, squash }: Landable,
): Promise<Layer | Omit<PassedOver, 'runId'>> {
  const { git } = run;
  const change = { base: changeOf(owner.folder)?.base ?? owner.spec.base.commit, commit };
  const layer = { runId, work: commit, under: onto, paths: await pathsBetween(git, change.base, commit) };
  if (change.base === onto && !squash) return { ...layer, commit };

  const [{ tree, clean, conflicts, keepsHistory }, [ontoTree, ownTree]] = await Promise.all([
    mergeChange(git, onto, change),
    git.resolve(`${onto}^{tree}`, `${commit}^{tree}`),
  ]);
  const mayHaveLanded = !clean || !keepsHistory || tree === ontoTree;
  if (mayHaveLanded && (await hasLanded(git, change, onto))) return { ...layer, commit: onto };
  if (!clean)
    return { fault: 'conflict', conflicts, message: `It conflicts with ${run.spec.target} in ${some(conflicts)}.` };
  const items = await checkItems(owner, tree);
  if (items && blocks(items)) {
    const message = `Combined with ${run.spec.target}: ${describeFailures([withLog(items)])}`;
    return { fault: 'checks_failed', failed: [items], message };
  }

  const asOne = squash || !keepsHistory;
  if (!asOne && tree === ownTree && (await git.contains(commit, onto))) return { ...layer, commit };
  const message = asOne
    ? squashMessage(owner.task, runId, commit, shownIn({ spec: owner.spec, env: run.env }))
    : commitMessage({ spec: owner.spec, env: run.env }, `Merge: ${fullTitle(owner.task)}`);
  const parents = asOne ? [onto] : [onto, commit];
  return { ...layer, commit: await createCommit(git, { tree, parents, message, warn: run.warn }) };
}
