import { randomUUID } from 'node:crypto';
import { parseTask } from '../../config/task-schema.js';
import { succeeded } from '../../domain/outcome.js';
import type { Run } from '../../domain/run.js';
import { taskOf } from '../../domain/spec.js';
import { type IssueState, issueStateOf, STATE_LABELS, stateLabel, type WatchPass } from '../../domain/watch.js';
import type { Hosting } from '../../forge/index.js';
import { IssueThread } from '../../forge/rules/issue-thread.js';
import { taskFrom } from '../../forge/rules/issues.js';
import { type Labelling, labellingOf } from '../../forge/rules/labelling.js';
import type { Issue } from '../../forge/tracker.js';
import type { RunFolder } from '../../store/run-folder.js';
import {
  currentRun,
  type IssueRecord,
  runsOfIssue,
  type WatchFolder,
  type WatchSpec,
} from '../../store/watch-folder.js';
import { declinedComment, progressComment, questionComment } from './comments.js';
import type { WatchRuns } from './runs.js';

/** What the issues of one pass share. */
export interface Pass extends Hosting {
  folder: WatchFolder;
  spec: WatchSpec;
  runs: WatchRuns;
  done: WatchPass;
  /** Whether one more issue may be taken, or question answered. */
  hasRoom(): boolean;
}

/** An unanswered question is looked at after this many passes even if nothing was said: someone may have gained access. */
const PASSES_BETWEEN_LOOKS = 10;

/** One issue in one pass. Each step is noted before it is taken, so that a crash repeats none. */
export class WatchedIssue {
  readonly #thread: IssueThread;

  constructor(
    private readonly pass: Pass,
    readonly record: IssueRecord,
    /** Undefined unless it is open and has the label. */
    private readonly listed: Issue | undefined,
  ) {
    this.#thread = new IssueThread(pass.tracker, record.id);
  }

  get run(): RunFolder | undefined {
    return currentRun(this.pass.folder.home, this.pass.spec.source, this.record);
  }

  /** Stops the run of an issue that was closed, or has lost the label. */
  async stopIfUnwanted(): Promise<void> {
    const { run, pass } = this;
    if (this.listed || !run || run.has('outcome')) return;
    // A list can miss an issue, when others come and go between its pages.
    const state = await this.#thread.state(pass.spec.label);
    if (state === 'labelled') return;
    // Merging the run's pull request closes the issue. That run is about to ship.
    const { pullRequest } = run.view();
    if (pullRequest && (await pass.forge.pullRequest(String(pullRequest.number))).state === 'merged') return;
    await pass.runs.stop(run, state === 'unlabelled' ? 'The issue lost its label.' : 'The issue was closed.');
    pass.done.stopped.push(Number(this.record.id));
  }

  /** Takes the issue, or has its question answered, if either is due. Then tells the tracker how it stands. */
  async advance(): Promise<void> {
    const { listed, pass, record } = this;
    if (this.run && record.pending) await this.note({ pending: undefined });
    if (!listed && (record.seen || record.pending)) {
      await this.note({ seen: undefined, ...(record.pending && { pending: undefined, labelling: undefined }) });
    }
    const state = this.#stateOf(this.run?.view());
    if (listed && state !== 'working' && pass.hasRoom()) {
      if (this.#hasNews(listed, state)) await this.#look(listed, state);
      if (record.pending && pass.hasRoom()) await this.#start(record.pending);
    }
    await this.#report();
  }

  async note(changes: Partial<IssueRecord>): Promise<void> {
    await this.pass.folder.save(Object.assign(this.record, changes));
  }

  #stateOf(run: Run | undefined): IssueState | undefined {
    if (run) return issueStateOf(run, this.listed !== undefined);
    return this.record.declined ? 'declined' : undefined;
  }

