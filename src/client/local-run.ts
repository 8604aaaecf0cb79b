import { GafferError } from '../domain/errors.js';
import type { RunEvent } from '../domain/events.js';
import type { Review } from '../domain/findings.js';
import type { Log, LogPart, LogRange } from '../domain/log.js';
import { ending, STOP_REQUESTED } from '../domain/outcome.js';
import type { EndedRun, Run } from '../domain/run.js';
import type { Task } from '../domain/task.js';
import type { TranscriptEntry } from '../domain/turn.js';
import type { Admission } from '../run/admission/admit.js';
import { faceOf, shownAs } from '../store/contest.js';
import type { RunFolder } from '../store/run-folder.js';
import { askWorker, requestStart } from '../store/start-requests.js';
import { inTime } from '../temporal/timeouts.js';
import type {
  Abortable,
  AcceptOptions,
  ExaminersTest,
  FollowOptions,
  RetryOptions,
  RunHandle,
  TakeoverOptions,
  TranscriptOptions,
} from './api.js';
import type { ClientContext } from './context.js';
import { markLanded } from './marking.js';
import { Reviver } from './reviver.js';
import { viewWithService } from './stalled.js';
import { workflowUrl } from './ui.js';

const FORCED = ending('stopped', 'forced', 'Stopped by force.');

/** Neither output nor a step wakes the watch on the run's folder, so whoever waits for one looks this often. */
const POLL_MS = 150;
const LATEST_BYTES = 8000;

/** A run whose folder is in this home. Reading it needs no service, and loads none of the engine. */
export class LocalRun implements RunHandle {
  readonly id: string;
  readonly #reviver: Reviver;
  #started = false;

  constructor(
    private readonly context: ClientContext,
    private readonly own: RunFolder,
    readonly joined = false,
  ) {
    this.id = own.id;
    this.#reviver = new Reviver(context, own, () => this.#ensureWorkflow());
  }

  /** A run that was started with rivals gives way to the chosen one. */
  get folder(): RunFolder {
    return shownAs(this.own);
  }

  /** Starts an admitted run's workflow. */
  static async begin(context: ClientContext, { run, joined }: Admission): Promise<LocalRun> {
    const handle = new LocalRun(context, run, joined);
    await handle.#reviver.revive();
    return handle;
  }

  async status(): Promise<Run> {
    return this.context.withWorks((works) => works.show(this.folder, viewWithService(this.folder)));
  }

  async *events(options: FollowOptions = {}): AsyncGenerator<RunEvent> {
    let [seen, seenOfChosen] = [0, 0];
    let outcome: Run['outcome'] | undefined;
    for await (const _ of this.#looks(options)) {
      // Read first: the outcome is written after the events that it closes.
      const choice = this.own.read('choice');
      outcome = this.folder.read('outcome');
      const fresh = this.own.events.all().slice(seen);
      seen += fresh.length;
      yield* fresh;
      if (!choice) continue;
      const ofChosen = this.folder.events.all().slice(seenOfChosen);
      seenOfChosen += ofChosen.length;
      yield* ofChosen.filter(({ at }) => at >= choice.at);
    }
    if (outcome) yield { at: outcome.at, type: 'run.ended', outcome };
  }

