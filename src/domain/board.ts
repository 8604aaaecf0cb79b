import type { DeliveryMode } from './config.js';
import type { Phase, PullRequest, Wait, Warning } from './events.js';
import { type Reason, STATUSES, type Status, succeeded } from './outcome.js';
import { isUrl } from './repo-name.js';
import type { Run, WorkState } from './run.js';
import type { Task } from './task.js';
import { some } from './text.js';
import { addUsage, NO_USAGE, type Usage } from './usage.js';
import { stateOf } from './work.js';

export const DEFAULT_JOBS = 4;
export const MOST_JOBS = 500;

/** How one of a board's tasks ended. It has no run of its own if it was skipped, or could not be started. */
export interface TaskResult {
  status: Status;
  /** Of a task that has a run of its own. */
  reason?: Reason;
  message: string;
  runId: string | null;
  /** Of a URL's task: the host that has that run. */
  host?: string;
  /** The task's work, which the tasks that need it start from. */
  commit: string | null;
  startedAt: string | null;
  endedAt: string | null;
  usage: Usage;
}

export interface BoardTask extends Omit<TaskResult, 'status'> {
  id: string;
  title: string;
  needs: string[];
  status: Status | 'pending' | 'running' | 'blocked';
  /** That of its work now, or why it has none yet. */
  state: WorkState | 'waiting' | 'blocked';
  /** Of a blocked task: the tasks at the root of that, which need not be its own needs. */
  blockedBy?: string[];
  /** For work that waits for a person: the words of the command that moves it on. */
  next?: string[];
  /** These three are null unless the task is running. */
  phase: Phase | null;
  round: number | null;
  waiting: Wait | null;
  /** Set if its `state` is `stale`. */
  stale?: true;
}

/** A board as users and programs see it. */
export interface Board {
  id: string;
  workflowId: string;
  /** Where the tasks came from: a path or a label. */
  name: string;
  repo: string;
  base: { ref: string; commit: string };
  deliver: DeliveryMode;
  jobs: number;
  /** In dollars, for all its runs and their retries together. */
  totalBudget: number | null;
  phase: 'running' | 'stopping' | 'ended';
  /** Null unless the board was cut short. */
  stopped: 'requested' | 'terminated' | null;
  startedAt: string;
  endedAt: string | null;
  usage: Usage;
  warnings: Warning[];
  tasks: BoardTask[];
  /** With `onePr`: the run that takes the tasks, merged on `branch`, to their pull request. */
  whole?: BoardTask & { branch: string; pullRequest: PullRequest | null };
}

/** All that must succeed. */
export const everyTask = ({ tasks, whole }: Board): BoardTask[] => (whole ? [...tasks, whole] : tasks);

/** What a board would do with a task. */
export interface PlannedTask extends Pick<BoardTask, 'id' | 'title' | 'needs' | 'message' | 'runId'> {
  status: 'pending' | 'already_done';
  /** Set for a task from another tool's plan. */
  format?: Task['format'];
}

export type Results = ReadonlyMap<string, TaskResult>;
type Planned = Pick<Task, 'id' | 'title' | 'needs'>;

const NO_RUN = { message: '', runId: null, commit: null, startedAt: null, endedAt: null, usage: NO_USAGE };

export const withoutRun = (status: Status, message: string): TaskResult => ({ ...NO_RUN, status, message });

const factsOf = (run: Run): Omit<TaskResult, 'status'> => ({
  message: run.outcome?.message ?? '',
  // A start that no host admitted goes by its workflow's id, and has no run to show.
  runId: run.id === run.workflowId ? null : run.id,
  ...(isUrl(run.repo) && run.host && { host: run.host }),
  commit: run.commit,
  startedAt: run.startedAt,
  endedAt: run.outcome?.at ?? null,
  usage: run.usage,
});

export const resultOf = (run: Run): TaskResult | undefined =>
  run.outcome ? { ...factsOf(run), status: run.outcome.status, reason: run.outcome.reason } : undefined;

/** The tasks that have no result yet and whose needs have all succeeded, in the plan's order. */
export const readyTasks = <T extends Planned>(tasks: T[], results: Results): T[] =>
  tasks.filter(
    ({ id, needs }) => !results.has(id) && needs.every((need) => succeeded(results.get(need)?.status ?? '')),
  );

