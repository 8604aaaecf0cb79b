import { rm } from 'node:fs/promises';
import type { Budget } from '../domain/budget.js';
import { GafferError } from '../domain/errors.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import type { IssueState, Trouble, Watch } from '../domain/watch.js';
import { namesIn, readRecord, replaceFile } from '../files/records.js';
import { byAge } from '../forge/rules/issues.js';
import { withLock } from '../process/lock.js';
import { digest, type Home } from './home.js';
import { migratedIssue } from './migrate.js';
import type { RunFolder } from './run-folder.js';
import { runsOfTask } from './task-lock.js';

export interface WatchSpec {
  label: string;
  everyMs: number;
  jobs: number;
  preflight: boolean;
  /** Left out: the default, in any 24 hours. */
  totalBudgetUsd?: Budget;
  /** Frozen, so that it does not matter what the user has checked out when an issue comes. */
  source: Source;
  server: string;
  scheduleId: string;
  startedAt: string;
}

/** What a watch remembers of one issue. */
export interface IssueRecord {
  id: string;
  /** The id of its task. */
  task: string;
  /** Marks the progress comment. */
  key: string;
  /** The labelling that was last acted on. */
  labelling?: string;
  declined?: string;
  /** The issue's runs are those of its task with a greater id than this. Undefined if it was not taken. */
  after?: string;
  /** The text that was vouched for, until a run has it. */
  pending?: Task;
  /** When the issue had last changed, at the latest look into it, and how many looks have found it so. */
  seen?: { updatedAt: string; looks: number; at: number };
  /** What the tracker has been told. */
  shown?: { comment: string; text: string; state?: IssueState };
  question?: { run: string; key: string; comment?: string };
  trouble?: Trouble;
}

interface Records {
  spec: WatchSpec;
  /** The submitter's environment. It is there until the watch has stopped. */
  env: Record<string, string>;
  stopping: { at: string };
  trouble: Trouble;
}

const ID = /^watch-[\da-f]{10}$/;

/** A watch's files. Unlike a run's they are replaced, by whoever holds the lock. */
export class WatchFolder {
  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    if (!ID.test(id)) throw new GafferError('not_found', 'That is not the id of a watch.');
  }

  /** A label's case does not count. */
  static of = (home: Home, commonDir: string, label: string): WatchFolder =>
    new WatchFolder(home, `watch-${digest(commonDir, label.toLowerCase()).slice(0, 10)}`);

  /** Those that have not stopped. */
  static live = (home: Home): WatchFolder[] =>
    namesIn(home.path('watches'))
      .flatMap((id) => (ID.test(id) ? new WatchFolder(home, id) : []))
      .filter((watch) => watch.status !== 'stopped');

  get spec(): WatchSpec {
    const spec = this.read('spec');
    if (!spec) throw new GafferError('not_found', `There is no ${this.id} in ${this.home.dir}.`);
    return spec;
  }

  get status(): Watch['status'] {
    if (!this.read('env')) return 'stopped';
    return this.read('stopping') ? 'stopping' : 'watching';
  }

  read<Name extends keyof Records>(name: Name): Records[Name] | undefined {
    return readRecord(this.#path(`${name}.json`));
  }

  /** Undefined removes the record. */
  write<Name extends keyof Records>(name: Name, value: Records[Name] | undefined): Promise<void> {
    const file = this.#path(`${name}.json`);
    return value === undefined ? rm(file, { force: true }) : replaceFile(file, JSON.stringify(value));
  }

  locked<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return withLock(this.#path('lock'), work, { signal });
  }

  /** Oldest first. */
  issues(): IssueRecord[] {
    return namesIn(this.#path('issues'))
      .flatMap((name) => (name.endsWith('.json') && readRecord<IssueRecord>(this.#path('issues', name))) || [])
      .map(migratedIssue)
      .sort((a, b) => byAge(a.id, b.id));
  }

  save(issue: IssueRecord): Promise<void> {
    return replaceFile(this.#path('issues', `${issue.id}.json`), JSON.stringify(issue));
  }

  #path(...parts: string[]): string {
    return this.home.path('watches', this.id, ...parts);
  }
}

/** All stored runs of an issue's task, oldest first, whoever started them. */
export const runsOfIssue = (home: Home, { commonDir }: Source, { task }: IssueRecord): RunFolder[] =>
  runsOfTask(home, { task: { id: task }, commonDir });

/** The run that a watch follows for an issue. A person's own `gaffer retry` becomes that. */
export function currentRun(home: Home, source: Source, record: IssueRecord): RunFolder | undefined {
  const { after } = record;
  const latest = after === undefined ? undefined : runsOfIssue(home, source, record).at(-1);
  return latest && latest.id > (after ?? '') ? latest : undefined;
}
