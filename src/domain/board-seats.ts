import type { BoardTicket, Flight } from './board-interface.js';

/** A run that tries again may be limited again. It is given this long to say so before new tasks start. */
const RETRY_MS = 30_000;

/** A board's runs, and which of them have its seats for coders. Messages may repeat, or name a run that has gone. */
export class Seats {
  /** Those that want a seat are in the order in which they asked. */
  readonly #flights: Map<string, Flight>;

  constructor(
    private readonly limits: Pick<BoardTicket, 'jobs' | 'mostRuns'>,
    flights: Flight[] = [],
  ) {
    this.#flights = new Map(flights.map((flight) => [flight.workflowId, flight]));
  }

  get flights(): Flight[] {
    return [...this.#flights.values()];
  }

  /** A run begins with a seat. */
  add({ task, workflowId, joined }: Pick<Flight, 'task' | 'workflowId' | 'joined'>): void {
    this.#flights.set(workflowId, { task, workflowId, joined, round: 1, seat: 'held' });
  }

  remove(workflowId: string): void {
    this.#flights.delete(workflowId);
  }

  request(workflowId: string, round: number): void {
    const flight = this.#flights.get(workflowId);
    if (!flight || round <= flight.round) return;
    this.#flights.delete(workflowId);
    this.#flights.set(workflowId, { ...flight, round, seat: 'wanted', limitedUntil: undefined });
  }

  release(workflowId: string, round: number): void {
    const flight = this.#flights.get(workflowId);
    if (flight && round >= flight.round) Object.assign(flight, { round, seat: 'free', limitedUntil: undefined });
  }

  limit(workflowId: string, until: number): void {
    const flight = this.#flights.get(workflowId);
    if (flight && Number.isFinite(until)) flight.limitedUntil = until + RETRY_MS;
  }

  /** Gives the free seats to the runs that have waited longest, and answers with those. */
  grant(setAside = 0): Flight[] {
    const granted = this.#with('wanted').slice(0, Math.max(0, this.limits.jobs - this.coding - setAside));
    for (const flight of granted) flight.seat = 'held';
    return granted;
  }

  /** How many new tasks may start. Later rounds go ahead of them, and a rate limit holds them all back. */
  room(now: number): number {
    if (this.limitedFor(now) > 0) return 0;
    const seats = this.limits.jobs - this.coding - this.#with('wanted').length;
    return Math.max(0, Math.min(seats, this.limits.mostRuns - this.#flights.size));
  }

  limitedFor(now: number): number {
    return Math.max(now, ...this.flights.map(({ limitedUntil = now }) => limitedUntil)) - now;
  }

  get coding(): number {
    return this.#with('held').length;
  }

  #with(seat: Flight['seat']): Flight[] {
    return this.flights.filter((flight) => flight.seat === seat);
  }
}
