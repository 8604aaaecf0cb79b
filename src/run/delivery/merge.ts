import { combinedFeedback, conflictFeedback } from '../../agents/prompts/index.js';
import { GafferError } from '../../domain/errors.js';
import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { short, some } from '../../domain/text.js';
import { createCommit, mergeTrees } from '../../git/commit.js';
import { advanceBranch } from '../../git/merging.js';
import { blockingChecks } from '../checks/baseline.js';
import { checkCommit, describeFailures } from '../checks/candidate.js';
import type { OpenRun } from '../open-run.js';
import { object } from '../rounds.js';
import { commitMessage } from '../workspace.js';
import { claimLanding, markDelivered } from './delivered.js';

/** Lands the candidate on the target, which only ever moves to a commit whose tree was checked. */
export async function deliverByMerge(run: OpenRun, round: number, candidate: string, target: string): Promise<Halt> {
  for (let attempt = 1; ; attempt++) {
    // Stored, so that after a crash the checks that are running on this tip are picked up, and not left behind.
    const tip = await run.once(`${round}.tip-${attempt}`, () => tipOf(run, target));
    if (await run.git.contains(tip, candidate))
      return final(await run.guarded(() => markDelivered(run, candidate, target)));

    const commit = (await run.git.contains(candidate, tip))
      ? candidate
      : await combine(run, round, candidate, tip, target);
    if (typeof commit !== 'string') return commit;

    const halt = await run.guarded(async () => {
      await claimLanding(run, commit);
      const move = await advanceBranch(run.git, target, tip, commit);
      if (move.moved) return final(await markDelivered(run, commit, target));
      if (!move.busy) return undefined;
      return final(
        ending('unresolved', 'target_busy', `${target} cannot move without overwriting files in ${move.busy}`),
      );
    });
    if (halt) return halt;
  }
}

async function tipOf(run: OpenRun, target: string): Promise<string> {
  const [tip] = await run.git.resolve(`refs/heads/${target}`);
  if (!tip)
    throw new GafferError('git_failed', `The branch ${target}, which the work was to land on, no longer exists.`);
  return tip;
}

/** A checked merge of the candidate and the target's tip, or the reason why the round goes back to the coder. */
async function combine(run: OpenRun, round: number, candidate: string, tip: string, target: string) {
  const { tree, conflicts, clean } = await mergeTrees(run.git, tip, candidate);
  if (!clean) {
    return object(run, round, {
      ending: ending('unresolved', 'conflict', `The change conflicts with ${target} in ${some(conflicts)}.`),
      feedback: conflictFeedback(target, conflicts),
      merge: tip,
      conflicts,
    });
  }
  const commit = await run.once(`${round}.combined-${short(tip)}`, () => {
    const message = commitMessage(run, `Merge: ${run.spec.task.title}`);
    return createCommit(run.git, { tree, parents: [tip, candidate], message, warn: run.warn });
  });
  const failed = await checkCommit(run, round, commit, blockingChecks(run));
  if (failed.length === 0) return commit;
  return object(run, round, {
    ending: ending('rejected', 'checks_failed', `Combined with ${target}: ${describeFailures(failed)}`),
    feedback: combinedFeedback(target, failed),
    merge: tip,
  });
}
