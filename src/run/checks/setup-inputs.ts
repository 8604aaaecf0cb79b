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

/** The files of package managers. Whoever lists no others has not thought of what an install script reads. */
const MANIFEST = /(^|\/)(package\.json|[^/]*lock[^/]*|pnpm-workspace\.yaml|\.(npm|yarn)rc[^/]*|pyproject\.toml)$/;

/** Why these inputs cannot be all that the set-up depends on, as the end of a sentence. */
async function doubtOn({ config, git }: OpenRun, commit: string, inputs: string[]): Promise<string | undefined> {
  const { setup = '', setup_inputs = [], setupIsPicked } = config;
  if (inputs.length === 0) {
    return setup_inputs.length > 0 && !setupIsPicked
      ? `no file matches setup_inputs: ${JSON.stringify(setup_inputs)}.`
      : undefined;
  }
  const isThoughtOut = setup.includes('--ignore-scripts') || !inputs.every((path) => MANIFEST.test(path));
  if (isThoughtOut && !setupIsPicked) return undefined;
  const found = await git.text(['grep', '-h', '-I', '-E', OWN_BUILD, commit, '--', ...inputs], { answers: [1] });
  if (!runsOwnBuild(inputs, found)) return undefined;
  return 'the install also builds or copies code of the project. Add the files that it reads to setup_inputs.';
}

/** A digest of all that a set-up in this fresh worktree depends on. Null where that cannot be known. */
export async function inputsOf(run: OpenRun, worktree: Worktree, commit: string): Promise<string | null> {
  const { setup = '', setup_inputs = [], sandbox } = run.config;
  const [entries, copied] = await Promise.all([run.git.list(['ls-tree', '-r', '-z', commit]), pathsToCopy(run)]);
  const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
  // What a set-up does inside a submodule or a copied folder would not be seen.
  if (entries.some((entry) => entry.startsWith('160000'))) return null;
  const copies = copied.map((path) => join(worktree.dir, path));
  if (!copies.every((file) => lstatSync(file, { throwIfNoEntry: false })?.isFile())) return null;

  const isInput = coveredBy(setup_inputs);
  const inputs = entries.filter((entry) => isInput(pathOf(entry)));
  const doubt = await doubtOn(run, commit, [...inputs.map(pathOf), ...copied.filter(isInput)]);
  if (doubt && !run.config.setupIsPicked && commit === run.spec.base.commit) {
    run.warn({ kind: 'setup_not_reused', message: `The set-up runs again each time, since ${doubt}` });
  }
  if (doubt) return null;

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
