import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { Board } from '../domain/board.js';
import { codeOf, GafferError } from '../domain/errors.js';
import type { Run } from '../domain/run.js';
import { changes } from '../files/watch.js';
import { endBoard, fenceBoard, liveRunsOf } from '../run/board/end.js';
import { type BoardFolder, spreads } from '../run/board/folder.js';
import { serviceState } from '../worker/service/index.js';
import type { Abortable } from './api.js';
import type { BoardHandle } from './board.js';
import { LocalRun } from './local-run.js';
import type { Session } from './session.js';
import { workflowUrl } from './ui.js';

const UPDATE_MS = 250;
const ATTEND_MS = 1000;
const CALL_MS = 5000;

/** The service may be killed again as it starts. Only this many failures in a row are an error. */
const MOST_FAILURES = 3;

/** A board whose folder is in this home. Reading it needs no service. */
export class LocalBoard implements BoardHandle {
  readonly id: string;
  /** What Temporal last said of the runs that any host may have taken, by task. */
  readonly #elsewhere = new Map<string, Run>();
  #failures = 0;

  constructor(
    private readonly session: Session,
    private readonly folder: BoardFolder,
    readonly joined = false,
  ) {
    this.id = folder.id;
  }

  /** Starts a stored board's workflow. */
  static async begin(session: Session, { board, joined }: { board: BoardFolder; joined: boolean }) {
    const handle = new LocalBoard(session, board, joined);
    await handle.#attend();
    return handle;
  }

  async status(): Promise<Board> {
    await this.#askOtherHosts();
    return this.folder.view(this.#elsewhere);
  }

  async *updates({ signal }: Abortable = {}): AsyncGenerator<Board> {
    const over = new AbortController();
    const either = AbortSignal.any([this.session.signal(signal), over.signal]);
    let board = await this.status();
    if (board.phase === 'ended') return yield board;
    // Beside the watch and not in its way: a call to a server that has died can take long to fail.
    this.#keepAttending(either).catch((error) => over.abort(error));
    try {
      for await (const _ of changes(this.folder.dir, { signal: either, everyMs: UPDATE_MS })) {
        board = this.folder.view(this.#elsewhere);
        yield board;
        if (board.phase === 'ended') return;
        await sleep(UPDATE_MS / 5);
      }
    } finally {
      over.abort();
    }
  }

  async result(options?: Abortable): Promise<Board> {
    for await (const _ of this.updates(options));
    return this.folder.view(this.#elsewhere);
  }

  async stop({ force, signal }: { force?: boolean } & Abortable = {}): Promise<Board> {
    const { session, folder } = this;
    await fenceBoard(folder, 'requested');
    // Runs on this host are ended from here, which needs neither the worker nor Temporal.
    const stops = liveRunsOf(folder).map((run) => new LocalRun(session, run).stop({ force, signal }));
    const elsewhere = spreads(folder.spec) && !force;
    if (elsewhere) await session.revive();
    await Promise.allSettled([...stops, this.#tellOfStop()]);
    await Promise.all(stops);
    if (!elsewhere) await endBoard(folder);
    return force ? this.status() : this.result({ signal });
  }

  url(): Promise<string | null> {
    return workflowUrl(this.session, this.folder.spec.workflowId);
  }

  /** A board's workflow stops its runs. Where it was terminated, they are told one by one. */
  #tellOfStop(): Promise<unknown> {
    const { spec, unfinished } = this.folder;
    const runs = [...unfinished.values()].filter(({ runId }) => !runId);
    return this.#call((client) =>
      Promise.allSettled([spec, ...runs].map(({ workflowId }) => client.workflow.getHandle(workflowId).signal('stop'))),
    );
  }

  async #keepAttending(signal: AbortSignal): Promise<never> {
    for (;;) {
      await this.#attend();
      await this.#askOtherHosts();
      await sleep(ATTEND_MS, undefined, { signal });
    }
  }

  /** Sees to it that a board which somebody waits for has a service and a workflow. */
  async #attend(): Promise<void> {
    const { session, folder } = this;
    if (folder.spec.server !== (await session.server()).name) return;
    try {
      await session.revive();
      const { attendBoard } = await import('../activities/board-workflow.js');
      await this.#call((client) => attendBoard(client, folder));
      this.#failures = 0;
    } catch (error) {
      // A call that Temporal did not answer is simply made again.
      if (codeOf(error) === 'service_unavailable' && ++this.#failures < MOST_FAILURES) return;
      if (error instanceof GafferError) throw error;
    }
  }

  /** With no answer, a run is shown as it was last seen. */
  async #askOtherHosts(): Promise<void> {
    const runs = [...this.folder.unfinished].filter(([, { runId }]) => !runId);
    await Promise.allSettled(
      runs.map(async ([task, { workflowId }]) => {
        const run = await this.#call((client) => client.workflow.getHandle(workflowId).query<Run>('status'));
        if (run) this.#elsewhere.set(task, run);
      }),
    );
  }

  /** Calls the board's Temporal, if that is this client's and is up. */
  async #call<T>(call: (client: Client) => Promise<T>): Promise<T | undefined> {
    const { session, folder } = this;
    const { name, connection } = await session.server();
    if (folder.spec.server !== name || !(connection || serviceState(session.home.dir).temporal.pid)) return undefined;
    const client = await session.client({ revive: false });
    return client.withDeadline(Date.now() + CALL_MS, () => call(client));
  }
}
