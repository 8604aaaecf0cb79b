import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { removeTree } from '../files/trees.js';
import { Git } from './git.js';
import { updateSubmodules } from './submodules.js';

/** Files that tell an agent how to behave. A coder could write one to sway whoever looks at its work. */
const WITHOUT_INSTRUCTIONS = '/*\n!CLAUDE.md\n!CLAUDE.local.md\n!AGENTS.md\n!AGENTS.override.md\n';

/** Fills a folder with exactly one commit, less the instruction files, which git is told not to miss. */
export async function checkOutWithoutInstructions(git: Git, gitDir: string, commit: string): Promise<void> {
  await mkdir(join(gitDir, 'info'), { recursive: true });
  await writeFile(join(gitDir, 'info', 'sparse-checkout'), WITHOUT_INSTRUCTIONS);
  await git.run(['checkout', '-q', '--force', '--detach', '--no-recurse-submodules', commit], {
    config: ['core.sparseCheckout=true', 'core.sparseCheckoutCone=false', 'index.sparse=false'],
  });
}

/** A linked worktree of the user's repository. */
export class Worktree {
  readonly gitDir: string;
  /** Told both its folders outright, so that nothing done to the `.git` file can lead it to another repository. */
  readonly git: Git;

  constructor(
    readonly repo: Git,
    readonly commonDir: string,
    readonly dir: string,
  ) {
    this.gitDir = join(commonDir, 'worktrees', basename(dir));
    this.git = new Git(dir, { ...repo.env, GIT_DIR: this.gitDir, GIT_WORK_TREE: dir });
  }

  get exists(): boolean {
    return existsSync(this.dir);
  }

  /** Makes the worktree afresh, on a branch that begins at `commit`. */
  async createOn(branch: string, commit: string): Promise<void> {
    await this.#add(['--no-track', '-B', branch], commit);
    await updateSubmodules(this);
  }

  /** Leaves nothing in the worktree but `commit`, without the instruction files, and the paths in `keep`. */
  async resetTo(commit: string, keep: string[]): Promise<void> {
    if (this.exists && existsSync(join(this.gitDir, 'index'))) {
      await this.unlock();
      await this.git.run(['clean', '-qffdx', ...keep.map((path) => `--exclude=/${path.replace(/^\.\//, '')}`)]);
    } else {
      await this.#add(['--no-checkout', '--detach'], commit);
    }
    await checkOutWithoutInstructions(this.git, this.gitDir, commit);
    await updateSubmodules(this);
  }

  /** Clears the locks that a killed process left. Only for when nothing runs in the worktree. */
  async unlock(): Promise<void> {
    await Promise.all(['index.lock', 'HEAD.lock'].map((name) => rm(join(this.gitDir, name), { force: true })));
  }

  /** Not `git worktree prune`, which would also forget the user's own worktrees on a drive that is not mounted. */
  remove(): Promise<void> {
    return removeTree(this.dir, this.gitDir);
  }

  async #add(options: string[], commit: string): Promise<void> {
    await this.remove();
    await mkdir(dirname(this.dir), { recursive: true });
    // A new worktree would inherit a sparse checkout from the user's, and a run needs every file.
    await this.repo.run(['worktree', 'add', '-q', ...options, '--', this.dir, commit], {
      config: ['core.sparseCheckout=false'],
    });
    await rm(join(this.gitDir, 'config.worktree'), { force: true });
  }
}
