import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { OWN_BUILD, runsOwnBuild } from '../../config/project.js';
import { coveredBy } from '../../domain/globs.js';
import { fingerprint } from '../../git/supplied.js';
import type { Worktree } from '../../git/worktree.js';
import { digest } from '../../store/home.js';
import type { OpenRun } from '../open-run.js';
import { pathsToCopy } from './copy.js';
import { editionsOf, programsOf } from './programs.js';

/** Variables that decide what a package manager installs. */
const DECISIVE = /^(PATH|CI|NODE_ENV|UV_\w+|npm_config_(omit|include|production|ignore_scripts|registry))$/i;

/** A digest of all that a set-up in this fresh worktree depends on. Null where that cannot be known. */
export async function inputsOf(run: OpenRun, worktree: Worktree, commit: string): Promise<string | null> {
  const { setup = '', setup_inputs = [], setupIsPicked, sandbox } = run.config;
  const [entries, copied] = await Promise.all([run.git.list(['ls-tree', '-r', '-z', commit]), pathsToCopy(run)]);
  const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
  // What a set-up does inside a submodule or a copied folder would not be seen.
  if (entries.some((entry) => entry.startsWith('160000'))) return null;
  const copies = copied.map((path) => join(worktree.dir, path));
  if (!copies.every((file) => lstatSync(file, { throwIfNoEntry: false })?.isFile())) return null;

  const isInput = coveredBy(setup_inputs);
  const inputs = entries.filter((entry) => isInput(pathOf(entry)));
  if (setupIsPicked && inputs.length > 0) {
    const search = ['grep', '-h', '-I', '-E', OWN_BUILD, commit, '--', ...inputs.map(pathOf)];
    if (runsOwnBuild(inputs.map(pathOf), await run.git.text(search, { answers: [1] }))) return null;
  }

  return digest(
    [run.spec.commonDir, setup, sandbox, inputs],
    [copied, await Promise.all(copies.map((file) => fingerprint(Buffer.from(file))))],
    Object.entries(run.env)
      .filter(([name]) => DECISIVE.test(name))
      .sort(),
    editionsOf(['node', ...programsOf(setup)], run.env),
    // Only a path of the same length can be put in the place of another in a binary file.
    Buffer.byteLength(worktree.dir),
  );
}
