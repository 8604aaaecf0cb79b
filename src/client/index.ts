/// <reference types="node" preserve="true" />

import { setMaxListeners } from 'node:events';
import type { ConnectOptions, Core, RunHandle } from './api.js';
import type { BoardHandle } from './board.js';
import { type BoardCalls, boardCalls } from './board.js';
import { ClientContext } from './context.js';
import { callsOf, guardedBoard, guardedRun, stream } from './guarded.js';
import { type HomeCalls, homeCalls } from './home.js';
import { type InboxCalls, inboxCalls } from './inbox.js';
import { type MergeCalls, mergeCalls } from './merge.js';
import { FIRST } from './options.js';
import { type PlanCalls, planCalls } from './plan.js';
import { runCalls } from './runs.js';
import { serviceCalls } from './service.js';
import { type SettleCalls, settleCalls } from './settle.js';
import { runsUrl } from './ui.js';
import { type UpkeepCalls, upkeepCalls } from './upkeep.js';
import { type WatchCalls, watchCalls } from './watch.js';

export type { CheckRun, Counts } from '../domain/check.js';
export { type ErrorCode, GafferError } from '../domain/errors.js';
export type { EventOf, Phase, RunEvent, Wait, Warning } from '../domain/events.js';
export type { Finding } from '../domain/findings.js';
export { exitCodeOf, type Outcome, type Reason, type Status } from '../domain/outcome.js';
export type { EndedRun, Run, Settlement, WorkState } from '../domain/run.js';
export type { TaskInput } from '../domain/task.js';
export type { Usage } from '../domain/usage.js';
export type { RawStart } from '../domain/workflow-interface.js';
export type * from './api.js';
export type * from './board.js';
export type * from './home.js';
export type * from './inbox.js';
export type * from './merge.js';
export type * from './plan.js';
export type * from './settle.js';
export type * from './upkeep.js';
export type * from './watch.js';

export type Gaffer = Core &
  BoardCalls &
  HomeCalls &
  InboxCalls &
  MergeCalls &
  PlanCalls &
  SettleCalls &
  UpkeepCalls &
  WatchCalls;

/** A client of the local service, or of the Temporal cluster that the environment selects. */
export async function connect(options: ConnectOptions = {}): Promise<Gaffer> {
  const context = new ClientContext(options);
  const closing = context.signal();
  // Every stream and wait listens to it.
  setMaxListeners(0, closing);
  const ofHome = homeCalls(context);
  const call = callsOf({
    ...ofHome,
    ...runCalls(context),
    ...boardCalls(context),
    ...inboxCalls(context),
    ...mergeCalls(context),
    ...planCalls(context),
    ...settleCalls(context),
    ...upkeepCalls(context),
    ...watchCalls(context),
    ...serviceCalls(context),
    init: async ({ repo }: { repo?: string } = {}) => (await import('./init.js')).init(context, repo),
    url: () => runsUrl(context),
  });
  const asRun = (run: RunHandle) => guardedRun(run, closing);
  const asBoard = (board: BoardHandle) => guardedBoard(board, closing);
  return {
    home: context.home.dir,
    start: call('start', { first: FIRST.start, starts: true, guard: asRun }),
    review: call('review', { first: FIRST.review, starts: true, guard: asRun }),
    plan: call('plan', { first: FIRST.plan, starts: true, guard: asRun }),
    readPlan: call('readPlan', { first: FIRST.text }),
    target: call('target', { first: FIRST.text }),
    get: call('get', { first: FIRST.text, guard: asRun }),
    list: call('list', { first: FIRST.list }),
    board: call('board', { first: FIRST.board, starts: true, guard: asBoard }),
    planBoard: call('planBoard', { first: FIRST.board }),
    getBoard: call('getBoard', { first: FIRST.text, guard: asBoard }),
    listBoards: call('listBoards'),
    watch: call('watch', { first: FIRST.watch, starts: true }),
    stopWatch: call('stopWatch', { first: FIRST.stopWatch }),
    listWatches: call('listWatches'),
    inbox: call('inbox'),
    changes: (options) => stream(ofHome.changes(options), closing),
    repos: call('repos'),
    token: call('token'),
    merge: call('merge', { first: FIRST.merge }),
    settle: call('settle', { first: FIRST.text }),
    reconcile: call('reconcile'),
    gc: call('gc', { first: FIRST.gc }),
    doctor: call('doctor'),
    up: call('up', { first: FIRST.service }),
    down: call('down', { first: FIRST.service }),
    status: call('status'),
    init: call('init'),
    url: call('url'),
    close: () => context.close(),
    [Symbol.asyncDispose]: () => context.close(),
  };
}
