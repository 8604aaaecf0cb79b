import { existsSync } from 'node:fs';
import type { OpenRun } from '../open-run.js';

/** The tip of a run's branch, if nobody has that checked out and the base's branch holds all of its commits. */
export async function mergedTip({ git, spec }: OpenRun): Promise<string | undefined> {
  // A base that is another run's branch may be the next to go.
  if (!existsSync(spec.commonDir) || spec.base.ref.startsWith('gaffer/')) return undefined;
  const own = await git.text(['for-each-ref', '--format=%(objectname) %(worktreepath)', `refs/heads/${spec.branch}`]);
  const tip = own.match(/^([0-9a-f]+) $/)?.[1];
  const [base] = await git.resolve(`refs/heads/${spec.base.ref}`);
  return tip && base && (await git.contains(base, tip)) ? tip : undefined;
}

/** Fails if the branch has moved on from `tip`. */
export async function deleteBranch({ git, spec }: OpenRun, tip: string): Promise<void> {
  await git.run(['update-ref', '--no-deref', '-d', `refs/heads/${spec.branch}`, tip]);
}
