import {
  CancellationScope,
  condition,
  defineQuery,
  isCancellation,
  setHandler,
  sleep,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { whetherSettled } from '../domain/deferred.js';
import { messageOf } from '../domain/errors.js';
import { endedWithoutHost, type Failover, hasFailover, type Memo, type Move } from '../domain/failover.js';
import { type Ending, ending, MOVED, succeeded } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import {
  type Admitted,
  type Asked,
  type Asking,
  controlQueueOf,
  type RawStart,
  type RunTaskInput,
  repoQueueOf,
  type Ticket,
} from '../domain/workflow-interface.js';
import { Seat } from './board/seat.js';
import { ownFailure } from './failures.js';
import { askedBefore, askingFor, backOff, findHost, giveUpLeases, remember } from './fleet.js';
import { activitiesOn, HostLost, RunHost, unlessLost } from './host.js';
import type { Interruption } from './interruption.js';
import { Phases } from './phases.js';
import type { Progress } from './progress.js';
import type { Steering } from './steering.js';

const failoverQuery = defineQuery<Failover | undefined>('failover');

/** How many hosts an ending asks to save the work, before it does without. */
const TRIES_AT_THE_END = 3;

interface Surroundings {
  progress: Progress;
  steering: Steering;
  interruption: Interruption;
}

/** A workflow's runs of its task: one, unless it is a URL's and a host is lost. */
export class TaskRuns {
  readonly #seat: Seat;
  readonly #isStopped: () => boolean;
  readonly #since: number;
  #ticket: Ticket;
  #run: Phases;
  #granted: number;
  /** True from when the latest run's host is given up until another has the task. */
  #isAdrift = false;
  #isEnding = false;
  #hadCheckpoint = false;
  /** The host that answered while the run's own did not. */
  #volunteer?: Asking;
  /** The latest run that a host was asked for again, after a Reset. */
  #recalled = '';

  constructor(
    private readonly input: RunTaskInput,
    first: Ticket,
    private readonly around: Surroundings,
  ) {
    this.#seat = new Seat(first.board, (wait) => around.progress.wait(wait));
    this.#isStopped = whetherSettled(around.interruption.stopped);
    this.#ticket = first;
    this.#run = this.#phases();
    this.#since = first.failover?.terms?.lease.granted ?? 0;
    this.#granted = this.#since;
    const description = 'What another host needs in order to resume from the checkpoint.';
    if (first.failover) setHandler(failoverQuery, () => this.#ticket.failover, { description });
  }

  /** Does `work` with each run, until one comes to an ending of its own. */
  through(work: (run: Phases) => Promise<Ending>): Promise<Ending> {
    return this.#ticket.failover ? this.#throughMoves(work) : work(this.#run);
  }

  end(reason: Ending): Promise<Run> {
    // The board's host would free the seat too, but may be away.
    return this.#ticket.failover ? this.#endAnywhere(reason).finally(() => this.#seat.leave()) : this.#run.end(reason);
  }

  async #throughMoves(work: (run: Phases) => Promise<Ending>): Promise<Ending> {
    for (;;) {
      const scope = new CancellationScope();
      const working = scope.run(() => work(this.#run)).finally(() => scope.cancel());
      const reason = (await working.catch(unlessLost)) ?? MOVED;
      if (reason.reason !== 'moved') return reason;
      this.#isAdrift = true;
      await this.#seat.leave();
      for (let tries = 1; this.#isAdrift; tries++) {
        const answer = await this.#move();
        if (answer && 'refused' in answer && answer.cause === 'gone') return answer.refused;
        if (this.#isAdrift) await backOff(tries);
      }
    }
  }

  /** A lost host may have delivered, or may yet. Another one takes its lease, and so finds out and prevents that. */
  async #endAnywhere(reason: Ending): Promise<Run> {
    const { progress } = this.around;
    const wasDelivering = progress.current.phase === 'delivering';
    this.#isEnding = true;
    for (let tries = 0; ; ) {
      const ended = this.#isAdrift ? undefined : await this.#run.end(reason).catch(unlessLost);
      if (ended?.outcome && ended.outcome.reason !== 'moved') return this.#dropCheckpoint(ended).then(() => ended);
      this.#isAdrift = true;
      const answer = this.#terms && tries++ < TRIES_AT_THE_END ? await this.#move(reason) : undefined;
      if (!answer || ('refused' in answer && answer.cause === 'gone')) break;
    }
    const ended = endedWithoutHost(progress.current, { ...reason, at: new Date().toISOString() }, wasDelivering);
    progress.update(ended);
    upsertMemo({ endedWithout: this.#ticket.queue } satisfies Memo);
    return ended;
  }

  /** Undefined if the work cannot move. */
  get #terms(): Failover['terms'] {
    return hasFailover(this.around.progress.current.warnings) ? this.#ticket.failover?.terms : undefined;
  }

  #phases(): Phases {
    const { failover } = this.#ticket;
    const patience = failover && { timeout: failover.terms?.timeout, runsOut: (ms: number) => this.#givesUp(ms) };
    return new Phases(this.#ticket, this.around.progress, this.#seat, patience);
  }

  async #givesUp(leftMs: number): Promise<boolean> {
    const { run, queue } = this.#ticket;
    const summary = `Until ${run.host} is given up`;
    if (this.#isEnding) {
      const untilDeadline = Date.parse(run.deadline) - Date.now();
      await condition(this.#isStopped, Math.max(1, Math.min(untilDeadline, this.#terms ? leftMs : untilDeadline)), {
        summary,
      });
      return true;
    }
    // Only a stop or the deadline ends this wait.
    if (!this.#terms) await condition(() => false);
    if (this.#isForgotten(await askedBefore())) return true;
    await sleep(leftMs, { summary });
    this.#say(`Its host, ${run.host}, is away. Waiting for that, or for another host that has opened the repository.`);
    const offer = await findHost(run.repo, undefined, 'patiently');
    this.#volunteer = offer && offer.queue !== queue ? offer : undefined;
    return this.#volunteer !== undefined;
  }

  /** Whether a Reset has made the workflow forget a move to this run. */
  #isForgotten(asked?: Asked): asked is Required<Asking> {
    const { queue, run = '' } = asked ?? {};
    return queue !== undefined && run > this.#ticket.run.id && run > this.#recalled;
  }

  /** Asks one host for the task's next run. Undefined if there is no host to ask. */
  async #move(reason?: Ending): Promise<Admitted | undefined> {
    const { run, failover } = this.#ticket;
    if (!failover?.terms) return undefined;
    this.#say(`Its host, ${run.host}, is lost. Looking for a host to resume from its checkpoint.`);
    this.#hadCheckpoint ||= this.#run.hasBegun;
    const offer = this.#volunteer ?? (await findHost(run.repo, undefined, reason ? undefined : 'patiently'));
    this.#volunteer = undefined;
    // After the offer, since a Reset to that must not make the move again.
    const before = await askedBefore();
    const known = this.#isForgotten(before) ? before : undefined;
    const host = known ?? offer;
    if (!host) return undefined;
    this.#recalled = known?.run ?? this.#recalled;

    this.#granted = Math.max(Date.now(), this.#granted + 1);
    const move: Move = {
      lease: { ...failover.terms.lease, granted: this.#granted },
      from: { id: run.id, host: run.host },
      since: this.#since,
      mayBeMissing: !this.#hadCheckpoint && !before,
      deadline: run.deadline,
      ending: reason,
    };
    if (!known) giveUpLeases(this.#granted);
    // Only the start itself names the work that a task needs.
    const start = 'task' in this.input ? (this.input as RawStart) : failover.start;
    const asked = {
      start,
      since: '',
      execution: workflowInfo().firstExecutionRunId,
      ...(known ? { run: known.run } : { move }),
    };
    const patience = { timeout: failover.terms.timeout, runsOut: async () => true };
    const answer = await new RunHost(host.queue, () => {}, patience)
      .work(`Resume from the checkpoint, on ${host.host}`, (on) => on.admit(asked))
      .catch((error): Admitted => {
        if (isCancellation(error)) throw error;
        const why = error instanceof HostLost ? 'It does not answer.' : messageOf(ownFailure(error));
        return { refused: ending('errored', 'not_admitted', why) };
      });
    // A move that a stop has overtaken gives way to the ending's own.
    if (this.#granted !== move.lease.granted || (this.#isEnding && !reason)) return answer;
    if ('ticket' in answer && answer.ticket.run.id !== run.id) this.#adopt(answer.ticket);
    else if ('refused' in answer)
      this.#say(`Its host, ${run.host}, is lost, and ${host.host} could not resume it. ${answer.refused.message}`);
    return answer;
  }

  #adopt(ticket: Ticket): void {
    const { progress, steering } = this.around;
    const { id, host } = this.#ticket.run;
    this.#ticket = ticket;
    this.#run = this.#phases();
    this.#granted = ticket.failover?.terms?.lease.granted ?? this.#granted;
    this.#hadCheckpoint = true;
    this.#isAdrift = false;
    remember(askingFor(ticket));
    progress.moveTo(ticket.run);
    progress.note('moved', `The host ${host} was lost, so this resumes from the checkpoint of its run ${id}.`);
    steering.begin(ticket, progress);
  }

  #say(message: string): void {
    this.around.progress.wait({ reason: 'host', message, until: null });
  }

  /** Not before this workflow has the outcome: until then the checkpoint is the proof of a delivery. */
  async #dropCheckpoint({ repo, task, outcome, diff }: Run): Promise<void> {
    const isDone = succeeded(outcome?.status ?? '');
    const lease = this.#terms?.lease;
    if (!lease || (!isDone && diff?.files)) return;
    const places = [
      [controlQueueOf(this.#ticket.queue), 1],
      [repoQueueOf(repo), 10],
    ] as const;
    for (const [queue, maximumAttempts] of places) {
      const hosts = activitiesOn(queue, {
        summary: 'Remove the checkpoint',
        scheduleToStartTimeout: '10s',
        startToCloseTimeout: '30s',
        heartbeatTimeout: undefined,
        retry: { maximumAttempts, maximumInterval: '2s' },
      });
      const dropping = hosts.dropCheckpoint({ repo, task: task.id, lease, isDone });
      if (
        await dropping.then(
          () => true,
          () => false,
        )
      )
        return;
    }
  }
}
