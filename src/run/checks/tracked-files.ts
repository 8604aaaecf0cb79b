import { existsSync } from 'node:fs';
import { asText, BYTES, naming } from '../../git/git.js';
import type { Worktree } from '../../git/worktree.js';

/** A worktree that version 0.1 prepared has no index of Gaffer's to compare with. */
const modified = async ({ git, index }: Worktree): Promise<string[]> =>
  existsSync(index) ? git.list(['ls-files', '-z', '--modified'], BYTES) : [];

/** Takes the tracked files, as set-up left them, for what every check is to see. Answers with those that it changed. */
export async function acceptTrackedFiles(worktree: Worktree): Promise<string[]> {
  const files = await modified(worktree);
  if (files.length === 0) return [];
  await worktree.unlock();
  await worktree.git.run(['update-index', '--remove', '--replace', '-z', '--stdin'], naming(files));
  return files.map(asText);
}

/** Puts back the tracked files that a check has changed, once `tell` has heard which. */
export async function restoreTrackedFiles(worktree: Worktree, tell: (files: string[]) => void): Promise<void> {
  const files = await modified(worktree);
  if (files.length === 0) return;
  tell(files.map(asText));
  await worktree.unlock();
  await worktree.git.run(['checkout-index', '--force', '-u', '-z', '--stdin'], naming(files));
}
