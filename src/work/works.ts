import { type Board, type BoardTask, everyTask } from '../domain/board.js';
import { Memo } from '../domain/memo.js';
import { isUrl } from '../domain/repo-name.js';
import type { Run } from '../domain/run.js';
import { needsPerson, type Work, wasLanded, workOf } from '../domain/work.js';
import type { Env } from '../git/git.js';
import { wasUndone } from '../git/undone.js';
import { boardOf, boardOfPlan } from '../store/board-folder.js';
import type { Home } from '../store/home.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { foundationsOf, hasShipped, latestOf, replaces, targetOf } from '../store/succession.js';
import { runsOfTask } from '../store/task-lock.js';
import { changeOf } from './change.js';
import { Landings } from './landings.js';

/** Where the work in a home stands, as of one moment: what its records say, and what git says. Needs no service. */
export class Works {
  readonly landings: Landings;
  readonly #works = new Memo<Promise<Work>>();
  readonly #landed = new Memo<Promise<boolean>>();
  readonly #runsOfTask = new Memo<RunFolder[]>();
  readonly #shipped = new Memo<boolean>();
  readonly #dependents = new Memo<Memo<string[]>>();

  constructor(
    readonly home: Home,
    readonly env: Env,
  ) {
    this.landings = new Landings(home, env);
  }

  /** The work of a run's task. What still waits for a person is moot once the task has been started afresh. */
  async of(run: RunFolder): Promise<Work> {
    const work = await this.retriesOf(run);
    const fresh = needsPerson(work.state) && this.freshStartAfter(latestOf(run));
    return fresh ? this.of(fresh) : work;
  }

  /** The newest run that started the task afresh after a run that has no retry. It asks git nothing. */
  freshStartAfter(latest: RunFolder): RunFolder | undefined {
    const { commonDir, task } = latest.spec;
    const runs = this.#runsOfTask.of(`${commonDir}\0${task.id}`, () => runsOfTask(this.home, latest.spec));
    const isShipped = (it: RunFolder) => this.#shipped.of(it.id, () => hasShipped(it));
    return runs.findLast((other) => other.id > latest.id && replaces(other, latest, isShipped));
  }

  /** The work of one run and its retries. */
  retriesOf(run: RunFolder): Promise<Work> {
    const latest = latestOf(run);
    return this.#works.of(latest.id, async () => {
      const view = latest.view();
      const landed = await this.#hasLanded(latest, view);
      const needs = [];
      for (const builtOn of landed || !view.outcome ? [] : foundationsOf(latest)) {
        needs.push({ work: await this.retriesOf(builtOn), builtOn: builtOn.view() });
      }
      return workOf(view, { landed, left: latest.read('left'), needs });
    });
  }

  /** A run's view, with the state of its task's work. */
  async show(folder: RunFolder, run: Run = folder.view()): Promise<Run> {
    const asked = folder.spec.retry?.guidance ?? [];
    if (folder.spec.mode === 'merge') return { ...run, asked, lands: folder.spec.batch.map(({ runId }) => runId) };
    if (!run.state || !run.outcome) return { ...run, asked };
    const { state, note, next, left, run: latest } = await this.of(folder);
    const isUndone = run.settlement?.result === 'integrated' && latest.id === run.id && state !== 'landed';
    const settlement = isUndone ? null : run.settlement;
    return { ...run, asked, state, settlement, ...(needsPerson(state) && { note, next, log: left?.log }) };
  }

  /** A board's view, with the state of each task's work. */
  async showBoard(board: Board): Promise<Board> {
    const tasks = await Promise.all(everyTask(board).map((task) => this.#showTask(task)));
    const whole = board.whole && { ...board.whole, ...tasks.pop() };
    return { ...board, tasks, ...(whole && { whole }) };
  }

  async #showTask(task: BoardTask): Promise<BoardTask> {
    const run = task.status === 'running' ? undefined : storedRun(this.home, task.runId ?? '');
    // One run that cannot be read must not hide its board.
    const work = run?.has('spec') ? await this.of(run).catch(() => undefined) : undefined;
    if (!work) return task;
    const { state, note: message = task.message, next } = work;
    return { ...task, state, message, ...(needsPerson(state) && { next }), ...(state === 'stale' && { stale: true }) };
  }

  #hasLanded(folder: RunFolder, run = folder.view()): Promise<boolean> {
    return this.#landed.of(folder.id, async () => {
      if (!run.outcome) return false;
      if (run.mode === 'plan') return boardOfPlan(folder) !== undefined;
      const recorded = wasLanded(run);
      const on = run.settlement?.on;
      // What was last heard of another machine's branch stands, since the copy here may be behind.
      if (recorded && (on === null || (!on && (isUrl(run.repo) || run.deliver === 'pr')))) return true;
      return this.#askGit(folder, on ?? targetOf(folder), recorded).catch(() => recorded);
    });
  }

  async #askGit(folder: RunFolder, branch: string, recorded: boolean): Promise<boolean> {
    const [place, tip] = (await this.landings.tipsOf(folder.spec, branch))[0] ?? [];
    // The branch that it landed on has been merged in its turn, and deleted.
    if (recorded && (!place || place === 'HEAD')) return true;
    if (await this.landings.tipWith(folder, branch, recorded)) return true;
    // A squash by hand of work that was built on this has brought this along.
    if (recorded || !tip) return false;
    for (const other of this.#builtOn(folder)) {
      const change = changeOf(folder);
      if (change && (await this.#hasLanded(other)))
        return !(await wasUndone(this.landings.tip(folder.spec, tip), change));
    }
    return false;
  }

  #builtOn(folder: RunFolder): RunFolder[] {
    const byNeed = this.#dependents.of(folder.spec.board?.id ?? '', () => {
      const found = new Memo<string[]>();
      const board = boardOf(folder);
      for (const { id, needs } of board?.spec.tasks ?? []) {
        for (const need of needs) found.of(need, () => []).push(board?.ledger.newestRunOf(id) ?? '');
      }
      return found;
    });
    return (byNeed.get(folder.spec.task.id) ?? [])
      .flatMap((id) => storedRun(this.home, id) ?? [])
      .filter((run) => run.has('spec') && foundationsOf(run).some(({ id }) => id === folder.id));
  }
}
