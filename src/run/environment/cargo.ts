import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { readPlainFile } from '../../files/plain.js';

const MOST_BYTES = 2 ** 20;

/**
 * Cargo judges freshness by modification time, so a build folder that two checkouts share runs one's tests for the
 * other. Answers with the variables that undo any such sharing.
 */
export function ownCargoFolders(worktree: string, env: Record<string, string>): Record<string, string> {
  const home = env.CARGO_HOME ?? join(env.HOME ?? homedir(), '.cargo');
  const outer = [home, ...foldersAbove(worktree).map((folder) => join(folder, '.cargo'))].map(settingsIn).join('\n');
  const own = settingsIn(join(worktree, '.cargo'));
  const shares = (key: string) =>
    new RegExp(`^[^#\n]*${key}"?\\s*=`, 'm').test(outer) || new RegExp(`${key}\\s*=\\s*["'](/|\\.\\.)`).test(own);

  const variables: Record<string, string> = {};
  if (env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR || shares('target-dir')) {
    // A relative folder follows cargo to a project in a subfolder, where git is told to ignore it.
    variables.CARGO_TARGET_DIR = existsSync(join(worktree, 'Cargo.toml')) ? join(worktree, 'target') : 'target';
    variables.CARGO_BUILD_TARGET_DIR = variables.CARGO_TARGET_DIR;
  }
  if (env.CARGO_BUILD_BUILD_DIR || shares('build-dir')) variables.CARGO_BUILD_BUILD_DIR = '{workspace-root}/target';
  return variables;
}

/** A coder may have put a pipe or a device there, which would hold up the whole worker. */
const settingsIn = (folder: string): string =>
  ['config.toml', 'config']
    .map((name) => join(folder, name))
    .filter(existsSync)
    .map((file) => readPlainFile(realpathSync(file), MOST_BYTES))
    .join('\n');

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
