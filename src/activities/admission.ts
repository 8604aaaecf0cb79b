import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { deliveredBefore } from '../board/delivered-before.js';
import { draftFollowUp } from '../board/follow-up.js';
import { parseRequest } from '../config/start-schema.js';
import { abridged } from '../domain/abridged.js';
import { GafferError, messageOf, refused } from '../domain/errors.js';
import type { Move } from '../domain/failover.js';
import { ending, TERMINATED } from '../domain/outcome.js';
import { isUrl, repoName } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import type { Task } from '../domain/task.js';
import { clip } from '../domain/text.js';
import {
  type Admitted,
  type Asking,
  admittedWith,
  type RawFollowUp,
  type RawStart,
  type Ticket,
  type Whereabouts,
} from '../domain/workflow-interface.js';
import { until } from '../files/watch.js';
import { isNetworkFault } from '../git/remote.js';
import { admit, type Vacate } from '../run/admission/admit.js';
import { arrive, draftMoved, WorkIsGone } from '../run/admission/moved.js';
import { draftRaw } from '../run/admission/raw.js';
import { rejoinBoard } from '../run/admission/rejoin.js';
import { endRun } from '../run/ending/end.js';
import { redactor } from '../run/environment/redact.js';
import { OpenRun } from '../run/open-run.js';
import { ticketFor } from '../run/ticket.js';
import { shownAs } from '../store/contest.js';
import { digest } from '../store/home.js';
import { openedAs } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import { newestRuns, storedRun } from '../store/runs.js';
import { isAdmitted, runsOfTaskId } from '../store/task-lock.js';
import { wakeBoard } from '../temporal/board-workflow.js';
import { hasRunOn } from '../temporal/failover.js';
import { place } from '../temporal/placement.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { endIfOrphan } from '../upkeep/orphans.js';
import { heartbeating, ownWorkflowId } from './context.js';
import { retryOfLatest } from './failover.js';
import { offerActivity } from './offer.js';
import { startChecks } from './start-check.js';
import { steeringActivities } from './steering.js';
import type { Host } from './types.js';

const MOST_ATTEMPTS = 3;

/** Tells a start from others that had the same workflow id. */
export interface Starter extends Pick<Asking, 'since' | 'run'> {
  /** Temporal's id for its first execution. */
  execution?: string;
  /** When the workflow asked, which orders the leases of the runs that it is given. */
  granted?: number;
  /** The queues of the hosts that it has found silent. */
  silent?: string[];
  move?: Move;
}

interface PendingAdmission {
  task: string;
  workflowId: string;
  withdrawn: AbortController;
  done: Promise<unknown>;
}

