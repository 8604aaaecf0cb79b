import pLimit from 'p-limit';
import { readyTasks, resultOf, withoutRun, workNeededBy } from '../domain/board.js';
import type { Start, Starts } from '../domain/board-interface.js';
import { GafferError } from '../domain/errors.js';
import { type Ending, STOP_REQUESTED } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import type { Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { slug } from '../domain/text.js';
import type { Env, Git } from '../git/git.js';
import { gitOf } from '../git/repository.js';
import { admit, type Vacate } from '../run/admission/admit.js';
import { baseAfter } from '../run/admission/needs.js';
import { endRun } from '../run/ending/end.js';
import { redactor } from '../run/environment/redact.js';
import { OpenRun } from '../run/open-run.js';
import { ticketFor } from '../run/ticket.js';
import type { BoardFolder } from '../store/board-folder.js';
import { digest, type Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';
import { runsOfTask } from '../store/task-lock.js';
import { currentBase } from './base.js';
import { rememberDelivery, stillDelivered } from './delivered.js';

/** Passing over delivered tasks yields to the workflow this often, so that it can grant seats and notice a stop. */
const SKIPPING_MS = 2000;

const MOST_UNDER_WAY = 100;

/** A board that this process is working on. Everything done through it can be done again after a crash. */
export class OpenBoard {
  readonly home: Home;
  readonly source: Source;
  readonly git: Git;
  readonly #env: Env;
  readonly #tasks: Map<string, Task>;
  readonly #alone = pLimit(1);

  constructor(
    readonly folder: BoardFolder,
    private readonly vacate?: Vacate,
  ) {
    this.home = folder.home;
    this.source = folder.spec.source;
    this.#env = folder.read('env') ?? {};
    this.git = gitOf(this.source, this.#env);
    this.#tasks = new Map(folder.spec.tasks.map((task) => [task.id, task]));
  }

  /** Admits up to `seats` tasks that are ready and not `flying`. One that needs no run gets its result here. */
  startTasks(seats: number, flying: string[]): Promise<Starts> {
    const { folder } = this;
    const taken = new Set(flying);
    const ready = () => readyTasks(folder.spec.tasks, folder.results).filter(({ id }) => !taken.has(id));
    // A task for another host travels whole, and Temporal limits an answer's size.
    const [most, mostUnderWay] = isUrl(folder.spec.source.repo) ? [1, 1] : [seats, MOST_UNDER_WAY];
    const next = () => {
      // A workflow that was reset has forgotten runs that are under way. They come first, and may need no seat.
      const { unfinished } = folder;
      const forgotten = ready().filter(({ id }) => unfinished.has(id));
      return forgotten.length > 0 ? forgotten.slice(0, mostUnderWay) : ready().slice(0, most);
    };
    return this.#alone(async () => {
      const starts: Start[] = [];
      for (const yieldAt = Date.now() + SKIPPING_MS; starts.length === 0 && Date.now() < yieldAt; ) {
        const wave = this.#closed ? [] : next();
        if (wave.length === 0) break;
        const attempts = wave.map((task) => this.#start(task).catch((error) => this.#giveUp(task, error)));
        await Promise.allSettled(attempts);
        starts.push(...(await Promise.all(attempts)).filter((start) => start !== undefined));
      }
      for (const { task } of starts) taken.add(task);
      return { starts, more: ready().length > 0, stopped: this.#closed };
    });
  }

  /** Records how a task's run ended, or why it left no run to tell. */
  async finish(id: string, run: Run | Ending): Promise<void> {
    if (!('outcome' in run)) return this.folder.record({ task: id, result: withoutRun(run.status, run.message) });
    const task = this.#tasks.get(id);
    if (task && run.outcome?.status === 'shipped') await rememberDelivery(this.home, this.source, task, run);
    this.folder.record({ task: id, result: resultOf(run) });
  }

  get #closed(): boolean {
    return this.folder.has('stopped') || this.folder.has('ended');
  }

  async #start(task: Task): Promise<Start | undefined> {
    const { folder, git, source } = this;
    const earlier = this.#runOf(task);
    if (earlier) return this.#startOf(task, earlier);

    const tip = await currentBase(git, source);
    const result = folder.unfinished.has(task.id) ? undefined : await stillDelivered(this, task, tip);
    if (result) return void folder.record({ task: task.id, result });

    // Under merge the tip has these already, unless a run that was joined delivered in another way.
    const after = workNeededBy(task, this.#tasks, folder.results);
    if (isUrl(folder.spec.source.repo)) return this.#startOnAnyHost(task, after);

    const { id, workflowId, server, preflight } = folder.spec;
    const base = await baseAfter(git, { ref: source.base.ref, commit: tip }, after);
    const board = { id, workflowId, folder: folder.spec.folder };
    const { run } = await admit(this.home, { ...source, base, task, server, preflight, board }, this.#env, this.vacate);
    return this.#startOf(task, run);
  }

  /** The run that an attempt which was cut short admitted. Reconciliation may have taken it to its end since. */
  #runOf(task: Task): RunFolder | undefined {
    const runId = this.folder.unfinished.get(task.id)?.runId;
    if (runId) return new RunFolder(this.home, runId);
    const runs = runsOfTask(this.home, { task, commonDir: this.source.commonDir });
    return runs.findLast(({ spec }) => spec.board?.id === this.folder.id);
  }

  async #startOf({ id: task, title }: Task, run: RunFolder): Promise<Start> {
    const { workflowId, board } = run.spec;
    const joined = board?.id !== this.folder.id;
    this.folder.record({ task, started: { workflowId, runId: run.id, joined } });
    // A stop raises the fence and then lists the runs, so one of us sees the other.
    if (!joined && this.#closed) await endRun(new OpenRun(run), STOP_REQUESTED);
    const admitted = await ticketFor(run);
    const { phase, round } = admitted.run;
    const seat = joined || ['queued', 'preflight', 'coding'].includes(phase) ? 'held' : 'free';
    return { task, title, workflowId, joined, round, seat, input: { admitted } };
  }

  #startOnAnyHost({ file: _, ...task }: Task, after: string[]): Start {
    const { id, workflowId: boardWorkflowId, preflight } = this.folder.spec;
    const { repo, base, target, overrides } = this.source;
    const workflowId = `gaffer-${slug(task.id)}-${digest(id, task.id).slice(0, 12)}`;
    this.folder.record({ task: task.id, started: { workflowId, runId: null, joined: false } });
    const board = { id, workflowId: boardWorkflowId };
    const input = { repo, task, base: target ?? base.ref, overrides, preflight, after, board };
    return { task: task.id, title: task.title, workflowId, joined: false, input };
  }

  /** A task that cannot be admitted fails alone. Any other fault is worth a retry. */
  #giveUp({ id }: Task, error: unknown): undefined {
    if (!(error instanceof GafferError)) throw error;
    const status = error.code === 'refused' ? 'unresolved' : 'errored';
    this.folder.record({ task: id, result: withoutRun(status, redactor(this.#env)(error.message)) });
  }
}