  async *transcript({ latest, ...options }: TranscriptOptions = {}): AsyncGenerator<TranscriptEntry> {
    const { Transcripts } = await import('../run/transcript.js');
    const transcript = new Transcripts(this.own, latest ? LATEST_BYTES : undefined);
    for await (const _ of this.#looks(options, POLL_MS)) yield* transcript.read();
  }

  async task(): Promise<Task> {
    const { spec } = this.folder;
    if (spec.mode === 'merge') throw new GafferError('not_found', `Run ${spec.id} is a merge, and has no task.`);
    return spec.task;
  }

  async logs(): Promise<Log[]> {
    return (await import('../run/logs.js')).logsOf(this.folder);
  }

  async readLog(name: string, range?: LogRange): Promise<LogPart> {
    return (await import('../run/logs.js')).readLog(this.folder, name, range);
  }

  async reviews(): Promise<Review[]> {
    const verdict = this.folder.events.of('verdict.reached').at(-1);
    return (verdict && (await this.#open()).stored(`${verdict.round}.judgement`)?.reviews) ?? [];
  }

  async exam(): Promise<ExaminersTest[]> {
    const [run, { examOf }] = await Promise.all([this.#open(), import('../run/admission/take-exam.js')]);
    return examOf(run);
  }

  async diff({ stat = false } = {}): Promise<Buffer> {
    const [run, { diffOf }] = await Promise.all([this.#open(), import('../run/diff.js')]);
    return diffOf(run, stat);
  }

  async result({ signal }: Abortable = {}): Promise<EndedRun> {
    for await (const _ of this.#looks({ signal }));
    if (this.folder.hasMoved) return this.#resultElsewhere(signal);
    // A merge, or a retry that its board does not follow, may have landed work.
    const { retry, mode } = this.folder.spec;
    if (retry || mode !== 'task') await markLanded(this.context);
    return (await this.status()) as EndedRun;
  }

  async steer(text: string): Promise<void> {
    const { steer } = await import('../run/agent/steer.js');
    steer(await this.#open(), text, 'user');
  }

  async stop({ force, signal }: { force?: boolean } & Abortable = {}): Promise<EndedRun> {
    const whole = this.own.contest ?? this.own;
    if (whole.custody === 'released') return this.#afterStop(signal);
    const [run, { endRun }] = await Promise.all([this.#open(signal, whole), import('../run/ending/end.js')]);
    // The ending needs neither the worker nor Temporal. The workflow sees its fence, and adopts its outcome.
    await endRun(run, force ? FORCED : STOP_REQUESTED, { mustProve: force });
    // A workflow that sleeps or queues has no activity to see the fence for it.
    await askWorker(whole);
    const ended = (await this.status()) as EndedRun;
    if (this.folder.hasMoved) return this.#afterStop(signal);
    const unproven = ended.custody === 'retained' && ended.warnings.findLast(({ kind }) => kind === 'custody_retained');
    if (unproven)
      throw new GafferError('unproven', `Run ${this.id} has ended, but still holds its worktree. ${unproven.message}`);
    return ended;
  }

  async retry(options: RetryOptions = {}): Promise<RunHandle> {
    const { retry } = await import('./starting.js');
    return LocalRun.begin(this.context, await retry(this.context, this.folder, options));
  }

  async accept(options: AcceptOptions = {}): Promise<RunHandle> {
    const { accept } = await import('./starting.js');
    return LocalRun.begin(this.context, await accept(this.context, this.folder, options));
  }

  async choose(options: AcceptOptions = {}): Promise<RunHandle> {
    const { choose } = await import('./starting.js');
    return LocalRun.begin(this.context, await choose(this.context, this.folder, options));
  }

  async takeover(options: TakeoverOptions = {}): Promise<RunHandle> {
    const { admitTakeover, lendTerminal } = await import('./takeover.js');
    const next = await LocalRun.begin(this.context, await admitTakeover(this.context, this, options));
    await lendTerminal(this.context, next, options);
    return next;
  }

  /** Waits until `isReached`, or the run has ended. */
  async until(isReached: () => boolean, signal?: AbortSignal): Promise<void> {
    for await (const _ of this.#looks({ signal }, POLL_MS)) if (isReached()) return;
  }

  url(): Promise<string | null> {
    return workflowUrl(this.context, this.folder.spec.workflowId);
  }

  /** A stop is meant for the work, wherever that has gone. */
  async #afterStop(signal?: AbortSignal): Promise<EndedRun> {
    if (this.folder.hasMoved) {
      const [client, { signalStop }] = await Promise.all([
        this.context.client(),
        import('../temporal/run-workflows.js'),
      ]);
      await inTime(client, () => signalStop(client, this.folder));
    }
    return this.result({ signal });
  }

  /** The work has moved to another host, and its workflow has the result. */
  async #resultElsewhere(signal?: AbortSignal): Promise<EndedRun> {
    const { context, folder } = this;
    const [client, { resultOf }] = await Promise.all([context.client(), import('../temporal/executions.js')]);
    context.notice(`The work of run ${this.id} has moved to another host.`);
    return client.withAbortSignal(context.signal(signal), () => resultOf<EndedRun>(client, folder.spec.workflowId));
  }

  #looks({ follow = true, signal }: FollowOptions, everyMs?: number): AsyncIterable<void> | undefined[] {
    // Opening the spec refuses a folder in a format that this version cannot read.
    return this.folder.spec && follow ? this.#reviver.watch(() => this.#isOver, { signal, everyMs }) : [undefined];
  }

  /** The task of a chosen run is free, and its outcome announced, only once its contest has ended. */
  get #isOver(): boolean {
    const { own } = this;
    const last = own.contest && faceOf(own).id === own.id ? own.contest : own;
    return last.custody !== 'held';
  }

  async #ensureWorkflow(): Promise<void> {
    const { context, own: folder } = this;
    if (!this.#started && !(await requestStart(folder, context.signal()))) {
      const [client, { startWorkflow }] = await Promise.all([
        context.client(),
        import('../temporal/start-workflow.js'),
      ]);
      await inTime(client, () => startWorkflow(client, folder));
    }
    this.#started = true;
  }

  async #open(signal?: AbortSignal, folder = this.folder) {
    const { OpenRun } = await import('../run/open-run.js');
    return new OpenRun(folder, signal);
  }
}