export function admissionActivities(host: Host) {
  const { home, server, env } = host;
  const workflows = runWorkflows(server, async () => host.client);
  const attempts = new Set<PendingAdmission>();
  const promised = new Map<string, number>();
  const attemptsAt = (task: string) => [...attempts].filter((attempt) => attempt.task === task);
  const allDone = (some: PendingAdmission[]) => Promise.allSettled(some.map(({ done }) => done));

  /** The attempt that admitted the run may have been cut short. */
  async function ticketOf(run?: RunFolder): Promise<Ticket | undefined> {
    if (run?.spec.lease) await arrive(new OpenRun(run));
    return run && ticketFor(run);
  }

  /** The run that an earlier attempt admitted or joined. */
  async function earlier({ since, execution, run: given, move }: Starter, task: string): Promise<Ticket | undefined> {
    if (move) return ticketOf(runsOfTaskId(home, task).find(({ spec }) => isDeepStrictEqual(spec.lease, move.lease)));
    for (const run of given ? [storedRun(home, given)] : newestRuns(home)) {
      const spec = run?.read('spec');
      if (!run || !spec) continue;
      if (!given && spec.startedAt < since) break;
      const isOwn = spec.workflowId === ownWorkflowId() && (spec.execution ?? execution) === execution;
      if ((given || isOwn) && isAdmitted(run)) return ticketOf(run);
    }
    return undefined;
  }

  /** A run that Gaffer named records no execution. If this start has taken its workflow's id, that has closed. */
  const vacate: Vacate = (holder) =>
    holder.spec.workflowId === ownWorkflowId() && holder.spec.server === server && !holder.spec.execution
      ? endRun(new OpenRun(holder), TERMINATED)
      : endIfOrphan(holder, workflows);

  async function admitHere(
    asked: ReturnType<typeof parseRequest>,
    starter: Starter,
    signal: AbortSignal,
  ): Promise<Admitted> {
    if (starter.run) throw refused(`Its run, ${starter.run}, has been removed, as "gaffer gc" does with old runs.`);
    const repo = openedAs(home, server, asked.repo);
    if (!repo) throw refused(`${asked.repo} is not open on ${home.host}.`);
    const { execution, granted = Date.now(), silent = [] } = starter;
    const { start = asked, move = starter.move } =
      (!starter.move && (await retryOfLatest(host, asked, repo, granted))) || {};
    const followUp =
      'retry' in start || 'merge' in start ? await draftFollowUp({ ...start, repo }, home, env, server) : undefined;
    const task = (followUp ?? start).task.id;
    const isLost = async (other: Whereabouts) =>
      !!starter.move || (silent.includes(other.queue) && !(await hasRunOn(host.client, other.host, task)));
    const elsewhere = isUrl(repo) && (await place(host, repo, task, isLost));
    if (elsewhere) return { elsewhere };
    const fresh =
      followUp ?? (await draftRaw({ ...(start as RawStart & { task: Task }), repo }, { home, env, signal }));
    const lease = { key: digest(ownWorkflowId(), execution ?? randomUUID()), granted };
    const draft = move ? await draftMoved(fresh, move, env, signal) : { ...fresh, lease };
    const warnings = [...draft.warnings, ...(starter.move ? [] : await deliveredBefore(home, draft, env))];
    signal.throwIfAborted();
    const own = { server, workflowId: ownWorkflowId(), execution };
    const { run } = await admit(home, { ...draft, ...own, warnings }, env, vacate);
    const board = move ? undefined : await rejoinBoard(run);
    // What it has to do is stored, so a board that does not hear is only late.
    if (board) await wakeBoard(host.client, board).catch(() => {});
    return admittedWith(await ticketFor(run), own.workflowId);
  }

  function refusal(error: unknown): Admitted {
    const message = clip(redactor(env)(messageOf(error)), 2000);
    const code = error instanceof GafferError ? error.code : undefined;
    if (error instanceof WorkIsGone) return { refused: ending('errored', 'not_admitted', message), cause: 'gone' };
    if (code === 'invalid_input') throw ApplicationFailure.nonRetryable(message, code);
    const mayPass = code === undefined || code === 'git_failed';
    if (mayPass && Context.current().info.attempt < MOST_ATTEMPTS) throw new Error(message);
    const reason = code === 'git_failed' ? code : code === 'no_sandbox' ? 'sandbox_failed' : 'not_admitted';
    const cause = code === 'git_failed' && isNetworkFault(message) ? 'network' : undefined;
    return { refused: ending('errored', reason, message), cause };
  }

  const watch = <T>(run: RunFolder, look: () => T | undefined) =>
    until(run.dir, look, { signal: Context.current().cancellationSignal, everyMs: 5000 });

  return {
    ...startChecks(host),
    ...steeringActivities(host),

    offer: offerActivity(host, promised),

    async admit({ start: given, ...starter }: { start: RawStart | RawFollowUp } & Starter): Promise<Admitted> {
      const start = parseRequest(given);
      const task = start.task.id;
      const withdrawn = new AbortController();
      const signal = AbortSignal.any([withdrawn.signal, Context.current().cancellationSignal]);
      const done = heartbeating(
        () => ({ host: home.host, repo: start.repo }),
        async () => {
          const ticket = await earlier(starter, task);
          return ticket ? admittedWith(ticket, ownWorkflowId()) : admitHere(start, starter, signal);
        },
      );
      const attempt = { task, workflowId: ownWorkflowId(), withdrawn, done };
      attempts.add(attempt);
      try {
        return await done;
      } catch (error) {
        signal.throwIfAborted();
        return refusal(error);
      } finally {
        attempts.delete(attempt);
        promised.delete(attempt.workflowId);
      }
    },

    /** Cuts this workflow's admission short. Answers with its run if there is one already, which needs an ending. */
    async withdraw(asked: Starter & { task: string }): Promise<Ticket | undefined> {
      promised.delete(ownWorkflowId());
      const own = attemptsAt(asked.task).filter(({ workflowId }) => workflowId === ownWorkflowId());
      for (const { withdrawn } of own) withdrawn.abort(new Error('The start was stopped.'));
      await heartbeating(
        () => ({ host: home.host }),
        () => allDone(own),
      );
      return earlier(asked, asked.task);
    },

    /** For a workflow that shows another's run. */
    async awaitRun({ id }: { id: string }): Promise<Run> {
      const run = new RunFolder(home, id);
      if (run.read('spec')?.server !== server) {
        throw ApplicationFailure.nonRetryable(`${home.host} has no run ${id}.`, 'not_found');
      }
      return heartbeating(
        () => ({ run: id, host: home.host }),
        () => watch(run, () => (run.custody === 'held' ? undefined : abridged(shownAs(run).view()))),
      );
    },

    /** Completes once this host neither has nor is admitting a run of the task. */
    awaitTask({ repo, task }: { repo: string; task: string }): Promise<void> {
      const isLive = (run: RunFolder) => run.custody !== 'released' && repoName(run.spec.repo) === repo;
      return heartbeating(
        () => ({ host: home.host }),
        async () => {
          for (;;) {
            await allDone(attemptsAt(task));
            const run = runsOfTaskId(home, task)
              .map((it) => it.contest ?? it)
              .find(isLive);
            if (!run) return;
            await watch(run, () => run.custody === 'released' || undefined);
          }
        },
      );
    },
  };
}
