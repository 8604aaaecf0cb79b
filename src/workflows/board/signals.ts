import { defineSignal } from '@temporalio/workflow';

/** One round of one run. */
export interface SeatTurn {
  workflowId: string;
  round: number;
}

export const requestSeat = defineSignal<[SeatTurn]>('requestSeat');
export const releaseSeat = defineSignal<[SeatTurn]>('releaseSeat');
export const rateLimited = defineSignal<[{ workflowId: string; until: string }]>('rateLimited');
export const seatGranted = defineSignal<[round: number]>('seatGranted');
