import { type Landable, type PassedOver, type Stack, squashMessage } from '../../domain/merge.js';
import type { Spec } from '../../domain/spec.js';
import { taskOf } from '../../domain/spec.js';
import { fullTitle } from '../../domain/task.js';
import { some } from '../../domain/text.js';
import { createCommit } from '../../git/commit.js';
import { hasLanded } from '../../git/landed.js';
import { mergeAfter } from '../../git/stacking.js';
import { RunFolder } from '../../store/run-folder.js';
import { credentialRedactor } from '../environment/redact.js';
import type { OpenRun } from '../open-run.js';
import { commitMessage } from '../workspace.js';

/** Merges runs' work onto a commit, one after the other, and leaves out what conflicts. `held` is in `onto` already. */
export async function stackUp(run: OpenRun, onto: string, waiting: Landable[], held: string[]): Promise<Stack> {
  const layers: Stack['layers'] = [];
  const passedOver: PassedOver[] = [];
  const stacked = new Set(held);
  for (const work of waiting) {
    run.assertOpen();
    const { runId, after } = work;
    const unmet = (run.spec.mode === 'merge' ? run.spec.batch : []).filter(
      (other) => after.includes(other.runId) && !stacked.has(other.runId),
    );
    if (unmet.length > 0) {
      passedOver.push({ runId, message: `It builds on ${some(unmet.map(({ taskId }) => taskId))}, which was left.` });
      continue;
    }
    const merged = await mergeOnto(run, layers.at(-1)?.commit ?? onto, work);
    if (typeof merged === 'string') {
      layers.push({ runId, commit: merged });
      stacked.add(runId);
    } else {
      passedOver.push({
        runId,
        faulty: 'conflict',
        message: `It conflicts with ${run.spec.target} in ${some(merged)}.`,
      });
    }
  }
  return { layers, passedOver };
}

/** A commit that holds both, or the files that conflict. */
async function mergeOnto(run: OpenRun, tip: string, work: Landable): Promise<string | string[]> {
  const { git } = run;
  const { runId, commit, squash, landedBefore } = work;
  if (!squash && (await git.contains(commit, tip))) return commit;
  const [{ tree, clean, conflicts }, [tipTree]] = await Promise.all([
    mergeAfter(git, tip, commit, landedBefore),
    git.resolve(`${tip}^{tree}`),
  ]);
  // It may have landed by another route.
  if (clean ? tree === tipTree : await hasLanded(git, commit, tip)) return tip;
  if (!clean) return conflicts;

  return landingCommit(run, new RunFolder(run.folder.home, runId).spec, { tree, tip, commit, squash });
}

/** The commit that brings the work of the run that `spec` describes onto `tip`: a merge, or a squash. */
export function landingCommit(
  { git, env, warn }: OpenRun,
  spec: Spec,
  { tree, tip, commit, squash }: { tree: string; tip: string; commit: string; squash: boolean },
): Promise<string> {
  const message = squash
    ? credentialRedactor({ spec, env })(squashMessage(taskOf(spec), spec.id, commit))
    : commitMessage({ spec, env }, `Merge: ${fullTitle(spec.task)}`);
  return createCommit(git, { tree, parents: squash ? [tip] : [tip, commit], message, warn });
}
