import type { Git } from './git.js';

/** Deletes a branch that nobody has checked out, if `mayGo` says so of its tip. Answers with what became of it. */
export async function deleteBranch(git: Git, branch: string, mayGo: (tip: string) => Promise<boolean>, dryRun = false) {
  const ref = `refs/heads/${branch}`;
  const [tip, checkout] = (await git.text(['for-each-ref', '--format=%(objectname)%00%(worktreepath)', ref])).split(
    '\0',
  );
  if (!tip) return 'absent';
  if (checkout) return 'in use';
  if (!(await mayGo(tip))) return 'needed';
  // Git refuses if the branch has moved on meanwhile.
  if (!dryRun) await git.run(['update-ref', '--no-deref', '-d', ref, tip]);
  return 'deleted';
}
