/// <reference types="node" preserve="true" />

import { setMaxListeners } from 'node:events';
import type { ConnectOptions, RunHandle } from './api.js';
import type { BoardHandle } from './board.js';
import { boardNamed, listBoards } from './board.js';
import { LocalBoard } from './board-handle.js';
import { changesOf } from './changes.js';
import { ClientContext } from './context.js';
import type { Gaffer } from './gaffer.js';
import { guarded, guardedBoard, guardedRun, stream } from './guarded.js';
import { repos, token } from './home.js';
import { LocalRun } from './local-run.js';
import { FIRST_OF } from './options.js';
import { get, list, review, start } from './runs.js';
import { down, statusOf, up } from './service.js';
import { settle } from './settle.js';
import { runsUrl } from './ui.js';
import { gc, reconcile } from './upkeep.js';

export type { CheckRun, Counts } from '../domain/check.js';
export { type ErrorCode, GafferError } from '../domain/errors.js';
export type { EventOf, Phase, RunEvent, Wait, Warning } from '../domain/events.js';
export type { Finding } from '../domain/findings.js';
export type { InboxItem, InboxKind } from '../domain/inbox.js';
export { exitCodeOf, type Outcome, type Reason, type Status } from '../domain/outcome.js';
export type { Rival } from '../domain/rivals/rivals.js';
export type { EndedRun, Run, Settlement, WorkState } from '../domain/run.js';
export type { TaskInput } from '../domain/task.js';
export type { Usage } from '../domain/usage.js';
export type { RawStart } from '../domain/workflow-interface.js';
export type * from './api.js';
export type * from './board.js';
export type * from './home.js';
export type * from './merge.js';
export type * from './plan.js';
export type * from './settle.js';
export type * from './upkeep.js';
export type * from './watch.js';
export type { Gaffer };

// What only some calls need is loaded by them, so that every command starts quickly.
const boarding = () => import('./board-starting.js');
const planning = () => import('./plan-starting.js');
const watching = () => import('./watching.js');

/** A client of the local service, or of the Temporal cluster that the environment selects. */
export async function connect(options: ConnectOptions = {}): Promise<Gaffer> {
  const context = new ClientContext(options);
  const closing = context.signal();
  // Every stream and wait listens to it.
  setMaxListeners(0, closing);
  const asRun = (run: RunHandle) => guardedRun(run, closing);
  const asBoard = (board: BoardHandle) => guardedBoard(board, closing);
  return guarded<Gaffer>(
    {
      home: context.home.dir,
      start: async (options) => asRun(await start(context, options)),
      review: async (options) => asRun(await review(context, options)),
      get: async (name, options) => asRun(await get(context, name, options)),
      list: (options) => list(context, options),
      plan: async (options) =>
        asRun(await LocalRun.begin(context, await (await planning()).startPlan(context, options))),
      readPlan: async (run) => (await planning()).readPlan(context, run),
      target: async (repo) => (await planning()).targetOf(context, repo),
      board: async (options) =>
        asBoard(await LocalBoard.begin(context, await (await boarding()).startBoard(context, options))),
      planBoard: async (options) => (await boarding()).dryRunBoard(context, options),
      getBoard: async (name) => asBoard(new LocalBoard(context, await boardNamed(context, name))),
      listBoards: () => listBoards(context),
      watch: async (options) => (await watching()).startWatch(context, options),
      stopWatch: async (options) => (await watching()).stopWatch(context, options),
      listWatches: async () => (await watching()).listWatches(context),
      inbox: async () => (await import('./inbox.js')).inbox(context),
      merge: async (options) => (await import('./merging.js')).merge(context, options),
      settle: (name, options) => settle(context, name, options),
      changes: ({ signal } = {}) => stream(changesOf(context.home, context.signal(signal)), closing),
      repos: () => repos(context),
      token: () => token(context),
      reconcile: (options) => reconcile(context, options),
      gc: (options) => gc(context, options),
      doctor: async (options = {}) => (await import('./doctor.js')).doctor(context, options),
      init: async ({ repo } = {}) => (await import('./init.js')).init(context, repo),
      up: (options) => up(context, options),
      down: (options) => down(context, options),
      status: () => statusOf(context),
      url: () => runsUrl(context),
      close: () => context.close(),
      [Symbol.asyncDispose]: () => context.close(),
    },
    FIRST_OF.client,
  );
}
