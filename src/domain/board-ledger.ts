import type { Results, TaskResult } from './board.js';
import { addUsage, NO_USAGE, type Usage } from './usage.js';

/** A task's run. Its id is null when another host may have admitted it. */
export interface Started {
  workflowId: string;
  runId: string | null;
  joined: boolean;
}

/** A person's wish that a task which has ended goes on. */
export interface Again {
  at: string;
  /** Guidance for its coder. */
  text?: string;
}

/** One line of a board's log. */
export interface LedgerEntry {
  task: string;
  started?: Started;
  result?: TaskResult;
  again?: Again;
  /** Whether the tasks that need this one must wait for a person, even once it has succeeded. */
  held?: boolean;
}

/** What a board's log adds up to. Entries may repeat or come late: a task's newest run counts, with its first result. */
export class Ledger {
  readonly #results = new Map<string, TaskResult>();
  readonly #started = new Map<string, Started>();
  readonly #due = new Map<string, Again & { last: TaskResult }>();
  readonly #held = new Set<string>();
  readonly #newestRun = new Map<string, string>();
  /** By task, and then by run. */
  readonly #usage = new Map<string, Map<string, Usage>>();

  get results(): Results {
    return this.#results;
  }

  /** The tasks that were started and have no result yet. */
  get unfinished(): ReadonlyMap<string, Started> {
    return this.#started;
  }

  /** The tasks that are to go on and have not started yet, each with the result that it had. */
  get due(): ReadonlyMap<string, Again & { last: TaskResult }> {
    return this.#due;
  }

  get held(): ReadonlySet<string> {
    return this.#held;
  }

  newestRunOf(task: string): string {
    return this.#newestRun.get(task) ?? '';
  }

  /** All of a task's runs, oldest first. */
  runsOf(task: string): string[] {
    return [...new Set([...(this.#usage.get(task)?.keys() ?? []), this.newestRunOf(task)])].filter(Boolean).sort();
  }

  /** What a task's ended runs have used, leaving out one of them. */
  usageBesides(task: string, runId: string | null): Usage {
    const others = [...(this.#usage.get(task) ?? [])].filter(([id]) => id !== runId);
    return others.reduce((sum, [, usage]) => addUsage(sum, usage), NO_USAGE);
  }

  add({ task, started, result, again, held }: LedgerEntry): void {
    if (held !== undefined) this.#held[held ? 'add' : 'delete'](task);
    if (again) this.#reopen(task, again);
    if (started) this.#start(task, started);
    if (result) this.#finish(task, result);
  }

  #reopen(task: string, again: Again): void {
    const last = this.#results.get(task) ?? this.#due.get(task)?.last;
    // Guidance that no coder has heard yet is kept.
    const text = [...new Set([this.#due.get(task)?.text, again.text])].filter(Boolean).join('\n\n') || undefined;
    if (last) this.#due.set(task, { ...again, text, last });
    this.#results.delete(task);
  }

  #start(task: string, started: Started): void {
    const { runId } = started;
    const newest = this.newestRunOf(task);
    // Ids sort by time.
    if (runId && runId > newest) this.#newestRun.set(task, runId);
    else if (this.#results.has(task) || (runId && this.#started.get(task)?.runId !== runId)) return;
    this.#results.delete(task);
    this.#due.delete(task);
    this.#started.set(task, started);
  }

  #finish(task: string, result: TaskResult): void {
    const { runId, usage } = result;
    const runs = this.#usage.get(task) ?? new Map<string, Usage>();
    if (runId && !runs.has(runId)) this.#usage.set(task, runs.set(runId, usage));
    if (this.#results.has(task) || (runId && runId < this.newestRunOf(task))) return;
    if (runId) this.#newestRun.set(task, runId);
    this.#results.set(task, result);
    this.#started.delete(task);
    this.#due.delete(task);
  }
}
