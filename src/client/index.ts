/// <reference types="node" preserve="true" />
import { setMaxListeners } from 'node:events';
import type { ConnectOptions, Core } from './api.js';
import { type BoardCalls, boardCalls } from './board.js';
import { guarded } from './guarded.js';
import { runCalls } from './runs.js';
import { serviceCalls } from './service.js';
import { Session } from './session.js';
import { type SettleCalls, settleCalls } from './settle.js';
import { runsUrl } from './ui.js';
import { type UpkeepCalls, upkeepCalls } from './upkeep.js';

export type { CheckRun, Counts } from '../domain/check.js';
export { type ErrorCode, GafferError } from '../domain/errors.js';
export type { EventOf, Phase, RunEvent, Wait, Warning } from '../domain/events.js';
export type { Finding } from '../domain/findings.js';
export { exitCodeOf, type Outcome, type Reason, type Status } from '../domain/outcome.js';
export type { EndedRun, Run, Settlement } from '../domain/run.js';
export type { TaskInput } from '../domain/task.js';
export type { Usage } from '../domain/usage.js';
export type { RawStart } from '../domain/workflow-interface.js';
export type * from './api.js';
export type * from './board.js';
export type * from './settle.js';
export type * from './upkeep.js';

export type Gaffer = Core & BoardCalls & SettleCalls & UpkeepCalls;

/** A client of the local service, or of the Temporal cluster that the environment selects. */
export async function connect(options: ConnectOptions = {}): Promise<Gaffer> {
  const session = new Session(options);
  const calls: Gaffer = {
    home: session.home.dir,
    ...runCalls(session),
    ...boardCalls(session),
    ...settleCalls(session),
    ...upkeepCalls(session),
    ...serviceCalls(session),
    init: async ({ repo } = {}) => (await import('./init.js')).init(session, repo),
    url: () => runsUrl(session),
    close: () => session.close(),
    [Symbol.asyncDispose]: () => session.close(),
  };
  const closing = session.signal();
  // Every stream and wait listens to it.
  setMaxListeners(0, closing);
  return guarded(calls, closing);
}
