import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import {
  type Board,
  type BoardTask,
  foldTasks,
  type Results,
  readyTasks,
  resultOf,
  usageOfTasks,
} from '../domain/board.js';
import { Ledger, type LedgerEntry, type Started } from '../domain/board-ledger.js';
import { type Budget, buysNothing, limitOf } from '../domain/budget.js';
import { GafferError } from '../domain/errors.js';
import type { PullRequest, Warning } from '../domain/events.js';
import type { Run } from '../domain/run.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { some } from '../domain/text.js';
import { addUsage } from '../domain/usage.js';
import { stateOf } from '../domain/work.js';
import { appendLine, flushLines, LineReader } from '../files/lines.js';
import { keepFirst, namesIn, readRecord, replaceFile } from '../files/records.js';
import { withLock } from '../process/lock.js';
import { shownAs } from './contest.js';
import { digest, type Home } from './home.js';
import { RecordFolder } from './record-folder.js';
import { RunFolder } from './run-folder.js';
import { storedRun } from './runs.js';

/** The version of a board's folder. Raise it only together with a migration. */
export const BOARD_FORMAT = 1;

const BOARD_ID = /^board-[a-z0-9]+$/;

/** All that a board was asked: frozen at its start, and changed only by amendments. */
export interface BoardSpec {
  format: typeof BOARD_FORMAT;
  id: string;
  workflowId: string;
  /** Of a start through Temporal, whose workflow id may be used again: Temporal's id for its first execution. */
  execution?: string;
  server: string;
  name: string;
  /** The folder that holds the tasks' files, if they came from one. */
  folder?: string;
  /** The path or the label that the tasks were read from, by which new tasks find the board. */
  origin?: string;
  source: Source;
  jobs: number;
  preflight: boolean;
  /** In dollars, for all its runs and their retries together. Left out: no limit. */
  totalBudget?: number;
  whole?: Whole;
  /** Needs first. */
  tasks: Task[];
  startedAt: string;
}

/** Of a board with one pull request. Its `source` then merges onto a branch of the board's own. */
export interface Whole {
  /** The id of the last task, which stands for all the others together. */
  task: string;
  /** What the pull request aims at. */
  base: Source['base'];
}

/** What a person has changed about a board since its start. */
export interface Amendment extends Partial<Pick<BoardSpec, 'source'>> {
  totalBudget?: Budget;
  added?: Task[];
  /** Begins a new sitting of a board that had ended. It has its own workflow, environment, fence and end. */
  resumed?: true;
}

interface Records {
  spec: BoardSpec;
  /** The submitter's environment, until the board has ended. */
  env: Record<string, string>;
  /** The fence: once it exists, no task is started. The spare one, for a full disk, has no time. */
  stopped: { reason: NonNullable<Board['stopped']>; at?: string };
  ended: { at: string };
  /** A person has given up the tasks that it could not start. */
  discarded: { at: string };
}

