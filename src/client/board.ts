import type { Session } from './session.js';

export type BoardCalls = object;

export const boardCalls = (_session: Session): BoardCalls => ({});
