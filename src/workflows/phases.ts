import { condition, sleep } from '@temporalio/workflow';
import { whetherSettled } from '../domain/deferred.js';
import type { Phase } from '../domain/events.js';
import type { Halt } from '../domain/objection.js';
import type { Ending } from '../domain/outcome.js';
import { summary } from '../domain/pages/markdown.js';
import type { Run } from '../domain/run.js';
import type { Ticket } from '../domain/workflow-interface.js';
import type { Seat } from './board/seat.js';
import { type Patience, RunHost } from './host.js';
import { inMergeTurn } from './merge-turn.js';
import type { Progress } from './progress.js';

/** After this many assessments in one run they are spaced out, so that the history stays small. */
const FREQUENT_ASSESSMENTS = 200;

/** Hundreds of coders may be silent for hours. A worker that restarts takes its activities back without this wait. */
const CODING_HEARTBEAT_MS = 45_000;

type Around = <T>(work: () => Promise<T>) => Promise<T>;

type PhaseActivity =
  | ('planning' | 'preflight' | 'coding' | 'examination' | 'verification' | 'judge' | 'delivery')
  | ('contest' | 'chosenRun' | 'choice');

/** A run's phases, as the workflow calls them. Each answers with a halt, or with nothing to go on. */
export class Phases {
  readonly rounds: number;
  readonly isBatch: boolean;
  readonly holdsContest: boolean;
  readonly #id: string;
  readonly #host: RunHost;
  #assessments = 0;
  /** True once preflight has passed, and so the task's ref is known to exist. */
  hasBegun = false;

  constructor(
    private readonly ticket: Ticket,
    private readonly progress: Progress,
    private readonly seat: Seat,
    patience?: Patience,
  ) {
    this.rounds = ticket.run.rounds;
    this.isBatch = ticket.batch === true;
    this.holdsContest = ticket.contest === 'holds';
    this.#id = ticket.run.id;
    this.#host = new RunHost(ticket.queue, (away) => progress.hostIsAway(away), patience);
  }

  async plan(): Promise<Ending> {
    return ((await this.#step('planning', 'planning', 1, 'Turn the goal into tasks')) as Halt).ending;
  }

  /** Of a run that lands other runs' work. */
  async merge(): Promise<Ending> {
    const { awaitsEvidence } = this.ticket;
    const halt = awaitsEvidence && (await this.#step('preflight', 'preflight', 1, 'Wait for the missing evidence'));
    return (halt || (await this.deliver(1))).ending;
  }

  preflight(): Promise<Halt | undefined> {
    return this.#step('preflight', 'preflight', 1, 'Inspect the base, and run its checks');
  }

  /** Of a run whose rivals do the coding, each in a workflow of its own. */
  async contest(): Promise<Ending> {
    const rivalry = () =>
      this.#besideExaminer(this.#step('contest', 'coding', 1, 'Wait for the rivals, and choose one'));
    const halt = await this.seat.whileCoding(1, rivalry);
    return (halt ?? ((await this.#step('chosenRun', 'delivering', 1, 'Follow the chosen run')) as Halt)).ending;
  }

  code(round: number): Promise<Halt | undefined> {
    this.hasBegun = true;
    if (this.ticket.mode === 'review') return this.#step('coding', 'preflight', round, 'Take the commits under review');
    const halt = this.seat.whileCoding(round, async () => {
      const coding = this.#step('coding', 'coding', round, `Round ${round}: code`);
      return (await Promise.all([coding, this.#superviseDuring(coding, round)]))[0];
    });
    return round === 1 ? this.#besideExaminer(halt) : halt;
  }

  verify(round: number): Promise<Halt | undefined> {
    return this.#step('verification', 'verifying', round, `Round ${round}: run the checks`);
  }

  async judge(round: number): Promise<Halt | undefined> {
    return this.ticket.reviewed ? this.#step('judge', 'judging', round, `Round ${round}: review`) : undefined;
  }

  async awaitChoice(round: number): Promise<Halt | undefined> {
    if (this.ticket.contest !== 'enters') return undefined;
    return this.#step(
      'choice',
      this.ticket.reviewed ? 'judging' : 'verifying',
      round,
      'Wait for the choice among the rivals',
    );
  }

  deliver(round: number): Promise<Halt> {
    const { mergeQueue, failover } = this.ticket;
    const deliver = (each?: Around) =>
      this.#step('delivery', 'delivering', round, `Round ${round}: deliver`, each) as Promise<Halt>;
    if (!mergeQueue) return deliver();
    const inTurn: Around = (work) => {
      this.progress.enter('delivering', round);
      this.progress.wait({ reason: 'merge_queue', message: 'Waiting for its turn to merge.', until: null });
      return inMergeTurn(this.#host, mergeQueue, round, work, this.#id);
    };
    if (!failover) return inTurn(deliver);
    // A host that waits for the remote gives up its turn meanwhile, since others may well reach it.
    return deliver((attempt) =>
      inTurn(() => {
        this.progress.wait(null);
        return attempt();
      }),
    );
  }

  async end(ending: Ending): Promise<Run> {
    this.progress.enter('ending');
    const title = `End the run: ${ending.status}`;
    const run = await this.#host.control(title, (on) => on.outcome({ id: this.#id, ending }));
    this.progress.update(run);
    return run;
  }

  async #step(
    activity: PhaseActivity,
    phase: Phase,
    round: number,
    title: string,
    each: Around = (attempt) => attempt(),
  ) {
    for (;;) {
      this.progress.enter(phase, round);
      const heartbeatMs = phase === 'coding' || activity === 'coding' ? CODING_HEARTBEAT_MS : undefined;
      const seat = activity === 'coding' ? this.seat.held : undefined;
      const { run, halt, wait, seatFreed } = await each(() =>
        this.#host.work(title, (on) => on[activity]({ id: this.#id, round, seat }), heartbeatMs),
      );
      if (seatFreed) this.seat.held = undefined;
      this.progress.update(run);
      if (!wait) return halt;
      await this.seat.announce(wait);
      await sleep(Math.max(1, Date.parse(wait.until) - Date.now()), { summary: summary(wait.message) });
    }
  }

  /** Work that halts does not wait for its exam. An examiner that ends the run raises the fence, which `work` sees. */
  async #besideExaminer(work: Promise<Halt | undefined>): Promise<Halt | undefined> {
    if (!this.ticket.examined) return work;
    const exam = this.#step('examination', 'coding', 1, 'Have the examiner write tests');
    exam.catch(() => {});
    return (await work) ?? exam;
  }

  /** One assessment at a time. A supervisor that stops the run raises the fence, which the coding activity sees. */
  async #superviseDuring(coding: Promise<unknown>, round: number): Promise<void> {
    const { superviseEvery: every, run } = this.ticket;
    if (every === null) return;
    const finished = whetherSettled(coding);
    const spacedOut = Math.max(every, (Date.parse(run.deadline) - Date.parse(run.startedAt)) / FREQUENT_ASSESSMENTS);
    const pause = () => (this.#assessments < FREQUENT_ASSESSMENTS ? every : Math.ceil(spacedOut));
    while (!(await condition(finished, pause(), { summary: 'Until the next assessment' }))) {
      const at = { id: this.#id, round, number: ++this.#assessments };
      await this.#host.work(`Round ${round}: supervise`, (on) => on.supervision(at));
    }
  }
}
