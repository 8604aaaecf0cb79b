import { codeOf, messageOf } from '../domain/errors.js';
import { Git } from './git.js';

/** Those of the files that hold conflict markers in a commit. */
export async function stillConflicted(git: Git, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const found = await git.list(['grep', '-z', '-l', '-E', '^(<{7}|>{7}) ', commit, '--', ...files], { answers: [1] });
  return found.map((file) => file.slice(commit.length + 1));
}

export type Move = { moved: true } | { moved: false; busy?: string };

/**
 * Moves a branch forward from `from` to `to`, and its files with it where it is checked out. Not moved and not busy
 * means that the branch has moved on meanwhile.
 */
export async function advanceBranch(git: Git, branch: string, from: string, to: string): Promise<Move> {
  const ref = `refs/heads/${branch}`;
  const stillAt = async (commit: string) => (await git.resolve(ref))[0] === commit;
  const checkout = await checkoutOf(git, ref);
  try {
    if (!checkout) await git.run(['update-ref', '-m', 'gaffer: deliver', ref, to, from]);
    else if (!(await stillAt(from))) return { moved: false };
    else
      await checkout.run(
        ['merge', '-q', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures', to],
        { config: [`branch.${branch}.mergeOptions=`] },
      );
    return { moved: true };
  } catch (error) {
    if (codeOf(error) !== 'git_failed') throw error;
    if (!(await stillAt(from))) return { moved: false };
    if (checkout) return { moved: false, busy: `${checkout.cwd}: ${messageOf(error)}` };
    throw error;
  }
}

async function checkoutOf(git: Git, ref: string): Promise<Git | undefined> {
  const fields = await git.list(['worktree', 'list', '--porcelain', '-z']);
  const dir = fields.slice(0, fields.indexOf(`branch ${ref}`) + 1).findLast((field) => field.startsWith('worktree '));
  const { GIT_DIR: _, ...env } = git.env;
  return dir ? new Git(dir.slice('worktree '.length), env) : undefined;
}
