// A run that goes on from a checkpoint, where a retry goes on from a run's folder.
import { randomUUID } from 'node:crypto';
import { refused } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { type Checkpoint, type Lease, laterRunOf, type Move, NO_FAILOVER } from '../../domain/failover.js';
import { isUrl } from '../../domain/repo-name.js';
import { holdsContest } from '../../domain/rivals/rivals.js';
import { NO_USAGE } from '../../domain/usage.js';
import { TaskRef } from '../../git/checkpoint.js';
import type { Env } from '../../git/git.js';
import { gitOf } from '../../git/repository.js';
import type { Home } from '../../store/home.js';
import { newId, storedRun } from '../../store/runs.js';
import { fence } from '../ending/fence.js';
import { tryClaim } from '../failover/lease.js';
import type { Progress } from '../failover/progress.js';
import type { OpenRun } from '../open-run.js';
import { keepCandidate } from '../rounds.js';
import { createBranch } from '../workspace.js';
import type { Draft, NewRun } from './admit.js';

/** Another run has the task's ref, or has finished the work and removed it. */
export class WorkIsGone extends Error {
  override message = "The task's checkpoint is no longer this run's: another has taken it, or finished the work.";
}

const wantsFailover = ({ repo, mode, config }: Draft): boolean =>
  isUrl(repo) && mode === 'task' && config.host_timeout !== undefined;

export const warningsOfFailover = (draft: Draft): Warning[] =>
  wantsFailover(draft) && holdsContest(draft)
    ? [
        {
          kind: NO_FAILOVER,
          message:
            'No other host can resume this run, since rivals share one. If that is lost, the run ends at its deadline.',
        },
      ]
    : [];

/** A retry takes the ref of the run before it. `offered` is what a start through Temporal brings. */
export function leaseFor(home: Home, draft: Draft): Lease | undefined {
  const { retry, lease: offered } = draft;
  if (retry?.carried) return offered;
  if (!wantsFailover(draft) || holdsContest(draft)) return undefined;
  const earlier = storedRun(home, retry?.of ?? '')?.read('spec')?.lease;
  return {
    key: earlier?.key ?? offered?.key ?? randomUUID(),
    granted: Math.max(offered?.granted ?? Date.now(), (earlier?.granted ?? 0) + 1),
  };
}

/** Takes the task's ref, which fences whoever had it, and makes `fresh` go on from the checkpoint there. */
export async function draftMoved(fresh: NewRun, move: Move, env: Env, signal: AbortSignal): Promise<NewRun> {
  if (fresh.mode !== 'task') throw refused('Only a task has checkpoints.');
  const { lease, from, deadline } = move;
  const taken = await new TaskRef(gitOf(fresh, env), fresh.task.id, lease, { signal }).take((found) => {
    if (found && found.granted >= move.since) return found;
    if (found) return retried(found, move.text);
    if (!move.mayBeMissing) throw new WorkIsGone();
    return retried({ base: fresh.base, commit: fresh.base.commit, retry: { guidance: [] } }, move.text);
  });
  if (!taken?.checkpoint) throw new WorkIsGone();

  const {
    granted: _,
    after: __,
    base,
    commit,
    rounds = fresh.config.rounds,
    budget,
    retry,
    ...carried
  } = taken.checkpoint;
  // Without a deadline to keep, it is a person's retry, and a run like any other.
  const id = deadline ? laterRunOf(from.id, Date.now()) : newId();
  const message = `This run resumes from the checkpoint of run ${from.id}, on ${from.host}.`;
  return {
    ...fresh,
    id,
    lease,
    deadline,
    base,
    start: commit,
    config: { ...fresh.config, rivals: undefined, rounds, budget_usd: budget ?? fresh.config.budget_usd },
    preflight: fresh.preflight && deadline !== undefined && commit === base.commit,
    warnings: [{ kind: 'moved', message }, ...fresh.warnings],
    retry: {
      ...retry,
      of: from.id,
      publishAs: retry.publishAs ?? `gaffer/${id}`,
      carried: { ...carried, ending: carried.ending ?? move.ending },
    },
  };
}

/** The work of a run that has ended, with rounds and a budget of its own. What shipped stays shipped. */
function retried(last: Pick<Checkpoint, 'base' | 'commit' | 'retry'> & Partial<Checkpoint>, text = ''): Progress {
  const { base, commit, retry, heard, ending } = last;
  if (ending?.status === 'shipped') return { ...last, usage: NO_USAGE };
  const isQuestion = ending?.reason === 'needs_input';
  const added = text.trim() ? [isQuestion ? `The coder asked: ${ending.message}\n\nThe answer: ${text}` : text] : [];
  const isForCoder = added.length > 0 || ending?.status === 'rejected';
  const again = { guidance: [...retry.guidance, ...added], finished: isForCoder ? undefined : retry.finished };
  return { base, commit, heard, usage: NO_USAGE, retry: { ...retry, ...again } };
}

/** What a run with a lease does once it is admitted. It can be repeated. */
export async function arrive(run: OpenRun): Promise<void> {
  const { folder, spec } = run;
  const { ending, delivery } = spec.retry?.carried ?? {};
  if (folder.has('ending')) return;
  if (ending && spec.start !== spec.base.commit) {
    await run.locked(() => createBranch(run));
    await keepCandidate(run, 1, async () => spec.start);
  }
  if (ending && delivery) {
    const { proof, ...where } = delivery;
    if (proof) run.record({ type: 'proof.finished', round: 1, commit: spec.start, proof }, 1);
    run.record({ type: 'delivery.finished', ...where });
    await run.once('delivered', () => ending);
  }
  await tryClaim(run);
  if (ending) await fence(run, ending);
}
