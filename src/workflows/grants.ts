// How runs share what there is not enough of: a board's seats for coders, and the turn at a merge's target.
// A run requests, the owner grants, and the run releases. Any of these signals may repeat, or come late.
import {
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  isCancellation,
  type SignalDefinition,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { RELEASE_SEAT } from '../domain/board-interface.js';

const LONGEST_ID_BYTES = 1000;

/** One round of one run. */
export interface RunRound {
  workflowId: string;
  round: number;
}

const protocol = (what: string, request: string, grant: string, release: string) => ({
  what,
  request: defineSignal<[RunRound]>(request),
  grant: defineSignal<[round: number]>(grant),
  release: defineSignal<[RunRound]>(release),
});

export const SEAT = protocol('a turn for its coder', 'requestSeat', 'seatGranted', RELEASE_SEAT);
export const MERGE_TURN = protocol('its turn to merge', 'requestTurn', 'mergeTurnGranted', 'releaseTurn');

export const ownRound = (round: number): RunRound => ({ workflowId: workflowInfo().workflowId, round });

/** Temporal fails a workflow's task, and every retry of it, for a signal to an id that it would not take. */
const isWorkflowId = (id: unknown): id is string =>
  typeof id === 'string' && /^\P{Cs}+$/u.test(id) && new TextEncoder().encode(id).length <= LONGEST_ID_BYTES;

/** The owner's side. Anyone who reaches Temporal can send a signal, so one that names no run is dropped. */
export function takeRequests(of: typeof SEAT, on: Record<'request' | 'release', (asker: RunRound) => void>): void {
  const listen = (signal: 'request' | 'release', description: string) => {
    const handle = (asker?: RunRound) => {
      const { workflowId, round = Number.NaN } = asker ?? {};
      if (isWorkflowId(workflowId) && Number.isInteger(round)) on[signal]({ workflowId, round });
    };
    setHandler(of[signal], handle, { description });
  };
  listen('request', `A run asks for ${of.what}.`);
  listen('release', `A run no longer needs ${of.what}.`);
}

/** The run's side. Asking again after each pause is how it learns that the owner was terminated. */
export async function askUntilGranted(
  ask: (again: boolean) => Promise<boolean>,
  granted: () => boolean,
  { first, factor, longest, summary }: { first: number; factor: number; longest: number; summary: string },
): Promise<void> {
  for (let pause = first; !granted() && (await ask(pause > first)); pause = Math.min(pause * factor, longest)) {
    if (!granted()) await condition(granted, pause, { summary });
  }
}

/** Signals another workflow. False if it has closed. */
export async function tell<Args extends unknown[]>(workflowId: string, signal: SignalDefinition<Args>, ...args: Args) {
  try {
    await getExternalWorkflowHandle(workflowId).signal<Args>(signal, ...args);
    return true;
  } catch (error) {
    if (isCancellation(error)) throw error;
    return false;
  }
}
