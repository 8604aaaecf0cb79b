import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, invalidInput, messageOf } from '../domain/errors.js';
import { type Env, Git } from './git.js';

export interface Repository {
  /** The top folder of the checkout. */
  root: string;
  /** What all the worktrees of one repository share, and so its identity. */
  commonDir: string;
  git: Git;
}

export interface Revision {
  ref: string;
  commit: string;
  /** The local branch that `ref` names, if it names one. */
  branch: string | null;
}

/** The repository around a folder. */
export async function findRepository(folder: string, env: Env): Promise<Repository> {
  const dir = resolve(folder);
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw invalidInput(`${dir} is not a folder. Name your repository with --repo.`);
  }
  try {
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
    const [root = '', commonDir = ''] = (await new Git(dir, env).text(args)).split('\n');
    return { root, commonDir, git: new Git(root, env) };
  } catch (error) {
    if (codeOf(error) !== 'git_failed') throw error;
    throw invalidInput(
      /not a git repository/.test(messageOf(error))
        ? `${dir} is not in a git repository. Run Gaffer inside one, or name one with --repo.`
        : `${dir} is not a checkout that git can use. ${messageOf(error)}`,
    );
  }
}

export async function findRevision({ git, root }: Omit<Repository, 'commonDir'>, ref = 'HEAD'): Promise<Revision> {
  const [[commit, head], name] = await Promise.all([
    git.resolve(`${ref}^{commit}`, 'HEAD'),
    git.text(['rev-parse', '--verify', '-q', '--symbolic-full-name', '--end-of-options', ref], { answers: [1, 128] }),
  ]);
  if (!commit && !head) throw invalidInput(`${root} has no commits yet. Make a first commit, then try again.`);
  if (!commit) throw invalidInput(`${root} has no branch, tag or commit named "${ref}".`);
  const branch = name.match(/^refs\/heads\/(.+)/)?.[1] ?? null;
  return { ref: ref === 'HEAD' ? (branch ?? ref) : ref, commit, branch };
}

/** The files in the checkout that differ from its HEAD. */
export async function uncommittedPaths(git: Git, untracked: 'no' | 'normal' | 'all'): Promise<string[]> {
  const options = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', `--untracked-files=${untracked}`];
  const entries = await git.list(['status', ...options]);
  return entries.map((entry) => entry.slice('XY '.length));
}

/** The last commit that two revisions share. */
export async function forkPoint({ git }: Pick<Repository, 'git'>, ...[a, b]: [Named, Named]): Promise<string> {
  const commit = await git.text(['merge-base', a.commit, b.commit], { answers: [1] });
  if (commit) return commit;
  throw invalidInput(`${a.ref} and ${b.ref} share no commit. If this clone is shallow, fetch more of its history.`);
}

type Named = Pick<Revision, 'ref' | 'commit'>;

/** Git on the repository itself, which stays when the checkout that work was started from is removed. */
export const gitOf = ({ commonDir }: { commonDir: string }, env: Env): Git =>
  new Git(commonDir, { ...env, GIT_DIR: commonDir });
