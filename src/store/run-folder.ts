import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GafferError } from '../domain/errors.js';
import { foldRun, usageOf } from '../domain/fold.js';
import type { MergeResult } from '../domain/merge.js';
import type { Ending, Outcome } from '../domain/outcome.js';
import { type Choice, type Entry, isRival, type Rival } from '../domain/rivals/rivals.js';
import type { Run, Settlement } from '../domain/run.js';
import { FORMAT, type Spec } from '../domain/spec.js';
import { addUsage, type Usage } from '../domain/usage.js';
import type { Left } from '../domain/work.js';
import { asRecorded } from '../domain/work.js';
import { replaceFile } from '../files/records.js';
import { EventLog } from './event-log.js';
import type { Home } from './home.js';
import { migratedSpec } from './migrate.js';
import { RecordFolder } from './record-folder.js';

/** The records at the top of a run's folder. Only what became of its work is ever replaced. */
interface Records {
  spec: Spec;
  /** The submitter's environment, until custody is released. */
  env: Record<string, string>;
  /** The fence: once it exists, nothing more is launched or delivered. */
  ending: Ending;
  outcome: Outcome;
  retained: { at: string };
  released: { at: string };
  settlement: Settlement;
  /** Of a run whose workflow was cut short: Temporal has been told its outcome since. */
  published: { at: string };
  superseded: { by: string };
  /** Of a run that lands other runs' work: what became of that. */
  merge: MergeResult;
  /** Why the latest merge could not land this run's work. A later merge replaces it. */
  left: Left;
  /** Of a run that holds a contest, in the configuration's order. */
  rivals: Entry[];
  choice: Choice;
}

/** What was asked of one run, what happened, and how it ended. Readable with the service down. */
export class RunFolder extends RecordFolder<Records> {
  readonly events: EventLog;
  /** Kept, so that their events are read only once. */
  readonly #others = new Map<string, RunFolder>();

  constructor(
    readonly home: Home,
    readonly id: string,
  ) {
    if (!/^[a-z0-9]+$/.test(id)) throw new GafferError('not_found', `${JSON.stringify(id)} is not a run id.`);
    super(home.path('runs', id), { name: `run ${id}`, format: FORMAT });
    this.events = new EventLog(this.path('events.jsonl'));
  }

  override read<K extends keyof Records>(name: K): Records[K] | undefined {
    const record = super.read(name);
    return name === 'spec' && record ? (migratedSpec(record as Spec, this.home) as Records[K]) : record;
  }

  replace<K extends 'settlement' | 'left'>(name: K, value: Records[K]): Promise<void> {
    return replaceFile(this.file(name), JSON.stringify(value));
  }

  /** Holds the run's worktrees and other scratch folders, and goes when custody is released. */
  get workDir(): string {
    return join(this.has('spec') ? this.spec.workRoot : this.home.path('work'), this.id);
  }

  /** Git names a worktree after its folder, so the run's id is part of the folder's name. */
  worktree(name: string): string {
    return join(this.workDir, `${name}-${this.id}`);
  }

  get custody(): Run['custody'] {
    if (this.has('released')) return 'released';
    return this.has('retained') ? 'retained' : 'held';
  }

  /** The run that holds the contest which this run is in, or holds itself. */
  get contest(): RunFolder | undefined {
    if (this.has('rivals')) return this;
    return this.has('spec') && isRival(this.spec) ? this.#contestBehind : undefined;
  }

  /** Of a run that holds a contest. */
  get rivals(): RunFolder[] {
    return (this.read('rivals') ?? []).flatMap(({ runId }) => this.#other(runId) ?? []);
  }

  /** What counts against the run's budget: with rivals, all that any of them has used. */
  get spent(): Usage {
    const lead = this.contest ?? this;
    return [lead, ...lead.rivals].map(({ events }) => usageOf(events.all())).reduce(addUsage);
  }

  get #contestBehind(): RunFolder | undefined {
    const { spec } = this;
    return spec.mode === 'task' && spec.rival ? this.#other(spec.rival.contest) : undefined;
  }

  #other(id: string): RunFolder | undefined {
    const other = this.#others.get(id) ?? new RunFolder(this.home, id);
    this.#others.set(id, other);
    return other.has('spec') ? other : undefined;
  }

  #asRival(entry: Entry, chosen: boolean): Rival {
    const outcome = this.read('outcome') ?? null;
    const { phase, round, commit, diff, usage, proof } = foldRun(this.spec, this.events.all());
    const facts = {
      kind: this.spec.config.agent.kind,
      phase: outcome ? 'ended' : phase,
      round,
      commit,
      diff,
      usage,
    } as const;
    return { name: entry.name, runId: this.id, outcome, chosen, ...facts, proof: proof?.summary ?? null };
  }

  /** A run that goes on from a rival takes that one's place among them. */
  #amongRivals(own: Run): Partial<Run> {
    const contest = this.contest ?? this.#contestBehind;
    if (!contest) return {};
    const choice = contest.read('choice');
    const heir = this.contest || this.spec.mode !== 'task' ? undefined : this.spec.rival;
    const rivals = (contest.read('rivals') ?? []).flatMap((entry) => {
      const run = entry.name === heir?.name ? this : contest.#other(entry.runId);
      return run ? run.#asRival(entry, heir ? run === this : entry.runId === choice?.runId) : [];
    });
    const shown = { rivals, choice: heir?.byPerson ? `"${heir.name}" was chosen by a person.` : choice?.reason };
    if (heir) return shown;
    const ofContest = contest === this ? [] : contest.events.of('warning');
    const warnings = [...own.warnings, ...ofContest.map(({ kind, message }) => ({ kind, message }))];
    if (contest === this || choice?.runId === this.id) return { ...shown, warnings, usage: this.spent };
    return { ...shown, warnings, supersededBy: choice?.runId ?? (this.has('outcome') ? contest.id : null) };
  }

  /** Whether its task has gone on without it, on another host. */
  get hasMoved(): boolean {
    return (this.read('outcome') ?? this.read('ending'))?.reason === 'moved';
  }

  view(): Run {
    // Read in the reverse of the order of writing, so that a view never shows an effect without its cause.
    const { custody } = this;
    const outcome = this.read('outcome') ?? null;
    const run = foldRun(this.spec, this.events.all());
    const workspace = this.worktree('coder');
    if (outcome || this.has('ending')) Object.assign(run, { phase: outcome ? 'ended' : 'ending', waiting: null });
    return asRecorded({
      ...run,
      dir: this.dir,
      workspace: existsSync(workspace) ? workspace : null,
      custody,
      outcome,
      settlement: this.read('settlement') ?? null,
      supersededBy: this.read('superseded')?.by ?? null,
      ...this.#amongRivals(run),
      ...(this.spec.mode === 'merge' && { merge: this.read('merge') }),
    });
  }
}
