import { blocks } from '../../domain/check.js';
import { type Declared, isCaseOf, isNamed } from '../../domain/proof/declarations.js';
import type { Loss } from '../../domain/proof/losses.js';
import { Sources } from '../../domain/proof/vanished.js';
import { pathsBetween } from '../../git/history.js';
import { candidateOf, checksOf } from '../rounds.js';
import { PartedChange } from './change.js';
import type { Trials } from './trials.js';

/** The tests that an earlier round added, that failed there, and that are now gone. `sources` are the whole change's. */
export async function droppedRedTests({ run, round, change }: Trials, sources: Sources): Promise<Loss[]> {
  const { commit } = change.candidate;
  const losses = new Map<string, Loss>();
  for (let earlier = 1; earlier < round; earlier++) {
    const base = candidateOf(run, earlier)?.commit;
    const red = checksOf(run, earlier).flatMap((check) => (blocks(check) ? check.failing : []));
    if (!base || red.length === 0) continue;
    const since = await PartedChange.of(run, { base, commit, paths: await pathsBetween(run.git, base, commit) });
    const between = new Sources(since.crossing.tests, []);
    const livesOn = (test: Declared) =>
      between.isMerged(test) || (between.fresh.length > 0 && between.isRewritten(test));
    for (const test of [...between.removed.filter((it) => !livesOn(it)), ...between.emptied]) {
      const { title, file } = test;
      const wasRed = red.some(({ name }) => isNamed(test, name) || isCaseOf(test, name));
      // The base's own are answered for already.
      if (wasRed && !sources.before.some((old) => old.title === title))
        losses.set(title, { name: title, how: 'dropped', declaredIn: [file], files: [file] });
    }
  }
  return [...losses.values()];
}