/** The work that a task must start from: its runs, by commit. A need with no commit of its own stands for its needs. */
export function workNeededBy(task: Planned, byId: ReadonlyMap<string, Planned>, results: Results) {
  const work = new Map<string, string | null>();
  const needs = new Set(task.needs);
  for (const id of needs) {
    const result = results.get(id);
    if (result?.commit) work.set(result.commit, result.runId);
    else for (const need of byId.get(id)?.needs ?? []) needs.add(need);
  }
  return work;
}

/** The tasks that have never run and would start, one after the other, if `retried` and all that is running succeeded. */
export function unblockedBy(retried: string, tasks: BoardTask[], held: ReadonlySet<string>): string[] {
  const sound = new Set([retried]);
  const unblocked = new Set([retried]);
  for (const { id, status, needs, runId } of tasks) {
    const waits = status === 'blocked' || status === 'pending' || (status === 'stopped' && !runId);
    const starts = waits && needs.every((need) => sound.has(need));
    if (starts && needs.some((need) => unblocked.has(need))) unblocked.add(id);
    if ((starts || status === 'running' || succeeded(status)) && !held.has(id)) sound.add(id);
  }
  return [...unblocked].slice(1);
}

/** Where each task stands. `tasks` has needs first, and a task in `running` has no run while its host has not said. */
export function foldTasks(
  tasks: Planned[],
  results: Results,
  running: ReadonlyMap<string, Run | undefined>,
  { ended = false, held = new Set(), merges = false, discarded = false }: Circumstances = {},
): BoardTask[] {
  /** By task, those at the root of its not going on. */
  const causes = new Map<string, string[]>();
  const standingOf = ({ id, needs }: Planned): Pick<BoardTask, 'status' | 'state'> & Partial<BoardTask> => {
    const run = running.get(id);
    const result = results.get(id) ?? (run && resultOf(run));
    if (result)
      return { ...result, state: stateOf({ outcome: result, landed: merges && result.status === 'shipped' }) };
    const going = { status: 'running', state: 'running' } as const;
    if (run) return { ...factsOf(run), ...going, phase: run.phase, round: run.round, waiting: run.waiting };
    if (running.has(id)) return { ...going, phase: 'queued' };
    const unmet = needs.filter((need) => causes.has(need));
    const alone = needs.filter((need) => held.has(need));
    if (unmet.length + alone.length > 0) {
      const blockedBy = [...new Set(unmet.length > 0 ? unmet.flatMap((need) => causes.get(need) ?? []) : alone)];
      const why = blockedBy.every((cause) => held.has(cause) && succeeded(results.get(cause)?.status ?? ''))
        ? 'retried alone. It starts when the board is retried.'
        : 'which did not succeed.';
      return { status: 'blocked', state: 'blocked', blockedBy, message: `It needs ${some(blockedBy)}, ${why}` };
    }
    if (!ended) return { status: 'pending', state: 'waiting' };
    return { status: 'stopped', state: 'waiting', message: 'The board was stopped first.' };
  };
  return tasks.map((task) => {
    const { id, title, needs } = task;
    const { status, state: own, ...rest } = standingOf(task);
    if (status !== 'pending' && status !== 'running' && !succeeded(status)) causes.set(id, rest.blockedBy ?? [id]);
    const state = discarded && !rest.runId && causes.has(id) ? 'discarded' : own;
    return { id, status, state, title, needs, phase: null, round: null, waiting: null, ...NO_RUN, ...rest };
  });
}

interface Circumstances {
  ended?: boolean;
  /** The tasks that were retried alone. */
  held?: ReadonlySet<string>;
  /** Whether the board delivers by merge. */
  merges?: boolean;
  /** Whether a person has given up what it never started. */
  discarded?: boolean;
}

export const usageOfTasks = (tasks: BoardTask[]): Usage => tasks.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);

export const budgetSpent = ({ id, totalBudget }: { id: string; totalBudget?: number }): string =>
  `The board has spent its total budget of $${totalBudget}. To resume: gaffer retry ${id} --total-budget USD`;

export type Tally = Partial<Record<BoardTask['status'], number>>;

export function tally(tasks: Pick<BoardTask, 'status'>[]): Tally {
  const counts = [...STATUSES, 'blocked', 'running', 'pending'].map(
    (status) => [status, tasks.filter((task) => task.status === status).length] as const,
  );
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

export const boardExitCode = (board: Board): number =>
  everyTask(board).every(({ status }) => succeeded(status)) ? 0 : 30;
