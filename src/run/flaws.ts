import { conflictFeedback, noticeFeedback } from '../agents/prompts/feedback.js';
import { inMiB } from '../domain/limits.js';
import type { Objection } from '../domain/objection.js';
import { ending } from '../domain/outcome.js';
import { short, some } from '../domain/text.js';
import { newlyConflicted, stillConflicted, undoneIn } from '../git/conflicts.js';
import { branchesIn } from '../git/save.js';
import { leaksIn } from '../git/secrets.js';
import { secretsOf } from './environment/secrets.js';
import type { OpenRun } from './open-run.js';
import { textsOfTask } from './proof/verdict.js';
import { candidateOf, objectionTo, requireCandidate } from './rounds.js';
import { sizeLimitOf } from './saving.js';
import { startOf } from './workspace.js';

/** What keeps a round's candidate from shipping, whatever its checks would say. */
export async function flawIn(run: OpenRun, round: number): Promise<Objection | undefined> {
  return (
    tooLarge(run, round) ??
    (await conflicted(run, round)) ??
    (await undoing(run, round)) ??
    (await takingIn(run, round)) ??
    (await leaking(run, round))
  );
}

function tooLarge(run: OpenRun, round: number): Objection | undefined {
  const excess = requireCandidate(run, round).left?.excess ?? [];
  if (excess.length === 0) return undefined;
  const { files, bytes } = sizeLimitOf(run);
  const limit = `${files} new files or ${inMiB(bytes)}`;
  return {
    ending: ending(
      'rejected',
      'too_large',
      `With ${some(excess)}, the change passes the limit of ${limit}. If that is meant, raise max_new_files or max_new_mb.`,
    ),
    feedback: noticeFeedback('too-large', excess, { limit }),
  };
}

async function conflicted(run: OpenRun, round: number): Promise<Objection | undefined> {
  const { commit, base, left } = requireCandidate(run, round);
  const before = objectionTo(run, round - 1);
  const asked = await stillConflicted(run.git, commit, before?.conflicts ?? []);
  if (asked.length > 0) {
    return {
      ending: ending('unresolved', 'conflict', `Conflict markers are left in ${some(asked)}.`),
      feedback: conflictFeedback(run.spec.target ?? run.spec.base.ref, asked),
      conflicts: asked,
    };
  }
  if (run.spec.mode === 'review') return undefined;
  const marked = await run
    .worktree('check')
    .withScratchIndex((_, index) => newlyConflicted(run.git.with({ GIT_INDEX_FILE: index }), base, commit));
  // A coder that was told once, and has mended the files of its rebase's last commit, has left nothing out.
  const isRebasing = left?.rebase === 'halfway' || (left?.rebase === 'stopped' && before?.ending.reason !== 'conflict');
  if (marked.length === 0 && !isRebasing) return undecided(left?.undecided);
  const message =
    marked.length > 0 ? `Conflict markers are left in ${some(marked)}.` : 'The coder left a rebase unfinished.';
  return { ending: ending('unresolved', 'conflict', message), feedback: noticeFeedback('unfinished', marked) };
}

function undecided(files: string[] = []): Objection | undefined {
  if (files.length === 0) return undefined;
  const message = `The coder left a conflict undecided in ${some(files)}.`;
  return { ending: ending('unresolved', 'conflict', message), feedback: noticeFeedback('undecided', files) };
}

/** Taking "ours" for everything ends a conflict, and with it all else that the merge had brought. */
async function undoing(run: OpenRun, round: number): Promise<Objection | undefined> {
  const { commit, paths } = requireCandidate(run, round);
  for (let before = 0; before < round; before++) {
    const { merge, undone } = objectionTo(run, before) ?? {};
    const begun = merge ? { ours: startOf(run, before + 1), theirs: merge } : undone;
    if (!begun) continue;
    // A file that the target has put back itself since then is no part of the change.
    const files = (await undoneIn(run.git, commit, begun)).filter((path) => paths.includes(path));
    if (files.length === 0) continue;
    const tip = short(begun.theirs);
    return {
      ending: ending('unresolved', 'conflict', `The change undoes what its merge of ${tip} brought to ${some(files)}.`),
      feedback: noticeFeedback('undone', files, { tip }),
      undone: begun,
    };
  }
}

/** The user's unfinished work would land, or be published, with the task. A task that names the branch means that. */
async function takingIn(run: OpenRun, round: number): Promise<Objection | undefined> {
  const { commit, base, left } = requireCandidate(run, round);
  const earlier = Array.from({ length: round }, (_, before) => [
    ...(objectionTo(run, before)?.takenIn ?? []),
    ...(candidateOf(run, before)?.left?.takenIn ?? []),
  ]);
  const words = new Set(textsOfTask(run).flatMap((text) => text.split(/[\s"'`,;:()]+|\.(?!\S)/)));
  const suspects = [...earlier.flat(), ...(left?.takenIn ?? [])].filter((branch) => !words.has(branch));
  const held = suspects.length > 0 ? await branchesIn(run.git, commit, [base]) : [];
  const takenIn = held.filter((branch) => suspects.includes(branch));
  if (takenIn.length === 0) return undefined;
  const message = `The change takes in your work on ${some(takenIn)}. If that is meant, name the branch in a retry's text.`;
  const feedback = noticeFeedback('taken-in', takenIn, { base: short(base) });
  return { ending: ending('rejected', 'protected_path', message), feedback, takenIn };
}

async function leaking(run: OpenRun, round: number): Promise<Objection | undefined> {
  const candidate = requireCandidate(run, round);
  // Work that no coder of this run saved has not been looked through yet. A review puts it nowhere.
  const isUnread = !candidate.leaks && run.spec.mode !== 'review';
  const leaks = isUnread ? await leaksIn(run.git, candidate.base, candidate.commit, secretsOf(run)) : candidate.leaks;
  if (!leaks?.length) return undefined;
  const places = leaks.map(({ name, files }) => `${name}, in ${some(files) || 'an earlier commit'}`);
  return {
    ending: ending(
      'rejected',
      'secret_in_change',
      `The change holds the value of ${places.join('; ')}. It is on no branch.`,
    ),
    feedback: noticeFeedback('secret', places),
  };
}