  /** A tracker's times may be in whole seconds, so it takes a second look to be sure of all that happened in the last one. */
  #hasNews({ updatedAt }: Issue, state: IssueState | undefined): boolean {
    const { seen } = this.record;
    if (seen?.updatedAt !== updatedAt || seen.looks < 2) return true;
    return state === 'question' && Date.now() - seen.at > PASSES_BETWEEN_LOOKS * this.pass.spec.everyMs;
  }

  async #look(issue: Issue, state: IssueState | undefined): Promise<void> {
    const labelling = await labellingOf(this.pass.tracker, issue, this.pass.spec.label);
    if (labelling.id !== this.record.labelling) await this.#take(issue, labelling);
    else if (state === 'question') await this.#answerIfReplied();
    const { seen } = this.record;
    const looks = seen?.updatedAt === issue.updatedAt ? seen.looks + 1 : 1;
    await this.note({ seen: { updatedAt: issue.updatedAt, looks, at: Date.now() } });
  }

  async #take(issue: Issue, { id, since, doubt }: Labelling): Promise<void> {
    const { spec, folder, tracker, done } = this.pass;
    // Another host's watch has it, or had it.
    if (!this.record.shown && since.some((label) => STATE_LABELS.includes(label))) return this.note({ labelling: id });
    const declined = await doubt();
    if (declined) {
      done.declined.push(Number(issue.id));
      return this.note({ labelling: id, declined, after: undefined, pending: undefined });
    }

    const task = parseTask(taskFrom(tracker, issue));
    const earlier = runsOfIssue(folder.home, spec.source, this.record);
    const last = earlier.at(-1);
    const outcome = last?.read('outcome');
    // A run that is at this issue already, or has shipped this very text, is followed and not repeated.
    const follow = last && (!outcome || (succeeded(outcome.status) && taskOf(last.spec).prompt === task.prompt));
    const after = earlier.at(follow ? -2 : -1)?.id ?? '';
    await this.note({ labelling: id, declined: undefined, after, pending: follow ? undefined : task });
  }

  async #start(task: NonNullable<IssueRecord['pending']>): Promise<void> {
    await this.pass.runs.start(task);
    this.pass.done.started.push(Number(this.record.id));
    await this.note({ pending: undefined });
  }

  async #answerIfReplied(): Promise<void> {
    const { run, pass, record } = this;
    // Until the question has been posted, nothing is an answer to it.
    if (!run || record.question?.run !== run.id || !record.question.comment) return;
    const replies = await this.#thread.repliesTo(record.question.comment);
    if (replies.length === 0 || !pass.hasRoom()) return;
    await pass.runs.answer(run, replies.map(({ body }) => body.replaceAll('\r\n', '\n').trim()).join('\n\n'));
    pass.done.answered.push(Number(record.id));
  }

  async #report(): Promise<void> {
    const { record } = this;
    const { label } = this.pass.spec;
    // Nothing more is said on an issue that has left the watch, once its last run's end has been told.
    if (!this.listed && record.shown?.state && !['working', 'question'].includes(record.shown.state)) return;
    const run = this.run?.view();
    const state = this.#stateOf(run);
    if (!state) return;

    const text = run ? progressComment(run, state, label) : declinedComment(record.declined ?? '', label);
    if (record.shown?.text !== text) {
      const comment = await this.#thread.keepComment(record.key, text, record.shown?.comment);
      await this.note({ shown: { ...record.shown, comment, text } });
    }
    if (run && state === 'question') await this.#ask(run);
    if (record.shown && record.shown.state !== state) {
      await this.#thread.keepLabel(stateLabel(state), STATE_LABELS);
      await this.note({ shown: { ...record.shown, state } });
    }
  }

  /** In a comment of its own, since nobody is told of an edit. */
  async #ask(run: Run): Promise<void> {
    const earlier = this.record.question;
    const question = earlier?.run === run.id ? earlier : { run: run.id, key: randomUUID() };
    if (question.comment) return;
    await this.note({ question });
    const comment = await this.#thread.keepComment(question.key, questionComment(run));
    await this.note({ question: { ...question, comment } });
  }
}