/** A board's plan, and what became of each task. Its records are those of its latest sitting. Needs no service. */
export class BoardFolder extends RecordFolder<Records> {
  readonly #log: LineReader<LedgerEntry>;
  readonly #ledger = new Ledger();
  readonly #amendments: Amendment[] = [];
  #amended?: BoardSpec;
  readonly #runs = new Map<string, RunFolder>();

  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    if (!BOARD_ID.test(id)) throw new GafferError('not_found', `${JSON.stringify(id)} is not a board's id.`);
    super(home.path('boards', id), { name: `board ${id}`, format: BOARD_FORMAT });
    this.#log = new LineReader(join(this.dir, 'tasks.jsonl'));
  }

  override get spec(): BoardSpec {
    const amendments = this.#readAmendments();
    const workflowId = this.#sitting > 1 ? this.#inSitting(`gaffer-${this.id}`) : super.spec.workflowId;
    this.#amended ??= amendments.reduce(amended, { ...super.spec, workflowId });
    return this.#amended;
  }

  override file(name: keyof Records): string {
    return this.path(`${name === 'spec' ? name : this.#inSitting(name)}.json`);
  }

  /** Whether this is the workflow of one of its sittings. */
  hadWorkflow(workflowId: string): boolean {
    return workflowId === super.spec.workflowId || workflowId.replace(/-\d+$/, '') === `gaffer-${this.id}`;
  }

  /** Keeps the board from ending while `work` gives it more to do, and the other way round. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return withLock(this.path('lock'), work);
  }

  /** Changes the plan. With `env`, a board that has ended is resumed. The caller holds the board's lock. */
  async amend(change: Omit<Amendment, 'resumed'>, env?: Records['env']): Promise<void> {
    const resumed = env && this.has('ended') ? true : undefined;
    // The amendment comes last: with it the sitting exists, and whoever finds it may start its workflow.
    if (resumed) await keepFirst(this.path(`env-${this.#sitting + 1}.json`), env);
    await keepFirst(this.#amendment(this.#readAmendments().length + 1), { ...change, resumed });
  }

  /** An entry that a power cut lost is found again from the task's run. */
  record(entry: LedgerEntry): void {
    appendLine(this.#log.path, entry);
  }

  /** Records how the runs that have ended unobserved did so. */
  collectResults(): void {
    for (const [task, { runId }] of [...this.unfinished]) {
      const run = storedRun(this.home, runId ?? '');
      if (run?.has('outcome')) this.record({ task, result: resultOf(shownAs(run).view()) });
    }
  }

  flush(): Promise<void> {
    return flushLines(this.#log.path);
  }

  get ledger(): Ledger {
    for (const entry of this.#log.read()) {
      this.#ledger.add(entry);
      this.#runs.delete(entry.task);
    }
    return this.#ledger;
  }

  get results(): Results {
    return this.ledger.results;
  }

  get unfinished(): ReadonlyMap<string, Started> {
    return this.ledger.unfinished;
  }

  /** The tasks that are under way, or could be. */
  get open(): Task[] {
    const { results, unfinished, held } = this.ledger;
    const { tasks } = this.spec;
    const ready = new Set(readyTasks(tasks, results).filter(({ needs }) => !needs.some((need) => held.has(need))));
    return tasks.filter((task) => ready.has(task) || unfinished.has(task.id));
  }

  /** Where each task stands. `elsewhere` has what Temporal said of the runs on other hosts, by task. */
  tasks(elsewhere: ReadonlyMap<string, Run> = new Map(), ended = this.has('ended')): BoardTask[] {
    const { ledger } = this;
    const running = new Map<string, Run | undefined>();
    for (const [task, { runId, joined }] of ledger.unfinished) {
      const run = runId ? this.#viewOfRun(task, runId) : elsewhere.get(task);
      if (!ended || (run && !joined)) running.set(task, run);
    }
    const merges = this.spec.source.config.deliver === 'merge';
    const circumstances = { ended, held: ledger.held, merges, discarded: this.has('discarded') };
    return foldTasks(this.spec.tasks, ledger.results, running, circumstances).map((folded) => {
      // A task that was to go on, and could not, is what it was before.
      const last = ['blocked', 'stopped'].includes(folded.status) ? ledger.due.get(folded.id)?.last : undefined;
      const task = last?.runId ? { ...folded, ...last, state: stateOf({ outcome: last }) } : folded;
      return { ...task, usage: addUsage(task.usage, ledger.usageBesides(task.id, task.runId)) };
    });
  }

  /** What is left of the total budget, in dollars. It may be less than nothing. */
  get budgetLeft(): number | undefined {
    const { totalBudget } = this.spec;
    return totalBudget === undefined ? undefined : totalBudget - (usageOfTasks(this.tasks()).costUsd ?? 0);
  }

  get isSpent(): boolean {
    return buysNothing(this.budgetLeft);
  }

  view(elsewhere?: ReadonlyMap<string, Run>): Board {
    // Read in the reverse of the order of writing, so that a view never shows an effect without its cause.
    const ended = this.read('ended');
    const stopped = this.read('stopped')?.reason ?? null;
    const { id, workflowId, name, source, whole, jobs, totalBudget = null, startedAt } = this.spec;
    const tasks = this.tasks(elsewhere, Boolean(ended));
    const last = tasks.find((task) => task.id === whole?.task);
    const over = ended && !tasks.some(({ status }) => status === 'running');
    return {
      id,
      workflowId,
      name,
      repo: source.repo,
      base: whole?.base ?? source.base,
      deliver: whole ? 'pr' : source.config.deliver,
      jobs,
      totalBudget,
      phase: over ? 'ended' : stopped ? 'stopping' : 'running',
      stopped,
      startedAt,
      endedAt: over ? ended.at : null,
      usage: usageOfTasks(tasks),
      warnings: [...source.warnings, ...this.#laterWarnings()],
      tasks: tasks.filter((task) => task !== last),
      ...(last && { whole: { ...last, branch: source.base.ref, pullRequest: this.#pullRequestOf(last) } }),
    };
  }

  /** Keeps a warning about a task, in place of any earlier one. Without a warning, takes that back. */
  warnOf(task: string, warning?: Warning): Promise<void> {
    const path = this.path('warnings', `${digest(task)}.json`);
    return warning ? replaceFile(path, JSON.stringify(warning)) : rm(path, { force: true });
  }

  #laterWarnings(): Warning[] {
    const names = namesIn(this.path('warnings')).filter((name) => name.endsWith('.json'));
    return names.flatMap((name) => readRecord<Warning>(this.path('warnings', name)) ?? []);
  }

  #pullRequestOf({ runId }: BoardTask): PullRequest | null {
    const [opened] = storedRun(this.home, runId ?? '')?.events.of('pull_request.opened') ?? [];
    return opened ? { number: opened.number, url: opened.url } : null;
  }

  #viewOfRun(task: string, runId: string): Run | undefined {
    const run = this.#runs.get(task) ?? new RunFolder(this.home, runId);
    this.#runs.set(task, run);
    return run.has('spec') ? shownAs(run).view() : undefined;
  }

  get #sitting(): number {
    return 1 + this.#readAmendments().filter(({ resumed }) => resumed).length;
  }

  #inSitting(name: string): string {
    const sitting = this.#sitting;
    return sitting > 1 ? `${name}-${sitting}` : name;
  }

  #amendment(number: number): string {
    return this.path(`amendment-${number}.json`);
  }

  #readAmendments(): Amendment[] {
    for (;;) {
      const next = readRecord<Amendment>(this.#amendment(this.#amendments.length + 1));
      if (!next) return this.#amendments;
      this.#amendments.push(next);
      this.#amended = undefined;
    }
  }
}

