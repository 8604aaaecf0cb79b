import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { isUrl } from '../domain/repo-name.js';
import type { Env, Git } from '../git/git.js';
import { pathsBetween } from '../git/history.js';
import { hasLanded } from '../git/landed.js';
import { ORIGIN } from '../git/remote.js';
import { gitOf } from '../git/repository.js';
import { OpenRun } from '../run/open-run.js';
import type { RunFolder } from '../store/run-folder.js';
import { targetOf } from '../store/succession.js';
import type { LandingLook } from './memory.js';

const AT_ONCE = 4;

/** A run's last commit, or the tip of its branch where a person has moved that. */
interface Work {
  run: string;
  base: string;
  commit: string;
  paths(): string[] | undefined;
}

/** Finds the runs whose work has reached its target, by whatever route. It fetches nothing. */
export class Landings {
  readonly #limit = pLimit(AT_ONCE);

  private constructor(
    private readonly env: Env,
    readonly looks: LandingLook[],
  ) {}

  /** Keeps the earlier looks that still hold: a merge may have been undone with `git reset`. */
  static async since(earlier: LandingLook[], env: Env): Promise<Landings> {
    const holds = async ({ commonDir, ref, tip }: LandingLook) =>
      !existsSync(commonDir) || gitOf({ commonDir }, env).contains(ref, tip);
    const held = await Promise.all(earlier.map((look) => holds(look).catch(() => false)));
    return new Landings(env, structuredClone(earlier.filter((_, index) => held[index])));
  }

  get landed(): Set<string> {
    return new Set(this.looks.flatMap(({ landed }) => landed));
  }

  /** Looks for the work of runs that share a repository and a target. */
  async lookFor(runs: [RunFolder, ...RunFolder[]]): Promise<void> {
    const { spec } = runs[0];
    const git = gitOf(spec, this.env);
    const target = targetOf(runs[0]);
    const refs = [`refs/heads/${target}`, `refs/remotes/${ORIGIN}/${target}`, `refs/remotes/${target}`];
    const [works, [head, ...tips]] = await Promise.all([worksOf(git, runs), git.resolve('HEAD', ...refs)]);
    const places = refs.flatMap((ref, index) => (tips[index] ? [{ ref, tip: tips[index] }] : []));
    // Work that began at a tag or a bare commit belongs wherever the user is now.
    if (places.length === 0 && head && !isUrl(spec.repo)) places.push({ ref: 'HEAD', tip: head });
    for (const place of places) await this.#look(git, { commonDir: spec.commonDir, ...place }, works);
  }

  async #look(git: Git, place: Omit<LandingLook, 'landed' | 'open'>, works: Work[]): Promise<void> {
    const { commonDir, ref, tip } = place;
    const before = this.looks.find((look) => look.commonDir === commonDir && look.ref === ref);
    const wasOpen = new Set(before?.open);
    const unknown = works.filter(({ commit }) => !(before?.tip === tip && wasOpen.has(commit)));
    if (unknown.length === 0) return;

    const input = [...unknown.map(({ commit }) => commit), `^${tip}`, ''].join('\n');
    const outside = new Set((await git.text(['rev-list', '--stdin'], { input })).split('\n'));
    const changed = memoized(async (from) => {
      const list = () => pathsBetween(git, from, tip);
      return new Set(from === tip ? [] : await this.#limit(list));
    });
    const isIn = memoized((commit) => this.#limit(() => hasLanded(git, commit, tip)));
    const verdicts = await Promise.all(
      unknown.map(async ({ base, commit, paths }) => {
        if (!outside.has(commit)) return true;
        // A rebase or a squash takes several commands to find. It would have changed one of the work's files.
        const files = await changed(before && wasOpen.has(commit) ? before.tip : base);
        return files.size > 0 && (paths()?.some((path) => files.has(path)) ?? true) && isIn(commit);
      }),
    );
    const found = new Set(unknown.filter((_, at) => verdicts[at]).map(({ run }) => run));
    const open = works.filter(({ run }) => !found.has(run)).map(({ commit }) => commit);
    const look = { ...place, landed: [...new Set([...(before?.landed ?? []), ...found])], open: [...new Set(open)] };
    if (before) Object.assign(before, look);
    else this.looks.push(look);
  }
}

async function worksOf(git: Git, runs: RunFolder[]): Promise<Work[]> {
  const named = runs.flatMap((run) => {
    const last = run.events.of('commit.created').at(-1);
    if (!last?.diff.files) return [];
    const paths = () => new OpenRun(run).stored(`${last.round}.candidate`)?.paths;
    return [last.commit, `refs/heads/${run.spec.branch}`].map((name) => ({
      run: run.id,
      base: last.base,
      paths,
      name,
    }));
  });
  const commits = named.length > 0 ? await git.resolve(...named.map(({ name }) => name)) : [];
  return named.flatMap(({ name: _, ...work }, index) => {
    const commit = commits[index];
    return commit ? [{ ...work, commit }] : [];
  });
}

function memoized<T>(work: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (key) => {
    const result = results.get(key) ?? work(key);
    results.set(key, result);
    return result;
  };
}
