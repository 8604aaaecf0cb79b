import { conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { some } from '../../domain/text.js';
import { createCommit, mergeTrees } from '../../git/commit.js';
import { foundationsOf, hasShipped, latestOf } from '../../store/succession.js';
import type { OpenRun } from '../open-run.js';
import { baseWith } from './needs.js';

/** What a retry starts from. */
export interface Work {
  /** What the change is measured against. */
  base: string;
  start: string;
  objection?: Objection;
  builtOn?: string[];
  /** Names the newer work that has been merged into `start`. */
  caughtUpWith?: string;
  /** True if there is newer work that only a coder can merge in. The objection has it. */
  conflicted?: boolean;
}

/** Brings work up to date with the retries of the runs that it was built on, as far as those have shipped. */
export async function catchUp(old: OpenRun, work: Work): Promise<Work> {
  const before = foundationsOf(old.folder);
  const now = before.map((run) => (hasShipped(latestOf(run)) ? latestOf(run) : run));
  const newer = now.filter((run, index) => run.id !== before[index]?.id).map((run) => run.view());
  const builtOn = now.map(({ id }) => id);
  if (newer.length === 0) return { ...work, builtOn };

  const commits = newer.flatMap(({ commit }) => commit ?? []);
  const base = await baseWith(old.git, work.objection?.merge ?? work.base, commits);
  return { ...(await mergeIn(old, work, base, `the new work of ${some(newer.map(({ task }) => task.id))}`)), builtOn };
}

async function mergeIn({ git }: OpenRun, work: Work, base: string, name: string): Promise<Work> {
  const { start } = work;
  const merged = { base, caughtUpWith: name, objection: work.objection && { ...work.objection, merge: undefined } };
  if (await git.contains(start, base)) return { ...merged, start };
  if (await git.contains(base, start)) return { ...merged, start: base };

  const { tree, conflicts, clean } = await mergeTrees(git, start, base);
  if (clean) {
    // If signing fails here it fails for the run's own commits too, and the run warns of that.
    const commit = { tree, parents: [start, base], message: `Merge ${name}\n`, warn: () => {} };
    return { ...merged, start: await createCommit(git, commit) };
  }
  const earlier = work.objection?.conflicts ? undefined : work.objection?.feedback;
  const objection = {
    ending: ending('unresolved', 'conflict', `The change conflicts with ${name} in ${some(conflicts)}.`),
    feedback: [conflictFeedback(name, conflicts), earlier].filter(Boolean).join('\n\n'),
    merge: base,
    conflicts,
  };
  return { ...work, objection, conflicted: true };
}
