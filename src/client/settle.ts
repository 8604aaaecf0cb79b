import type { Session } from './session.js';

export type SettleCalls = object;

export const settleCalls = (_session: Session): SettleCalls => ({});
