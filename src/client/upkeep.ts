import type { Session } from './session.js';

export type UpkeepCalls = object;

export const upkeepCalls = (_session: Session): UpkeepCalls => ({});
