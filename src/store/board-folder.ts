import { join } from 'node:path';
import { type Board, foldTasks, type Results, type TaskResult, usageOfTasks } from '../domain/board.js';
import { GafferError } from '../domain/errors.js';
import type { Run } from '../domain/run.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { appendLine, flushLines, LineReader } from '../files/lines.js';
import { namesIn } from '../files/records.js';
import type { Home } from './home.js';
import { RecordFolder } from './record-folder.js';
import { RunFolder } from './run-folder.js';

/** The version of a board's folder. Raise it only together with a migration. */
export const BOARD_FORMAT = 1;

const BOARD_ID = /^board-[a-z0-9]+$/;

/** All that a board was asked, frozen at its start. */
export interface BoardSpec {
  format: typeof BOARD_FORMAT;
  id: string;
  workflowId: string;
  server: string;
  name: string;
  /** The folder that holds the tasks' files, if they came from one. */
  folder?: string;
  source: Source;
  jobs: number;
  preflight: boolean;
  /** Needs first. */
  tasks: Task[];
  startedAt: string;
}

/** A task's run. Its id is null when another host may have admitted it. */
export interface Started {
  workflowId: string;
  runId: string | null;
  joined: boolean;
}

interface Records {
  spec: BoardSpec;
  /** The submitter's environment, until the board has ended. */
  env: Record<string, string>;
  /** The fence: once it exists, no task is started. */
  stopped: { reason: NonNullable<Board['stopped']> };
  ended: { at: string };
}

type Entry = { task: string; started?: Started; result?: TaskResult };

/** A board's plan, and what became of each task. Readable with the service down. */
export class BoardFolder extends RecordFolder<Records> {
  readonly #log: LineReader<Entry>;
  readonly #started = new Map<string, Started>();
  readonly #results = new Map<string, TaskResult>();
  readonly #runs = new Map<string, RunFolder>();

  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    if (!BOARD_ID.test(id)) throw new GafferError('not_found', `${JSON.stringify(id)} is not a board's id.`);
    super(home.path('boards', id), { name: `board ${id}`, format: BOARD_FORMAT });
    this.#log = new LineReader(join(this.dir, 'tasks.jsonl'));
  }

  /** The first result of a task stands. An entry that a power cut lost is found again from the task's run. */
  record(entry: Entry): void {
    appendLine(this.#log.path, entry);
  }

  flush(): Promise<void> {
    return flushLines(this.#log.path);
  }

  get results(): Results {
    this.#readOn();
    return this.#results;
  }

  /** The tasks that were started and have no result yet. */
  get unfinished(): ReadonlyMap<string, Started> {
    this.#readOn();
    return this.#started;
  }

  /** `elsewhere` has what Temporal said of the runs on other hosts, by task. */
  view(elsewhere: ReadonlyMap<string, Run> = new Map()): Board {
    // Read in the reverse of the order of writing, so that a view never shows an effect without its cause.
    const ended = this.read('ended');
    const stopped = this.read('stopped')?.reason ?? null;
    const { id, workflowId, name, source, jobs, startedAt } = this.spec;
    const running = new Map<string, Run | undefined>();
    for (const [task, { runId, joined }] of this.unfinished) {
      const run = runId ? this.#viewOfRun(task, runId) : elsewhere.get(task);
      if (!ended || (run && !joined)) running.set(task, run);
    }
    const tasks = foldTasks(this.spec.tasks, this.#results, running, Boolean(ended));
    const over = ended && !tasks.some(({ status }) => status === 'running');
    return {
      id,
      workflowId,
      name,
      repo: source.repo,
      base: source.base,
      deliver: source.config.deliver,
      jobs,
      phase: over ? 'ended' : stopped ? 'stopping' : 'running',
      stopped,
      startedAt,
      endedAt: over ? ended.at : null,
      usage: usageOfTasks(tasks),
      warnings: source.warnings,
      tasks,
    };
  }

  #viewOfRun(task: string, runId: string): Run | undefined {
    const run = this.#runs.get(task) ?? new RunFolder(this.home, runId);
    this.#runs.set(task, run);
    return run.has('spec') ? run.view() : undefined;
  }

  #readOn(): void {
    for (const { task, started, result } of this.#log.read()) {
      if (this.#results.has(task)) continue;
      if (started) this.#started.set(task, started);
      if (!result) continue;
      this.#results.set(task, result);
      this.#started.delete(task);
      this.#runs.delete(task);
    }
  }
}

/** Oldest first. One that is being written, or whose writer was killed, has no spec. */
export const storedBoards = (home: Home): BoardFolder[] =>
  namesIn(home.path('boards'))
    .filter((name) => BOARD_ID.test(name))
    .sort()
    .map((id) => new BoardFolder(home, id));

export const activeBoards = (home: Home): BoardFolder[] =>
  storedBoards(home).filter((board) => board.has('spec') && !board.has('ended'));
