import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.js';

/** Checks out a worktree's submodules, from the user's own copies where they have the commits. */
export async function updateSubmodules({ dir, git, commonDir }: { dir: string; git: Git; commonDir: string }) {
  if (!existsSync(join(dir, '.gitmodules'))) return;
  const keys = await git.list(['config', '-z', '-f', '.gitmodules', '--name-only', '--get-regexp', '\\.path$'], {
    answers: [1],
  });
  const localUrls = keys
    .map((key) => key.slice('submodule.'.length, -'.path'.length))
    .filter((name) => existsSync(join(commonDir, 'modules', name)))
    .map((name) => `submodule.${name}.url=${join(commonDir, 'modules', name)}`);
  const update = ['submodule', 'update', '-q', '--force', '--checkout'];
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  if (localUrls.length > 0) {
    await git.run(update, { env, config: [...localUrls, 'protocol.file.allow=always'], answers: [1, 128] });
  }
  await git.run([...update, '--init', '--recursive'], { env });
  await git.run(['submodule', 'foreach', '-q', '--recursive', 'git clean -qffdx'], { env });
}

/** The submodules whose edits or new commits exist only in this worktree. */
export async function unsavedSubmodules({ dir, git }: { dir: string; git: Git }): Promise<string[]> {
  if (!existsSync(join(dir, '.gitmodules'))) return [];
  const unsaved =
    'git status --porcelain; git rev-list -n 1 HEAD --not --remotes --tags "$(git rev-list -g HEAD | tail -n 1)"';
  const report = `[ -z "$(${unsaved})" ] || printf '%s\\0' "$displaypath"`;
  return git.list(['submodule', 'foreach', '-q', '--recursive', report], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
}
