import { messageOf } from '../domain/errors.js';
import type { Warning } from '../domain/events.js';
import type { Git } from './git.js';

export interface CommitRequest {
  tree: string;
  parents: string[];
  message: string;
  warn: (warning: Warning) => void;
}

const SIGNING_MS = 10_000;

/** Makes a commit, signed if the user's set-up can do that unattended, and with or without a configured identity. */
export async function createCommit(git: Git, { tree, parents, message, warn }: CommitRequest): Promise<string> {
  const settings = await git.list(
    ['config', '-z', '--type=bool-or-str', '--get-regexp', '^(user\\.(name|email)|commit\\.gpgsign)$'],
    { answers: [1] },
  );
  const value = (key: string) => settings.findLast((setting) => setting.startsWith(`${key}\n`))?.slice(key.length + 1);
  const config = [
    ...(value('user.name') ? [] : ['user.name=Gaffer']),
    ...(value('user.email') ? [] : [`user.email=${git.env.EMAIL || 'gaffer@localhost'}`]),
  ];
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
  if (value('commit.gpgsign') === 'true') {
    try {
      return await git.text([...args, '-S'], { input: message, config, timeoutMs: SIGNING_MS });
    } catch (error) {
      warn({ kind: 'unsigned', message: `The commit is not signed, as signing failed: ${messageOf(error)}` });
    }
  }
  return git.text(args, { input: message, config });
}

/** Merges two commits without a worktree. With conflicts, the tree holds their markers. */
export async function mergeTrees(git: Git, ours: string, theirs: string) {
  const options = ['--write-tree', '-z', '--name-only', '--no-messages', '--allow-unrelated-histories'];
  const { stdout, exitCode } = await git.run(['merge-tree', ...options, ours, theirs], { answers: [1] });
  const [tree = '', ...conflicts] = stdout.split('\0').filter(Boolean);
  return { tree, conflicts, clean: exitCode === 0 };
}

/** The files of one commit on top of others, made only to put a question to git. */
export const scratchCommit = (git: Git, files: string, parents: string | string[], message = 'Scratch') =>
  git.text(['commit-tree', `${files}^{tree}`, ...[parents].flat().flatMap((it) => ['-p', it]), '-m', message], {
    config: ['user.name=Gaffer', 'user.email=gaffer@localhost'],
  });
