import { existsSync } from 'node:fs';
import pLimit from 'p-limit';
import { Memo } from '../domain/memo.js';
import { isUrl } from '../domain/repo-name.js';
import type { Source } from '../domain/spec.js';
import { ifReadable, readRecord, replaceFile } from '../files/records.js';
import type { Env } from '../git/git.js';
import { pathsBetween } from '../git/history.js';
import { isOn, type Sought } from '../git/landed.js';
import { ORIGIN } from '../git/remote.js';
import { gitOf } from '../git/repository.js';
import { Tip } from '../git/tip.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { changeOf, pathsOf } from './change.js';

/** By ref and commit: the tip that git was last asked about, and whether that held the work. */
type Answers = Record<string, [tip: string, landed: boolean]>;

export const answersFile = (home: Home): string => home.path('landed.json');

/** Asks git whether runs' work is on a branch, as of one moment. It fetches nothing. */
export class Landings {
  readonly #limit = pLimit(4);
  readonly #refs = new Memo<Promise<Map<string, string>>>();
  readonly #changed = new Memo<Promise<Set<string>>>();
  readonly #tips = new Memo<Tip>();
  readonly #learnt: Answers = {};
  #known?: Answers;

  constructor(
    private readonly home: Home,
    private readonly env: Env,
  ) {}

  /** The tips of a branch here and at origin, by ref. Work that began at a tag or a commit belongs where the user is. */
  async tipsOf(spec: Source, branch: string): Promise<[ref: string, tip: string][]> {
    const refs = await this.#refsOf(spec.commonDir, branch);
    const tips = placesOf(branch).flatMap((ref): [string, string][] =>
      refs.has(ref) ? [[ref, refs.get(ref) ?? '']] : [],
    );
    const head = tips.length === 0 && !isUrl(spec.repo) && refs.get('HEAD');
    return head ? [['HEAD', head]] : tips;
  }

  /** The tip of `branch` that holds a run's last commit, or its branch where a person has moved that. */
  async tipWith(run: RunFolder, branch: string, isExpected = false): Promise<string | undefined> {
    const change = changeOf(run);
    const { commonDir } = run.spec;
    if (!change || !existsSync(commonDir)) return undefined;
    const moved = (await this.#refsOf(commonDir, branch)).get(`refs/heads/${run.spec.branch}`);
    for (const [ref, tip] of await this.tipsOf(run.spec, branch)) {
      for (const commit of new Set([change.commit, moved ?? change.commit])) {
        const paths = () => pathsOf(run, change.round);
        const question = { ref, paths, isExpected, isMoved: commit !== change.commit };
        if (await this.#holds(this.tip(run.spec, tip), { ...change, commit }, question)) return tip;
      }
    }
    return undefined;
  }

  /** One for all the runs that ask about a commit, so that git is asked once for many. */
  tip({ commonDir }: Source, commit: string): Tip {
    return this.#tips.of(`${commonDir}\0${commit}`, () => new Tip(gitOf({ commonDir }, this.env), commit));
  }

  /** Keeps git's answers for the next reading. The home may be full or read-only, and the file may be lost. */
  async remember(): Promise<void> {
    if (Object.keys(this.#learnt).length === 0) return;
    await replaceFile(answersFile(this.home), JSON.stringify({ ...this.#answers, ...this.#learnt })).catch(() => {});
  }

  async #holds(tip: Tip, change: Required<Sought>, question: Question): Promise<boolean> {
    const { ref, isExpected } = question;
    const key = [ref, change.commit, Number(change.isUnfinished), Number(isExpected)].join(' ');
    const [asked, answer] = this.#answers[key] ?? [isExpected ? '' : change.base, false];
    if (asked === tip.id) return answer;
    // Work cannot come or go while none of its files changes.
    const isMoot = asked && (await this.#isUntouched(tip, change, asked, question).catch(() => false));
    const landed = isMoot ? answer : await isOn(tip, change);
    this.#learnt[key] = [tip.id, landed];
    return landed;
  }

  async #isUntouched(tip: Tip, { base, commit }: Required<Sought>, since: string, { isMoved, paths }: Question) {
    // Each run has a base of its own, so all that has changed since is dear to list.
    const files = since === base && !isMoved ? await tip.filesBetween(base, commit).catch(() => {}) : undefined;
    if (files) return files.every(({ before, now }) => now === before);
    const list = async () => new Set(await pathsBetween(tip.git, since, tip.id));
    const changed = await this.#changed.of(`${since} ${tip.id}`, () => this.#limit(list));
    return (isMoved ? undefined : paths())?.every((path) => !changed.has(path)) ?? changed.size === 0;
  }

  #refsOf(commonDir: string, branch: string) {
    return this.#refs.of(`${commonDir}\0${branch}`, async () => {
      const git = gitOf({ commonDir }, this.env);
      const format = '--format=%(refname) %(objectname)';
      const lines = await git.text(['for-each-ref', format, 'refs/heads/gaffer', ...placesOf(branch)]);
      const refs = new Map(lines.split('\n').map((line) => line.split(' ') as [string, string]));
      const [head] = placesOf(branch).some((ref) => refs.has(ref)) ? [] : await git.resolve('HEAD');
      return head ? refs.set('HEAD', head) : refs;
    });
  }

  get #answers(): Answers {
    this.#known ??= { ...ifReadable(() => readRecord<Answers>(answersFile(this.home))) };
    return this.#known;
  }
}

interface Question {
  ref: string;
  /** Whether the commit is not the run's own, whose paths these are, but where a person has moved its branch. */
  isMoved: boolean;
  paths(): string[] | undefined;
  /** Whether the run's records say that it landed. */
  isExpected: boolean;
}

const placesOf = (branch: string): string[] => [
  `refs/heads/${branch}`,
  `refs/remotes/${ORIGIN}/${branch}`,
  `refs/remotes/${branch}`,
];
