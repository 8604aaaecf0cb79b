import type { OpenRun } from '../run/open-run.js';

/** Deletes a run's branch if it holds no work of its own. False when it stays, as it does on any doubt. */
export async function deleteIfMerged(run: OpenRun, dryRun: boolean): Promise<boolean> {
  try {
    const tip = await mergedTip(run);
    // Git refuses if the branch has moved on meanwhile.
    if (tip && !dryRun) await run.git.run(['update-ref', '--no-deref', '-d', `refs/heads/${run.spec.branch}`, tip]);
    return tip !== undefined;
  } catch {
    return false;
  }
}

/** The tip of a run's branch, if nobody has that checked out and the base's branch holds all of its commits. */
async function mergedTip({ git, spec }: OpenRun): Promise<string | undefined> {
  // A base that is another run's branch may be the next to go.
  if (spec.base.ref.startsWith('gaffer/')) return undefined;
  const own = await git.text(['for-each-ref', '--format=%(objectname) %(worktreepath)', `refs/heads/${spec.branch}`]);
  const tip = own.match(/^([0-9a-f]+) $/)?.[1];
  const [base] = await git.resolve(`refs/heads/${spec.base.ref}`);
  return tip && base && (await git.contains(base, tip)) ? tip : undefined;
}
