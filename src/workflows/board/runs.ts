import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import {
  CancellationScope,
  condition,
  defineSignal,
  ParentClosePolicy,
  patched,
  setHandler,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import type {
  BoardRun,
  BoardTicket,
  RunBoardInput,
  RunBoardResult,
  Standing,
  Start,
  Starts,
} from '../../domain/board-interface.js';
import { Seats } from '../../domain/board-seats.js';
import { boardSequel, standingSections } from '../../domain/pages/board-details.js';
import { inline, summary } from '../../domain/pages/markdown.js';
import { attributesOfEndedBoard } from '../../domain/search-attributes.js';
import { workflowTaskTimeout } from '../../temporal/timeouts.js';
import { ownFailure } from '../failures.js';
import { type RunRound, SEAT, takeRequests, tell } from '../grants.js';
import { RunHost } from '../host.js';
import { stopSignal } from '../interruption.js';
import { index, showPage } from '../page.js';
import { rateLimited } from './seat.js';

const wakeSignal = defineSignal('wake');

/** A run says how long it is rate-limited, and Temporal refuses a timer of centuries. */
const LONGEST_TIMER_MS = 24 * 3_600_000;

const ASK_AGAIN: Starts = { starts: [], more: true, stopped: false };

const hostName = () => workflowInfo().typedSearchAttributes.get({ name: 'GafferHost', type: 'KEYWORD' }) ?? 'unnamed';

/** The runs that a board has under way. Its plan and its results are its host's to keep. */
export class BoardRuns {
  readonly #board: BoardTicket;
  readonly #host: RunHost;
  readonly #seats: Seats;
  readonly #toldToStop = new Set<string>();
  #stopping: boolean;
  /** False from when the host has no task ready until a run ends. */
  #mayBeReady = true;
  /** The seats that are set aside for tasks which the host is admitting. */
  #admitting = 0;
  /** True once the host has failed to take that request, so that later rounds may have those seats. */
  #isStalled = false;
  /** After a Reset, a run's release of its seat can come before the host's word that the run was admitted. */
  #releasedMeanwhile: RunRound[] = [];
  #hostIsAway = false;
  #changed = false;
  #failure?: unknown;
  /** As of the latest run to end. */
  #standing: Partial<Standing> = {};

  constructor({ board, flights, stopping = false }: RunBoardInput) {
    this.#board = board;
    this.#seats = new Seats(board, flights);
    this.#stopping = stopping;
    this.#host = new RunHost(board.queue, (away) => this.#noteAway(away));
    this.#listen();
  }

  get finished(): boolean {
    if (this.#admitting > 0) return false;
    if (this.#stopping) return this.#seats.flights.every(({ joined }) => joined);
    return this.#seats.flights.length === 0 && !this.#mayBeReady;
  }

  /** What the next execution needs. Undefined while tasks are being admitted, since this one is to start them. */
  get carried(): RunBoardInput | undefined {
    if (this.#admitting > 0) return undefined;
    return { board: this.#board, flights: this.#seats.flights, stopping: this.#stopping };
  }

  /** Follows the runs that an earlier execution started. */
  resume(): void {
    for (const run of this.#seats.flights) this.#meanwhile(this.#follow(run));
  }

  /** Does whatever can be done now. */
  async advance(): Promise<void> {
    if (this.#failure) throw this.#failure;
    this.#changed = false;
    const room = this.#room();
    // In the background: the host may be slow or away, and runs elsewhere must still get their seats and their stop.
    if (room > 0) this.#meanwhile(this.#startTasks(room));
    await (this.#stopping ? this.#stopRuns() : this.#grantSeats());
    this.#describe();
  }

  /** Waits until there may be more to do. */
  async news(): Promise<void> {
    if (this.#changed || this.#room() > 0) return;
    const limitedFor = Math.min(this.#seats.limitedFor(Date.now()), LONGEST_TIMER_MS);
    if (limitedFor === 0) await condition(() => this.#changed);
    else await condition(() => this.#changed, limitedFor, { summary: 'No new task while a run is rate-limited' });
  }

  /** Answers with nothing if the host has found more to do. */
  async end(): Promise<RunBoardResult | undefined> {
    const asked = { id: this.#board.id, stopped: this.#stopping };
    const { id, tasks, failed, stopped, more } = await this.#host.control('End the board', (on) => on.endBoard(asked));
    this.#standing = { tasks, failed };
    if (more) return void this.#wake();
    this.#show(stopped ? '**Stopped.**' : '**Ended.**');
    if (patched('index-ended-board')) index(attributesOfEndedBoard({ id, tasks }, stopped));
    return { id, tasks };
  }

  #noteAway(away: boolean): void {
    this.#hostIsAway = away;
    this.#describe();
  }

  #wake(): void {
    this.#mayBeReady = true;
    this.#changed = true;
  }

  #listen(): void {
    const seats = this.#seats;
    const stop = () => {
      this.#stopping = true;
      this.#changed = true;
    };
    // Anyone who reaches Temporal can send a signal, with anything in it.
    const heed =
      <Message extends object>(handle: (message: Message) => void) =>
      (message: Message) => {
        if (message) handle(message);
        this.#changed = true;
      };
    CancellationScope.current().cancelRequested.catch(stop);
    setHandler(stopSignal, stop, { description: "Starts no further task, and stops the board's runs." });
    setHandler(wakeSignal, () => this.#wake(), { description: 'The board was given more to do.' });
    takeRequests(SEAT, {
      request: heed((asker) => this.#request(asker)),
      release: heed((asker) => {
        seats.release(asker.workflowId, asker.round);
        if (this.#admitting > 0) this.#releasedMeanwhile.push(asker);
      }),
    });
    setHandler(
      rateLimited,
      heed(({ workflowId, until }) => typeof until === 'string' && seats.limit(workflowId, Date.parse(until))),
      { description: 'A run is waiting out a rate limit, so no new task should start.' },
    );
  }

  #request({ workflowId, round }: RunRound): void {
    if (!this.#seats.wasSeated(workflowId, round)) this.#seats.request(workflowId, round);
    else if (patched('grant-seat-again'))
      void CancellationScope.nonCancellable(() => tell(workflowId, SEAT.grant, round));
  }

  #room(): number {
    const held = this.#stopping || this.#admitting > 0 || workflowInfo().continueAsNewSuggested;
    return this.#mayBeReady && !held ? this.#seats.room(Date.now()) : 0;
  }

  #meanwhile(work: Promise<void>): void {
    void work
      .catch((error) => {
        this.#failure = ownFailure(error);
      })
      .then(() => {
        this.#changed = true;
      });
  }

  async #grantSeats(): Promise<void> {
    const granted = this.#seats.grant(this.#isStalled ? 0 : this.#admitting);
    await Promise.all(granted.map(({ workflowId, round }) => tell(workflowId, SEAT.grant, round)));
  }

  async #startTasks(seats: number): Promise<void> {
    this.#admitting = seats;
    this.#releasedMeanwhile = [];
    this.#mayBeReady = false;
    const asked = { id: this.#board.id, seats, flying: this.#seats.flights.map(({ task }) => task) };
    const host = new RunHost(this.#board.queue, (away) => {
      this.#noteAway(away);
      this.#isStalled ||= away && patched('lend-seats');
      this.#changed ||= this.#isStalled;
    });
    const { starts, more, stopped, standing } = await host.control('Admit the next tasks', (on) =>
      this.#isStalled ? Promise.resolve(ASK_AGAIN) : on.startTasks(asked),
    );
    this.#isStalled = false;
    this.#standing = standing ?? this.#standing;
    this.#mayBeReady ||= more;
    this.#stopping ||= stopped;
    await Promise.all(starts.map((start) => this.#launch(start)));
    this.#admitting = 0;
  }

  async #launch(start: Start): Promise<void> {
    this.#seats.add(start);
    for (const { workflowId, round } of this.#releasedMeanwhile) {
      if (workflowId === start.workflowId && patched('early-release')) this.#seats.release(workflowId, round);
    }
    await startChild('runTask', {
      args: [start.input],
      workflowId: start.workflowId,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      // A run outlives a continue-as-new, and its board's termination.
      parentClosePolicy: ParentClosePolicy.ABANDON,
      workflowTaskTimeout,
      staticSummary: summary(start.title),
    }).catch((error) => {
      // A run that was joined has its workflow, and reconciliation may have been quicker with a new one.
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
    // A stop that came before the run had begun was lost.
    this.#toldToStop.delete(start.workflowId);
    this.#meanwhile(this.#follow(start));
  }

  /** Through an activity, since a child's result reaches only the execution that started it. */
  async #follow({ task, workflowId }: Pick<BoardRun, 'task' | 'workflowId'>): Promise<void> {
    const { id } = this.#board;
    this.#standing = await this.#host.work(summary(`Follow ${task}`), (on) => on.followTask({ id, task }));
    this.#seats.remove(workflowId);
    this.#mayBeReady = true;
  }

  async #stopRuns(): Promise<void> {
    const runs = this.#seats.flights.filter(({ workflowId, joined }) => !joined && !this.#toldToStop.has(workflowId));
    for (const { workflowId } of runs) this.#toldToStop.add(workflowId);
    await Promise.all(runs.map(({ workflowId }) => tell(workflowId, stopSignal)));
  }

  #describe(): void {
    const { flights, coding } = this.#seats;
    const lines = [
      this.#stopping && '**Stopping.**',
      this.#hostIsAway &&
        `**Its host, ${inline(hostName())}, is away. Running tasks finish, and no other starts until it is back.**`,
      this.#seats.limitedFor(Date.now()) > 0 && '**A run is rate-limited, so no new task starts.**',
      `Active runs: ${flights.length}. Coders: ${coding} of at most ${this.#board.jobs}.`,
    ];
    this.#show(...lines.filter((line) => line !== false));
  }

  #show(...state: string[]): void {
    showPage(...state, ...standingSections(this.#standing), ...boardSequel(this.#board.id));
  }
}
