import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import type { Git } from './git.js';
import { PATIENCE, untrustedGit } from './private-repository.js';
import { quoted } from './settings.js';
import type { SizeLimit } from './size-limit.js';
import type { Worktree } from './worktree.js';

/** Where the coder's repository says that it stands. */
export interface Heads {
  head?: string;
  /** The other side of a merge that is under way. */
  merging?: string;
  /** The run's branch, which the coder may have left. */
  branch?: string;
  stash?: string;
}

/** The commits that a coder made in its private repository. */
export class CoderHistory {
  /** Sees those commits under the user's configuration. Their objects are not yet known to be what they claim. */
  readonly view: Git;

  constructor(
    private readonly worktree: Worktree,
    private readonly since: string,
  ) {
    const { repo, commonDir, gitDir, linkedDir } = worktree;
    const env = {
      GIT_OBJECT_DIRECTORY: join(gitDir, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted(join(commonDir, 'objects')),
      GIT_ALLOW_PROTOCOL: '',
    };
    this.view = gitDir === linkedDir ? repo : repo.with(env);
  }

  /** A repository that cannot be read has no history. */
  async heads(branchName: string): Promise<Heads> {
    const { gitDir, repo } = this.worktree;
    const input = ['HEAD', 'MERGE_HEAD', `refs/heads/${branchName}`, 'refs/stash'].map((ref) => `${ref}^{commit}\n`);
    const answer = await untrustedGit(gitDir, repo.env)
      .text(['cat-file', '--batch-check=%(objectname)'], { input: input.join(''), ...PATIENCE })
      .catch(() => '');
    const [head, merging, branch, stash] = answer.split('\n').map((id) => (/^[0-9a-f]+$/.test(id) ? id : undefined));
    // A linked worktree's stash is the user's.
    return { head, merging, branch, stash: this.view === repo ? undefined : stash };
  }

  /**
   * Copies commits into the user's repository, which checks every object. False if they are damaged, pass the limit,
   * or hold a path that must be in no commit.
   */
  async take(heads: string[], limit: SizeLimit, isWithheld: (path: string) => boolean): Promise<boolean> {
    if (heads.every((head) => head === this.since)) return true;
    const { repo, index } = this.worktree;
    const pack = `${index}.pack`;
    const range = [...heads, '--not', this.since, '--remotes', '--tags', '--exclude=gaffer/*', '--branches'];
    try {
      const objects = await this.view.text(['rev-list', '--objects', '--no-object-names', ...range], PATIENCE);
      if (!objects) return true;
      const input = `${objects}\n`;
      const [sizes, paths] = await Promise.all([
        this.view.text(['cat-file', '--batch-check=%(objectsize)'], { input, ...PATIENCE }),
        this.view.list(['log', '-z', '-c', '--format=', '--name-only', '--no-renames', ...range, '--'], PATIENCE),
      ]);
      const each = sizes.split('\n').map(Number);
      const fits = each.length <= 2 * limit.files && each.reduce((sum, size) => sum + size, 0) <= limit.bytes;
      if (!fits || paths.some(isWithheld) || this.#hasLargeFilesOfItsOwn()) return false;
      if (this.view === repo) return true;
      await this.view.run(['pack-objects', '-q', '--local', '--stdout'], { input, outputFile: pack, ...PATIENCE });
      await repo.run(['unpack-objects', '-q', '--strict'], { inputFile: pack });
      await repo.run(['rev-list', '--objects', '--quiet', ...range]);
      return true;
    } catch (error) {
      // A git that was killed or met a full disk says nothing of the history.
      if (codeOf(error) !== 'git_failed') throw error;
      return false;
    } finally {
      await rm(pack, { force: true });
    }
  }

  /** Versions of LFS files that only the coder's commits have. A push could not upload them. */
  #hasLargeFilesOfItsOwn(): boolean {
    const { gitDir, commonDir } = this.worktree;
    const [own, users] = [join(gitDir, 'lfs/objects'), join(commonDir, 'lfs/objects')];
    if (!existsSync(own)) return false;
    return readdirSync(own, { recursive: true, encoding: 'utf8' }).some(
      (path) => /[0-9a-f]{64}$/.test(path) && !existsSync(join(users, path)),
    );
  }
}
