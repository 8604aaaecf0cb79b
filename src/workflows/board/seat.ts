import type { Wait } from '../../domain/events.js';
import type { Ticket } from '../../domain/workflow-interface.js';

/** A run's dealings with its board, if it has one. */
export class Seat {
  constructor(readonly ticket: Ticket) {}

  /** Does a round's coding in one of the board's places for coders. */
  whileCoding<T>(_round: number, work: () => Promise<T>): Promise<T> {
    return work();
  }

  /** Tells the board that the run is about to wait. */
  async announce(_wait: Wait & { until: string }): Promise<void> {}
}
