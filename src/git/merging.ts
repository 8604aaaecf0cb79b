import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../domain/errors.js';
import { ifPresent, namesIn } from '../files/records.js';
import { Git } from './git.js';

/** Those of the files that hold conflict markers in a commit. */
export async function stillConflicted(git: Git, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const found = await git.list(['grep', '-z', '-l', '-E', '^(<{7}|>{7}) ', commit, '--', ...files], { answers: [1] });
  return found.map((file) => file.slice(commit.length + 1));
}

/** `overtaken`: the branch was no longer where the move was to begin. */
export type BranchMove = { result: 'moved' } | { result: 'overtaken' } | { result: 'refused'; why: string };

/** Moves a branch forward from `from` to `to`, and its files with it where it is checked out. */
export async function advanceBranch(git: Git, branch: string, from: string, to: string): Promise<BranchMove> {
  const ref = `refs/heads/${branch}`;
  const overtaken = async () => (await git.resolve(ref))[0] !== from;
  if (await isBeingRebased(git, ref)) return { result: 'refused', why: 'it is being rebased.' };
  const checkout = await checkoutOf(git, ref);
  try {
    if (!checkout) await git.run(['update-ref', '-m', 'gaffer: deliver', ref, to, from]);
    else if (await overtaken()) return { result: 'overtaken' };
    else await fastForward(checkout, branch, to);
  } catch (error) {
    if (codeOf(error) !== 'git_failed') throw error;
    if (await overtaken()) return { result: 'overtaken' };
    if (!checkout) throw error;
    const words = messageOf(error).replace(/^git merge failed: (error: |fatal: )?|\nAborting$/g, '');
    return { result: 'refused', why: `it is checked out in ${checkout.cwd}. ${words}` };
  }
  // Unlike update-ref, a merge does not name the branch that it moves.
  return { result: !checkout || (await git.contains(ref, to)) ? 'moved' : 'overtaken' };
}

function fastForward(checkout: Git, branch: string, to: string): Promise<unknown> {
  const options = ['-q', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-verify-signatures'];
  return checkout.run(['merge', ...options, to], {
    config: [`branch.${branch}.mergeOptions=`],
    env: { GIT_REFLOG_ACTION: 'gaffer: deliver' },
  });
}

async function checkoutOf(git: Git, ref: string): Promise<Git | undefined> {
  const fields = await git.list(['worktree', 'list', '--porcelain', '-z']);
  const dir = fields.slice(0, fields.indexOf(`branch ${ref}`) + 1).findLast((field) => field.startsWith('worktree '));
  const { GIT_DIR: _, ...env } = git.env;
  return dir ? new Git(dir.slice('worktree '.length), env) : undefined;
}

/** A rebase detaches HEAD, so no worktree is listed as holding the branch. It could not finish if the branch moved. */
async function isBeingRebased(git: Git, ref: string): Promise<boolean> {
  const common = git.env.GIT_DIR ?? (await git.text(['rev-parse', '--path-format=absolute', '--git-common-dir']));
  const linked = namesIn(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name));
  return [common, ...linked]
    .flatMap((dir) => ['rebase-merge', 'rebase-apply'].map((state) => join(dir, state, 'head-name')))
    .some((file) => existsSync(file) && ifPresent(() => readFileSync(file, 'utf8').trim()) === ref);
}
