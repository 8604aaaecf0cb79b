// Runs checks on the trees that the proof puts together. None of them is on a branch.

import { mkdir } from 'node:fs/promises';
import type { CheckRun } from '../../domain/check.js';
import type { Check } from '../../domain/config.js';
import type { Seen } from '../../domain/proof/roster.js';
import { short } from '../../domain/text.js';
import { namesIn } from '../../files/records.js';
import { removeTree } from '../../files/trees.js';
import { scratchCommit } from '../../git/commit.js';
import { CheckWorktree, inCheckTurn } from '../checks/check-worktree.js';
import { logTail } from '../checks/command.js';
import { nameIn, rosterOf } from '../checks/rosters.js';
import type { OpenRun } from '../open-run.js';
import type { Route, Tried } from '../steps.js';
import type { PartedChange, Tree } from './change.js';

/** One tree, and the checks to run on it. */
export interface Trial {
  /** Unique among the trials of one commit. */
  name: string;
  tree: Tree;
  checks: Check[];
  /**
   * For a tree with probes or faults in it: whether it is laid over the worktree that is set up for the commit that
   * it comes from, or is set up itself, as it must be where the set-up builds the code.
   */
  doctored?: Route['doctored'];
  /** Where its probes leave their marks. */
  marks?: string;
  /** No check is run after one has failed. */
  untilRed?: boolean;
}

export class Trials {
  /** Keeps apart the steps of several commits that are proved in one round. */
  readonly #scope: string;

  constructor(
    readonly run: OpenRun,
    readonly round: number,
    readonly change: PartedChange,
  ) {
    const { commit } = change.candidate;
    this.#scope = run.stored(`${round}.candidate`)?.commit === commit ? '' : `-${short(commit)}`;
  }

  /** Answers with the checks' results, or with a set-up that failed. */
  try(trial: Trial): Promise<Tried[]> {
    return this.run.once(`${this.round}.crossed-${trial.name}${this.#scope}`, () => this.#try(trial));
  }

  /** A folder that a sandbox lets the checks write, and that no commit can take in. */
  marksFor(name: string): string {
    return this.run.worktree('check').private.path(`ran-${short(this.change.candidate.commit)}-${name}`);
  }

  async #try({ name, tree, checks, doctored, marks, untilRed }: Trial): Promise<Tried[]> {
    const { run, round, change } = this;
    const from = tree.on === 'base' ? change.candidate.base : change.candidate.commit;
    const commit = await run.once(`${round}.crossing-${name}${this.#scope}`, async () =>
      scratchCommit(run.git, await change.write(tree), from, `For the proof: ${name}`),
    );
    const begun = Date.now();
    const worktree = new CheckWorktree(run, round, commit, doctored ? 'doctored' : 'proof');
    const failedSetup = await (doctored === 'laid' ? worktree.layOver(from) : worktree.prepare());
    if (failedSetup) return [failedSetup];
    const setUpMs = Date.now() - begun;
    return inCheckTurn(run, async () => {
      const results: Tried[] = [];
      for (const [index, check] of checks.entries()) {
        if (untilRed && results.some(({ result }) => result !== 'passed')) break;
        const step = `${round}.${short(commit)}.marks-${index}` as const;
        results.push(
          marks ? await this.#marked(step, marks, () => worktree.check(check)) : await worktree.check(check),
        );
      }
      return results.map((result, index) => (index === 0 ? { ...result, setUpMs } : result));
    });
  }

  #marked(step: `${number}.${string}.marks-${number}`, dir: string, check: () => Promise<CheckRun>): Promise<Tried> {
    return this.run.once(step, async () => {
      await this.run.guardedOnce(`${step}.cleared`, () => removeTree(dir).then(() => mkdir(dir, { recursive: true })));
      return { ...(await check()), marks: namesIn(dir).map(Number) };
    });
  }
}

export const seen = (run: OpenRun, checks: CheckRun[]): Seen[] =>
  checks.map((check) => ({
    ...check,
    ...rosterOf(check.log),
    failing: check.failing.map((test) => ({ ...test, name: nameIn(run, test.name) })),
    logTail: logTail(check.log),
  }));
