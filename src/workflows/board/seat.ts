import { defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import type { HeldSeat } from '../../domain/board-interface.js';
import type { Wait } from '../../domain/events.js';
import type { Halt } from '../../domain/objection.js';
import { askUntilGranted, ownRound, SEAT, tell } from '../grants.js';

export const rateLimited = defineSignal<[{ workflowId: string; until: string }]>('rateLimited');

const ASKING = {
  first: 2000,
  factor: 2,
  longest: 120_000,
  summary: "Waiting for another of the board's coders to finish.",
};

/** A run's dealings with its board, if it has one. A board that has closed holds nobody up. */
export class Seat {
  /** The board counts a task's rounds on through all its runs. */
  #roundsBefore = 0;
  #latest = 1;
  /** Until the board has been told that the round's coder is gone. */
  held?: HeldSeat;

  constructor(
    private readonly board: string | null,
    private readonly onWait: (wait: Wait) => void,
  ) {}

  /** Does a round's coding in one of the board's seats for coders. A run is admitted with a seat for its first. */
  async whileCoding(roundOfRun: number, code: () => Promise<Halt | undefined>): Promise<Halt | undefined> {
    if (!this.board) return code();
    const round = this.#roundsBefore + roundOfRun;
    this.#latest = round;
    if (round > 1) await this.#take(this.board, round);
    this.held = { board: this.board, round };
    const halt = await code();
    // After a halt the coder may be alive until the run's ending, which frees the seat too.
    if (!halt && this.held) await tell(this.board, SEAT.release, ownRound(round));
    this.held = undefined;
    return halt;
  }

  /** Frees the seat of a run that has ended, or whose host is lost. The task's next run asks for one of its own. */
  async leave(): Promise<void> {
    this.#roundsBefore = this.#latest;
    if (this.board) await tell(this.board, SEAT.release, ownRound(this.#latest));
  }

  /** Tells the board that the run is about to wait. */
  async announce({ reason, until }: Wait & { until: string }): Promise<void> {
    if (!this.board || reason !== 'rate_limit') return;
    await tell(this.board, rateLimited, { workflowId: workflowInfo().workflowId, until });
  }

  async #take(board: string, round: number): Promise<void> {
    let granted = false;
    const onGrant = (forRound: number) => {
      granted ||= forRound === round;
    };
    setHandler(SEAT.grant, onGrant, { description: "Sent by the board when this run's coder may start." });
    this.onWait({ reason: 'coder_slot', message: ASKING.summary, until: null });
    await askUntilGranted(
      () => tell(board, SEAT.request, ownRound(round)),
      () => granted,
      ASKING,
    );
  }
}
