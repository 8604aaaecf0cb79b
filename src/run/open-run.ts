import { randomBytes } from 'node:crypto';
import { messageOf } from '../domain/errors.js';
import type { EventBody, Phase, Wait, Warning } from '../domain/events.js';
import { type Ending, EXPIRED } from '../domain/outcome.js';
import type { Spec } from '../domain/spec.js';
import { taskOf } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { keepFirst, readRecord } from '../files/records.js';
import { confinementOf } from '../git/confinement.js';
import type { Env, Git } from '../git/git.js';
import { gitOf } from '../git/repository.js';
import { Worktree } from '../git/worktree.js';
import { Descendants } from '../process/descendants.js';
import { self } from '../process/identity.js';
import { withLock } from '../process/lock.js';
import { systemTable } from '../process/table.js';
import { terminate } from '../process/terminate.js';
import type { RunFolder } from '../store/run-folder.js';
import { captureEnvironment } from './environment/capture.js';
import { credentialRedactor, redactor } from './environment/redact.js';
import type { DoneStep, Step, Steps } from './steps.js';

/** Unwinds a phase, however deep it is, when the run must end. The activity returns the ending as a value. */
export class RunEnded extends Error {
  constructor(readonly ending: Ending) {
    super(ending.message);
  }
}

/** Unwinds a phase that cannot go on yet. The workflow sleeps, and then runs the phase again. */
export class MustWait extends Error {
  constructor(readonly wait: Wait & { until: string }) {
    super(wait.message);
  }
}

/** The fields of an event that hold free text, in which a secret could turn up. */
const PROSE = /message|note|text|command|description|rationale|summary/;

/** A run that this process is working on. Everything done through it can be done again after a crash. */
export class OpenRun {
  readonly spec: Spec;
  readonly env: Env;
  readonly git: Git;
  readonly deadline: number;
  readonly redact: (text: string) => string;
  readonly #redactCredentials: (text: string) => string;
  #lead?: OpenRun;

  constructor(
    readonly folder: RunFolder,
    /** Aborted when this process should let go. The run's processes are not affected. */
    readonly signal: AbortSignal = new AbortController().signal,
    private readonly gitMarker = `GAFFER_GIT_${randomBytes(8).toString('hex')}`,
  ) {
    this.spec = folder.spec;
    this.env = folder.read('env') ?? captureEnvironment(process.env);
    this.git = gitOf(this.spec, { ...this.env, [gitMarker]: '1' });
    this.deadline = Date.parse(this.spec.deadline);
    this.redact = redactor(this.env, this.spec);
    this.#redactCredentials = credentialRedactor(this);
  }

  /** The same run, for a part of the work that is also let go when `signal` is aborted. */
  until(signal: AbortSignal): OpenRun {
    return new OpenRun(this.folder, AbortSignal.any([this.signal, signal]), this.gitMarker);
  }

  /** The run that has what rivals share: the baseline, the hidden tests and the exam. Without rivals, this one. */
  get lead(): OpenRun {
    const { contest } = this.folder;
    if (!contest || contest === this.folder) return this;
    this.#lead ??= new OpenRun(contest, this.signal);
    return this.#lead;
  }

  /** Of a run that holds a contest. */
  rivals(): OpenRun[] {
    return this.folder.rivals.map((rival) => new OpenRun(rival, this.signal));
  }

  get config() {
    return this.spec.config;
  }

  get task(): Task {
    return taskOf(this.spec);
  }

  get events() {
    return this.folder.events;
  }

  worktree(name: 'coder' | 'check' | 'examiner'): Worktree {
    const places = { dir: this.folder.worktree(name), index: this.folder.path('indexes', name) };
    return new Worktree(this.git, this.spec.commonDir, places, confinementOf(this.spec));
  }

  launchDir(key: string): string {
    return this.folder.path('launches', key);
  }

  record(event: EventBody, key?: string | number): void {
    const redacted = JSON.stringify(event, (field, value) => {
      if (field === 'failing')
        return value.map((test: { name: string }) => ({ ...test, name: this.redact(test.name) }));
      if (typeof value !== 'string') return value;
      if (PROSE.test(field)) return this.redact(value);
      // Whatever is neither a single word nor a path may quote code or a log.
      return /^[^/].*\s/s.test(value) ? this.#redactCredentials(value) : value;
    });
    this.events.append(JSON.parse(redacted), key);
  }

  enter(phase: Phase, round: number): void {
    this.assertOpen();
    this.record({ type: 'phase.started', phase, round }, `${phase}:${round}`);
  }

  readonly warn = (warning: Warning): void =>
    this.record({ type: 'warning', ...warning }, this.redact(`${warning.kind}:${warning.message}`));

  /** Answers with what `work` does, or turns its failure into a warning. */
  async orWarn<T>(kind: string, what: string, work: () => Promise<T> | T): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.warn({ kind, message: `${what}: ${messageOf(error)}` });
      return undefined;
    }
  }

  /** The same, for work without a result. True if it worked. */
  async succeeds(kind: string, what: string, work: () => unknown): Promise<boolean> {
    return (await this.orWarn(kind, what, async () => [await work()])) !== undefined;
  }

  /** A step's stored result, if the step was completed. */
  stored<Key extends Step>(step: Key): Steps[Key] | undefined {
    return readRecord<{ result: Steps[Key] }>(this.folder.path('steps', `${step}.json`))?.result;
  }

  /** Does a step unless its result is stored. A step that a crash cut short is done again. */
  async once<Key extends Step>(step: Key, work: () => Promise<Steps[Key]> | Steps[Key]): Promise<Steps[Key]> {
    const stored = this.stored(step);
    if (stored !== undefined) return stored;
    return (await keepFirst(this.folder.path('steps', `${step}.json`), { result: await work() })).result;
  }

  get isOpen(): boolean {
    return !this.folder.has('ending') && Date.now() < this.deadline;
  }

  /** Throws once the run is fenced or past its deadline, or this process should let go. */
  assertOpen(): void {
    const fenced = this.folder.read('ending');
    if (fenced) throw new RunEnded(fenced);
    if (Date.now() >= this.deadline) throw new RunEnded(EXPIRED);
    this.signal.throwIfAborted();
  }

  /** Ends the git commands that were started through this object, with their filters and transports. */
  endGitCommands(): Promise<void> {
    const commands = new Descendants(self(), { variable: this.gitMarker }, systemTable());
    return terminate(commands, Date.now() + this.config.grace);
  }

  /** Work on the run's worktrees and refs, one process at a time. */
  locked<T>(work: () => Promise<T>, giveUp?: AbortSignal): Promise<T> {
    const signal = giveUp ? AbortSignal.any([this.signal, giveUp]) : this.signal;
    return withLock(this.folder.path('lock'), work, { signal });
  }

  /** The same, for work that must not begin after the fence. An ending waits for such work that has begun. */
  guarded<T>(work: () => Promise<T>): Promise<T> {
    return this.locked(() => {
      this.assertOpen();
      return work();
    });
  }

  /** A guarded step that leaves its result in the worktrees. */
  async guardedOnce(step: DoneStep, work: () => Promise<unknown>): Promise<void> {
    await this.once(step, () => this.guarded(work).then(() => true as const));
  }
}
