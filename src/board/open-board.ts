import pLimit from 'p-limit';
import { budgetSpent, resultOf, type TaskResult, withoutRun, workNeededBy } from '../domain/board.js';
import type { Start, Starts } from '../domain/board-interface.js';
import { GafferError } from '../domain/errors.js';
import { type Ending, STOP_REQUESTED, succeeded } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import type { BoardPlace, Source } from '../domain/spec.js';
import type { Task } from '../domain/task.js';
import { clip, slug } from '../domain/text.js';
import type { Env, Git } from '../git/git.js';
import { gitOf } from '../git/repository.js';
import type { Draft } from '../run/admission/admit.js';
import { admit, type NewRun, type Vacate } from '../run/admission/admit.js';
import { isCatchingUp } from '../run/admission/catch-up.js';
import { baseAfter } from '../run/admission/needs.js';
import { overridesOnBoard, withOwnCoder } from '../run/admission/own-coder.js';
import { draftRetry } from '../run/admission/retry.js';
import { endRun } from '../run/ending/end.js';
import { redactor } from '../run/environment/redact.js';
import { OpenRun } from '../run/open-run.js';
import { ticketFor } from '../run/ticket.js';
import type { BoardFolder } from '../store/board-folder.js';
import { digest, type Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { runsOfTask } from '../store/task-lock.js';
import { Works } from '../work/works.js';
import { currentBase } from './base.js';
import { rememberDelivery, stillDelivered } from './delivered.js';
import { draftWhole } from './one-pr.js';
import { writeBack } from './write-back.js';

/** Passing over delivered tasks yields to the workflow this often, so that it can grant seats and notice a stop. */
const SKIPPING_MS = 2000;

const MOST_UNDER_WAY = 100;
const MOST_NEEDS_TOLD = 20;
const SUMMARY_LENGTH = 1000;

/** A board that this process is working on. Everything done through it can be done again after a crash. */
export class OpenBoard {
  readonly home: Home;
  readonly git: Git;
  readonly #env: Env;
  readonly #workflowId: string;
  readonly #alone = pLimit(1);
  #byId = new Map<string, Task>();

  constructor(
    readonly folder: BoardFolder,
    private readonly vacate?: Vacate,
  ) {
    this.home = folder.home;
    this.#workflowId = folder.spec.workflowId;
    this.#env = folder.read('env') ?? {};
    this.git = gitOf(this.source, this.#env);
  }

  get source(): Source {
    return this.folder.spec.source;
  }

  /** False once the sitting in which it was opened has ended. */
  get isCurrent(): boolean {
    return !this.folder.has('ended') && this.folder.spec.workflowId === this.#workflowId;
  }

  get #tasks(): Map<string, Task> {
    const { tasks } = this.folder.spec;
    if (this.#byId.size !== tasks.length) this.#byId = new Map(tasks.map((task) => [task.id, task]));
    return this.#byId;
  }

  /** Admits up to `seats` tasks that are ready and not `flying`. One that needs no run gets its result here. */
  startTasks(seats: number, flying: string[]): Promise<Starts> {
    const { folder } = this;
    const taken = new Set(flying);
    const ready = () => folder.open.filter(({ id }) => !taken.has(id));
    // A task for another host travels whole, and Temporal limits an answer's size.
    const [most, mostUnderWay] = isUrl(folder.spec.source.repo) ? [1, 1] : [seats, MOST_UNDER_WAY];
    const next = () => {
      // Runs that the workflow does not know come first, and may need no seat: a person's retries, and all after a Reset.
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
    await this.writeBack(id);
  }

  /** Marks a task, or all of them, finished in the plan's files, if that was asked for and the work has landed. */
  async writeBack(task?: string): Promise<void> {
    await writeBack(this.home, this.#env, { board: this.folder, task, online: task === undefined });
  }

  get #closed(): boolean {
    return this.folder.has('stopped') || !this.isCurrent;
  }

  async #start(task: Task): Promise<Start | undefined> {
    const { folder, git, source } = this;
    const earlier = this.#runOf(task);
    if (earlier) return this.#startOf(task, earlier);

    const tip = await currentBase(git, source);
    const result = folder.unfinished.has(task.id) ? undefined : await this.#resultWithoutRun(task, tip);
    if (result) return void folder.record({ task: task.id, result });

    // Under merge the tip has these already, unless a run that was joined delivered in another way.
    const needed = workNeededBy(task, this.#tasks, folder.results);
    const after = [...needed.keys()];
    if (isUrl(folder.spec.source.repo)) return this.#startOnAnyHost(task, after);

    const { preflight, whole } = folder.spec;
    const due = folder.ledger.due.get(task.id);
    if (task.id === whole?.task) {
      const { commit } = await baseAfter(git, { ref: source.base.ref, commit: tip }, after);
      const draft = await draftWhole(this, { base: whole.base, task, tip: commit, text: due?.text }, this.#env);
      return 'status' in draft ? void folder.record({ task: task.id, result: draft }) : this.#admit(task, draft);
    }
    const afresh = async (): Promise<NewRun> => {
      const base = await baseAfter(git, { ref: source.base.ref, commit: tip }, after);
      const builtOn = [...needed.values()].filter((id) => id !== null);
      const own = await withOwnCoder(source, task, { home: this.home, env: this.#env });
      return { ...own, mode: 'task', base, task, preflight, builtOn };
    };
    const last = storedRun(this.home, due?.last.runId ?? '');
    const again = (run: RunFolder) => {
      const flags = overridesOnBoard(source, task);
      // The flag that the task's rivals came from asks for no second contest.
      const rivals = flags.rivals === run.spec.overrides.rivals ? undefined : flags.rivals;
      return draftRetry(run, { ...flags, rivals, text: due?.text }, this.#env);
    };
    const draft = await (last?.has('spec') ? again(last) : afresh());
    // Stale work for which there turns out to be nothing newer is no job for a coder.
    if (due?.last.status === 'shipped' && draft.retry && !isCatchingUp(draft.retry)) {
      return void folder.record({ task: task.id, result: due.last });
    }
    return this.#admit(task, draft);
  }

  async #admit(task: Task, draft: NewRun): Promise<Start> {
    const { id, workflowId, server, folder, totalBudget } = this.folder.spec;
    const board = { id, workflowId, folder, capped: totalBudget !== undefined, needs: this.#groundworkOf(task) };
    const { run } = await admit(this.home, { ...draft, server, board } as Draft, this.#env, this.vacate);
    return this.#startOf(task, run);
  }

  /** What the coder is told of the tasks that this one needs. */
  #groundworkOf({ needs }: Task): BoardPlace['needs'] {
    return needs.slice(-MOST_NEEDS_TOLD).map((id) => {
      const { runId, commit = null } = this.folder.results.get(id) ?? {};
      const run = storedRun(this.home, runId ?? '');
      const summary = run?.has('spec') ? run.view().summary : null;
      return { id, title: this.#tasks.get(id)?.title ?? '', summary: summary && clip(summary, SUMMARY_LENGTH), commit };
    });
  }

  /** For a task that has been delivered already, or that the board has no money for. */
  async #resultWithoutRun(task: Task, tip: string): Promise<TaskResult | undefined> {
    const { folder } = this;
    const last = folder.ledger.due.get(task.id)?.last;
    const failed = last && !succeeded(last.status) ? storedRun(this.home, last.runId ?? '') : undefined;
    const work = failed?.has('spec') ? await new Works(this.home, this.#env).retriesOf(failed) : undefined;
    if (work?.state === 'landed') {
      return { ...withoutRun('already_done', 'Its work has landed.'), runId: work.run.id, commit: work.run.commit };
    }
    const mayBeDelivered = last?.status !== 'shipped' && task.id !== folder.spec.whole?.task;
    const delivered = mayBeDelivered && (await stillDelivered(this, task, tip, last?.runId ?? ''));
    if (delivered) return delivered;
    if (!folder.isSpent) return undefined;
    return last?.runId ? last : withoutRun('stopped', budgetSpent(folder.spec));
  }

  /** The run that an attempt which was cut short admitted. Reconciliation may have taken it to its end since. */
  #runOf(task: Task): RunFolder | undefined {
    const { id: board, ledger } = this.folder;
    const runId = ledger.unfinished.get(task.id)?.runId;
    if (runId) return new RunFolder(this.home, runId);
    const runs = runsOfTask(this.home, { task, commonDir: this.source.commonDir });
    return runs.findLast(({ id, spec }) => spec.board?.id === board && id > ledger.newestRunOf(task.id));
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
    const { repo, base, target, config } = this.source;
    const overrides = overridesOnBoard(this.source, task);
    const { unfinished, due } = this.folder.ledger;
    const again = due.get(task.id)?.at;
    const name = `gaffer-${slug(task.id)}-${digest(id, task.id, ...(again ? [again] : [])).slice(0, 12)}`;
    const workflowId = unfinished.get(task.id)?.workflowId ?? name;
    this.folder.record({ task: task.id, started: { workflowId, runId: null, joined: false } });
    const board = { id, workflowId: boardWorkflowId, needs: this.#groundworkOf(task) };
    const { last, text } = due.get(task.id) ?? {};
    const goingOn = { hostTimeout: config.host_timeout, again: last?.runId ? { run: last.runId, text } : undefined };
    const input = { repo, task, base: target ?? base.ref, overrides, preflight, after, board, ...goingOn };
    return { task: task.id, title: task.title, workflowId, joined: false, input };
  }

  /** A task that cannot be admitted fails alone. Any other fault is worth a retry. */
  #giveUp({ id }: Task, error: unknown): undefined {
    if (!(error instanceof GafferError)) throw error;
    const status = error.code === 'refused' ? 'unresolved' : 'errored';
    const message = redactor(this.#env)(error.message);
    const last = this.folder.ledger.due.get(id)?.last;
    this.folder.record({ task: id, result: last ? { ...last, status, message } : withoutRun(status, message) });
  }
}
