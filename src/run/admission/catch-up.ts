import { conflictFeedback } from '../../agents/prompts/feedback.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import type { Run } from '../../domain/run.js';
import type { Retry } from '../../domain/spec.js';
import { partsBranchOf } from '../../domain/spec.js';
import { some } from '../../domain/text.js';
import { createCommit } from '../../git/commit.js';
import { mergeAsGitDoes } from '../../git/merge.js';
import { mergeChange } from '../../git/own-change.js';
import { foundationsOf, targetOf } from '../../store/succession.js';
import { Works } from '../../work/works.js';
import { destinationOf } from '../delivery/destination.js';
import type { OpenRun } from '../open-run.js';
import { baseWith } from './needs.js';

/** What a retry starts from. */
export interface Start {
  /** What the change is measured against. */
  base: string;
  start: string;
  objection?: Objection;
  builtOn: string[];
  /** Names the newer work that has been merged into `start`. */
  caughtUpWith?: string;
  /** True if there is newer work that only a coder can merge in. The objection has it. */
  conflicted?: boolean;
}

/**
 * Brings work up to date with the runs that it was built on, as far as their retries have shipped or they were given
 * up, and with the target that a merge could not land it on.
 */
export async function catchUp(old: OpenRun, work: Start): Promise<Start> {
  const { git, folder } = old;
  const parts = partsBranchOf(old.spec);
  if (parts) return withNewParts(old, work, parts);

  const works = new Works(folder.home, old.env);
  const needs: { run: Run; isNew: boolean; hasLanded: boolean }[] = [];
  let isRebuilt = folder.has('left');
  for (const before of foundationsOf(folder)) {
    const { run: latest, state } = await works.retriesOf(before);
    const was = before.view();
    const run = state === 'landed' || latest.outcome?.status === 'shipped' ? latest : was;
    const isNew = run.commit !== was.commit;
    // Work that is no longer wanted is part of the old base, and cannot be merged out of that.
    isRebuilt ||= state === 'discarded' || (isNew && !(await git.contains(`${run.commit}`, `${was.commit}`)));
    if (state !== 'discarded') needs.push({ run, isNew, hasLanded: state === 'landed' });
  }
  const builtOn = needs.map(({ run }) => run.id);
  const target = folder.read('left')?.target ?? targetOf(folder);
  const tip = isRebuilt ? await destinationOf(old, target).tip() : undefined;
  const brought = needs.filter(({ isNew, hasLanded }) => (tip ? !hasLanded : isNew)).map(({ run }) => run);
  if (!tip && brought.length === 0) return { ...work, builtOn };

  const commits = brought.flatMap(({ commit }) => commit ?? []);
  const base = await baseWith(git, tip ?? work.objection?.merge ?? work.base, commits);
  const name = tip ? target : `the new work of ${some(brought.map(({ task }) => task.id))}`;
  return { ...(await mergeIn(old, work, base, name, work.base)), builtOn };
}

/** A board's tasks are part of the change that their pull request makes, so the base stays. */
async function withNewParts(old: OpenRun, work: Start, branch: string): Promise<Start> {
  const [tip] = await old.git.resolve(`refs/heads/${branch}`);
  if (!tip || (await old.git.contains(work.start, tip))) return work;
  return { ...(await mergeIn(old, work, tip, `the new work on ${branch}`)), base: work.base };
}

/** Whether a retry found newer work to merge in, be it with a conflict. */
export const isCatchingUp = (retry: Retry): boolean => Boolean(retry.caughtUpWith ?? retry.objection?.conflicts);

/** With `from`, only the work's own change since then is carried over. */
async function mergeIn({ git }: OpenRun, work: Start, base: string, name: string, from?: string): Promise<Start> {
  const { start } = work;
  const objection = work.objection && { ...work.objection, merge: undefined };
  const merged = { ...work, base, caughtUpWith: name, objection };
  if (base === from) return merged;
  if (start === from) return { ...merged, start: base };

  const { tree, conflicts, clean, keepsHistory } = from
    ? await mergeChange(git, base, { base: from, commit: start })
    : { ...(await mergeAsGitDoes(git, base, start)), keepsHistory: true };
  if (clean) {
    const message = keepsHistory ? `Merge ${name}\n` : `Carry the work over to ${name}\n`;
    // If signing fails here it fails for the run's own commits too, and the run warns of that.
    const commit = { tree, parents: keepsHistory ? [start, base] : [base], message, warn: () => {} };
    return { ...merged, start: await createCommit(git, commit) };
  }
  const earlier = work.objection?.conflicts ? undefined : work.objection?.feedback;
  const conflict = {
    ending: ending('unresolved', 'conflict', `The change conflicts with ${name} in ${some(conflicts)}.`),
    feedback: [conflictFeedback(name, conflicts), earlier].filter(Boolean).join('\n\n'),
    merge: base,
    from,
    conflicts,
  };
  return { ...work, objection: conflict, conflicted: true };
}