const amended = (spec: BoardSpec, { added = [], resumed: _, ...change }: Amendment): BoardSpec => ({
  ...spec,
  ...change,
  totalBudget: limitOf(change.totalBudget ?? spec.totalBudget),
  tasks: [...spec.tasks, ...added],
});

/** The board that a run belongs to, unless that is on another host or has been collected. */
export function boardOf({ home, spec }: RunFolder): BoardFolder | undefined {
  const board = spec.board && BOARD_ID.test(spec.board.id) ? new BoardFolder(home, spec.board.id) : undefined;
  return board?.has('spec') ? board : undefined;
}

/** The latest board that was made of the tasks which a planner's run wrote. */
export function boardOfPlan(run: RunFolder): BoardFolder | undefined {
  const written = run.events.of('plan.finished').at(-1);
  if (!written?.plan.dir) return undefined;
  return storedBoards(run.home).findLast((board) => {
    const spec = board.read('spec');
    return spec?.folder === written.plan.dir && spec.startedAt >= written.at;
  });
}

/** By id, or a unique prefix of one. */
export function findBoard(home: Home, name: string): BoardFolder {
  const found = storedBoards(home).filter((board) => board.id.startsWith(name) && board.has('spec'));
  const [board] = found;
  if (!board) throw new GafferError('not_found', `There is no board "${name}". See "gaffer board --list".`);
  if (found.length === 1) return board;
  throw new GafferError('not_found', `"${name}" could be ${some(found.map(({ id }) => id))}. Type more of the id.`);
}

/** Oldest first. One that is being written, or whose writer was killed, has no spec. */
export const storedBoards = (home: Home): BoardFolder[] =>
  namesIn(home.path('boards'))
    .filter((name) => BOARD_ID.test(name))
    .sort()
    .map((id) => new BoardFolder(home, id));

export const activeBoards = (home: Home): BoardFolder[] =>
  storedBoards(home).filter((board) => board.has('spec') && !board.has('ended'));
