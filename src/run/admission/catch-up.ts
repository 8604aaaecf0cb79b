import { conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import type { Retry } from '../../domain/spec.js';
import { partsBranchOf } from '../../domain/spec.js';
import { some } from '../../domain/text.js';
import { createCommit } from '../../git/commit.js';
import { mergeAfter } from '../../git/stacking.js';
import { foundationsOf, hasShipped, latestOf } from '../../store/succession.js';
import { destinationOf } from '../delivery/destination.js';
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

/**
 * Brings work up to date with the retries of the runs that it was built on, as far as those have shipped, and with the
 * target that a merge could not land it on.
 */
export async function catchUp(old: OpenRun, work: Work): Promise<Work> {
  const parts = partsBranchOf(old.spec);
  if (parts) return withNewParts(old, work, parts);
  const before = foundationsOf(old.folder);
  const now = before.map((run) => (hasShipped(latestOf(run)) ? latestOf(run) : run));
  const newer = now.filter((run, index) => run.id !== before[index]?.id).map((run) => run.view());
  const builtOn = now.map(({ id }) => id);
  const target = old.folder.read('left')?.target;
  const tip = target && (await destinationOf(old, target).tip());
  if (newer.length === 0 && !tip) return { ...work, builtOn };

  const commits = newer.flatMap(({ commit }) => commit ?? []);
  // A merge takes work only after all that it was built on, so the target needs nothing of the old base.
  const base = await baseWith(old.git, tip || (work.objection?.merge ?? work.base), commits);
  const name = tip ? target : `the new work of ${some(newer.map(({ task }) => task.id))}`;
  return { ...(await mergeIn(old, work, base, name)), builtOn };
}

/** A board's tasks are part of the change that their pull request makes, so the base stays. */
async function withNewParts(old: OpenRun, work: Work, branch: string): Promise<Work> {
  const [tip] = await old.git.resolve(`refs/heads/${branch}`);
  if (!tip || (await old.git.contains(work.start, tip))) return work;
  return { ...(await mergeIn(old, work, tip, `the new work on ${branch}`)), base: work.base };
}
/** Whether a retry found newer work to merge in, be it with a conflict. */
export const isCatchingUp = (retry: Retry): boolean => Boolean(retry.caughtUpWith ?? retry.objection?.conflicts);

async function mergeIn({ git }: OpenRun, work: Work, base: string, name: string): Promise<Work> {
  const { start } = work;
  const merged = { base, caughtUpWith: name, objection: work.objection && { ...work.objection, merge: undefined } };
  if (await git.contains(start, base)) return { ...merged, start };
  if (await git.contains(base, start)) return { ...merged, start: base };

  const { tree, conflicts, clean } = await mergeAfter(git, base, start);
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
