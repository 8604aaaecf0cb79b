import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { endBoard, fenceBoard, liveRunsOf } from '../board/end.js';
import type { Board, BoardTask } from '../domain/board.js';
import { everyTask } from '../domain/board.js';
import { GafferError, refused } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { some } from '../domain/text.js';
import { needsPerson } from '../domain/work.js';
import { serviceState } from '../service/index.js';
import type { BoardFolder } from '../store/board-folder.js';
import { storedRun } from '../store/runs.js';
import { runsOfTaskId } from '../store/task-lock.js';
import { inTime } from '../temporal/timeouts.js';
import type { Abortable, FollowOptions, RunHandle } from './api.js';
import type { BoardHandle, BoardRetryOptions } from './board.js';
import type { ClientContext } from './context.js';
import { LocalRun } from './local-run.js';
import { Reviver } from './reviver.js';
import { settle } from './settle.js';
import { workflowUrl } from './ui.js';
import { wake } from './wake.js';

const UPDATE_MS = 250;

/** A board whose folder is in this home. Reading it needs no service. */
export class LocalBoard implements BoardHandle {
  readonly id: string;
  /** What Temporal last said of the runs that any host may have taken, by task. */
  readonly #elsewhere = new Map<string, Run>();
  readonly #reviver: Reviver;

  constructor(
    private readonly context: ClientContext,
    private readonly folder: BoardFolder,
    readonly joined = false,
  ) {
    this.id = folder.id;
    this.#reviver = new Reviver(context, folder, async () => {
      const { ensureBoardWorkflow } = await import('../temporal/board-workflow.js');
      await this.#call((client) => ensureBoardWorkflow(client, folder));
      await this.#askOtherHosts();
    });
  }

  /** Starts a stored board's workflow. */
  static async begin(context: ClientContext, { board, joined }: { board: BoardFolder; joined: boolean }) {
    const handle = new LocalBoard(context, board, joined);
    await handle.#reviver.revive();
    if (joined) await wake(context, board);
    return handle;
  }

  async status(): Promise<Board> {
    await this.#askOtherHosts();
    return this.#withStates(this.folder.view(this.#elsewhere));
  }

  async *updates({ signal }: Abortable = {}): AsyncGenerator<Board> {
    await this.#askOtherHosts();
    const view = () => this.folder.view(this.#elsewhere);
    const isOver = () => this.folder.has('ended') && view().phase === 'ended';
    let landed: Set<string | null> | undefined;
    const asLastAsked = (task: BoardTask): BoardTask =>
      task.runId && landed?.has(task.runId) ? { ...task, state: 'landed' } : task;
    for await (const _ of this.#reviver.watch(isOver, { signal, everyMs: UPDATE_MS })) {
      const seen = view();
      // Asking git about every task is too dear to be done several times a second.
      const board =
        landed && seen.phase !== 'ended'
          ? { ...seen, tasks: seen.tasks.map(asLastAsked) }
          : await this.#withStates(seen);
      landed ??= new Set(board.tasks.filter(({ state }) => state === 'landed').map(({ runId }) => runId));
      yield board;
      if (board.phase === 'ended') return;
      await sleep(UPDATE_MS * 0.8);
    }
  }

  async result(options?: Abortable): Promise<Board> {
    let last: Board | undefined;
    for await (last of this.updates(options));
    return last ?? this.status();
  }

  async stop({ force, signal }: { force?: boolean } & Abortable = {}): Promise<Board> {
    const { context, folder } = this;
    const { workflowId } = folder.spec;
    await fenceBoard(folder, 'requested');
    // Runs on this host are ended from here, which needs neither the worker nor Temporal.
    const stops = liveRunsOf(folder).map((run) => new LocalRun(context, run).stop({ force, signal }));
    const elsewhere = isUrl(folder.spec.source.repo) && !force;
    if (elsewhere) await context.revive();
    await Promise.allSettled([...stops, this.#tellOfStop()]);
    await Promise.all(stops);
    if (force) await this.#assertNoneElsewhere();
    if (!elsewhere) await endBoard(folder, workflowId);
    return force ? this.status() : this.result({ signal });
  }

  async retry(options: BoardRetryOptions = {}): Promise<BoardHandle> {
    await (await import('./board-starting.js')).retryBoard(this.context, this.folder, options);
    await wake(this.context, this.folder);
    return new LocalBoard(this.context, this.folder);
  }

  async discard({ unstarted = false } = {}): Promise<Board> {
    const { context, folder, id } = this;
    if (folder.view().phase !== 'ended') throw refused(`${id} is still running. Stop it first: gaffer stop ${id}`);
    for (const { runId, state } of unstarted ? [] : everyTask(await this.status())) {
      const run = needsPerson(state) ? storedRun(context.home, runId ?? '') : undefined;
      if (run?.spec.board?.id === id) await settle(context, run.id, { action: 'discard' });
    }
    await folder.keepFirst('discarded', { at: new Date().toISOString() });
    return this.status();
  }

  async *runs({ follow = true, signal }: FollowOptions = {}): AsyncGenerator<RunHandle> {
    const { context, folder } = this;
    const seen = new Set<string>();
    for await (const _ of follow ? this.updates({ signal }) : [undefined]) {
      const { ledger, spec } = folder;
      for (const id of spec.tasks.flatMap(({ id }) => ledger.runsOf(id)).filter((id) => !seen.has(id))) {
        seen.add(id);
        const run = storedRun(context.home, id);
        if (run?.has('spec')) yield new LocalRun(context, run);
      }
    }
  }

  url(): Promise<string | null> {
    return workflowUrl(this.context, this.folder.spec.workflowId);
  }

  #withStates(board: Board): Promise<Board> {
    return this.context.withWorks((works) => works.showBoard(board));
  }

  /** A run on another host can only be asked to stop. */
  async #assertNoneElsewhere(): Promise<void> {
    await this.#askOtherHosts();
    const going = [...this.folder.unfinished].flatMap(([task, { runId }]) => {
      const run = this.#elsewhere.get(task);
      const isHere = runId || storedRun(this.context.home, run?.id ?? '');
      const hasEndedHere = !run && runsOfTaskId(this.context.home, task).at(-1)?.spec.board?.id === this.id;
      return isHere || hasEndedHere || run?.outcome ? [] : `${task} on ${run?.host || 'an unknown host'}`;
    });
    if (going.length === 0) return;
    const message = `${this.id} starts nothing more, but a stop cannot be forced from here on ${some(going)}. To wait for them: gaffer stop ${this.id}`;
    throw new GafferError('unproven', message);
  }

  /** A board's workflow stops its runs. Where it was terminated, they are told one by one. */
  #tellOfStop(): Promise<unknown> {
    const { spec, unfinished } = this.folder;
    const runs = [...unfinished.values()].filter(({ runId }) => !runId);
    return this.#call((client) =>
      Promise.allSettled([spec, ...runs].map(({ workflowId }) => client.workflow.getHandle(workflowId).signal('stop'))),
    );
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
    const { context, folder } = this;
    const { name, connection } = await context.server();
    if (folder.spec.server !== name || !(connection || serviceState(context.home.dir).temporal.pid)) return undefined;
    const client = await context.client({ revive: false });
    return inTime(client, () => call(client));
  }
}
