import { existsSync } from 'node:fs';
import { unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { isReachedDirectly, readPlainFile } from '../../files/plain.js';
import { asText, BYTES, naming } from '../../git/git.js';
import { entriesOf, namesOf } from '../../git/index-changes.js';
import { PATIENCE } from '../../git/private-repository.js';
import type { Worktree } from '../../git/worktree.js';

/** A worktree that version 0.1 prepared has no index of Gaffer's to compare with. */
const modified = async ({ git, index }: Worktree): Promise<string[]> =>
  existsSync(index) ? git.list(['ls-files', '-z', '--modified'], BYTES) : [];

/** Takes the tracked files, as set-up left them, for what every check is to see. Answers with those that it changed. */
export async function acceptTrackedFiles(worktree: Worktree): Promise<string[]> {
  const files = await modified(worktree);
  if (files.length === 0) return [];
  worktree.unlock();
  await worktree.git.run(['update-index', '--remove', '--replace', '-z', '--stdin'], naming(files));
  return files.map(asText);
}

/** Puts back the tracked files that a check has changed, once `tell` has heard which, and a HEAD that it has moved. */
export async function restoreCommit(worktree: Worktree, commit: string, tell: (files: string[]) => void) {
  const files = await modified(worktree);
  if (files.length > 0) {
    tell(files.map(asText));
    worktree.unlock();
    await worktree.git.run(['checkout-index', '--force', '-u', '-z', '--stdin'], naming(files));
  }
  const { private: repository } = worktree;
  if (!repository.exists) return;
  const hasMoved = readPlainFile(repository.path('HEAD'), 100).toString().trim() !== commit;
  if (hasMoved) {
    await removeOthersFiles(worktree, commit);
    await repository.moveTo({ commit, refs: await worktree.usersRefs() });
  }
  if (hasMoved || files.length > 0) await worktree.attach();
}

/** A check that has switched to another commit has brought back the files that this one deletes. */
async function removeOthersFiles({ dir, git, gitDir }: Worktree, commit: string): Promise<void> {
  const theirs = git.with({ GIT_INDEX_FILE: join(gitDir, 'index') });
  const added = await entriesOf(theirs, ['diff-index', '--cached', '--diff-filter=A', commit], PATIENCE).catch(
    () => [],
  );
  const paths = namesOf(added)
    .map(asText)
    .filter((path) => !path.split('/').includes('..') && isReachedDirectly(dir, path));
  for (const path of paths) await unlink(join(dir, path)).catch(() => {});
}
