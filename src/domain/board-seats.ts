import type { BoardRun, BoardTicket, Start } from './board-interface.js';

/** While a run is rate-limited the board starts nothing new. It goes on this long after that run resumes. */
const RETRY_MS = 30_000;

/** A board's runs, and which of them have its seats for coders. Messages may repeat, or name a run that has gone. */
export class Seats {
  /** Those that want a seat are in the order in which they asked. */
  readonly #runs: Map<string, BoardRun>;

  constructor(
    private readonly limits: Pick<BoardTicket, 'jobs' | 'mostRuns'>,
    flights: BoardRun[] = [],
  ) {
    this.#runs = new Map(flights.map((run) => [run.workflowId, run]));
  }

  get flights(): BoardRun[] {
    return [...this.#runs.values()];
  }

  /** A run begins with a seat. */
  add({ task, workflowId, joined, round = 1, seat = 'held' }: Omit<Start, 'title' | 'input'>): void {
    this.#runs.set(workflowId, { task, workflowId, joined, round, seat });
  }

  remove(workflowId: string): void {
    this.#runs.delete(workflowId);
  }

  request(workflowId: string, round: number): void {
    const run = this.#runs.get(workflowId);
    if (!run || round <= run.round) return;
    this.#runs.delete(workflowId);
    this.#runs.set(workflowId, { ...run, round, seat: 'wanted', limitedUntil: undefined });
  }

  /** Whether the run has or had its seat for this round. A run that was reset asks for such a seat again. */
  wasSeated(workflowId: string, round: number): boolean {
    const run = this.#runs.get(workflowId);
    return run !== undefined && (round < run.round || (round === run.round && run.seat !== 'wanted'));
  }

  release(workflowId: string, round: number): void {
    const run = this.#runs.get(workflowId);
    if (run && round >= run.round) Object.assign(run, { round, seat: 'free', limitedUntil: undefined });
  }

  limit(workflowId: string, until: number): void {
    const run = this.#runs.get(workflowId);
    if (run && Number.isFinite(until)) run.limitedUntil = until + RETRY_MS;
  }

  /** Gives the free seats to the runs that have waited longest, and answers with those. */
  grant(setAside = 0): BoardRun[] {
    const granted = this.#with('wanted').slice(0, Math.max(0, this.limits.jobs - this.coding - setAside));
    for (const run of granted) run.seat = 'held';
    return granted;
  }

  /** How many new tasks may start. Later rounds go ahead of them, and a rate limit holds them all back. */
  room(now: number): number {
    if (this.limitedFor(now) > 0) return 0;
    const seats = this.limits.jobs - this.coding - this.#with('wanted').length;
    return Math.max(0, Math.min(seats, this.limits.mostRuns - this.#runs.size));
  }

  limitedFor(now: number): number {
    return Math.max(now, ...this.flights.map(({ limitedUntil = now }) => limitedUntil)) - now;
  }

  get coding(): number {
    return this.#with('held').length;
  }

  #with(seat: BoardRun['seat']): BoardRun[] {
    return this.flights.filter((run) => run.seat === seat);
  }
}
