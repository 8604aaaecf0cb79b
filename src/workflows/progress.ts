import { defineQuery, log, setHandler, workflowInfo } from '@temporalio/workflow';
import type { Phase, Wait } from '../domain/events.js';
import { detailsPage } from '../domain/pages/details.js';
import { inline } from '../domain/pages/markdown.js';
import type { Run } from '../domain/run.js';
import { searchAttributesOf } from '../domain/search-attributes.js';
import { clip } from '../domain/text.js';
import { measureOutcome, measurePhase } from './metrics.js';
import { index, showPage } from './page.js';

const statusQuery = defineQuery<Run>('status');

/** What the workflow shows of its run. The run's folder is the truth; this is as of the latest activity. */
export class Progress {
  #phaseBegan = Date.now();
  readonly #notes = new Map<string, string>();

  /** The runs whose work has moved. One of their activities may still report. */
  readonly #left = new Set<string>();

  constructor(private run: Run) {
    setHandler(statusQuery, () => this.run, { description: 'The run: its phase, checks, findings and outcome.' });
    // A run that has a host enters its first phase in this same workflow task.
    if (!run.host) this.#show();
  }

  get current(): Run {
    return this.run;
  }

  /** Shows the task's next run in place of this one. */
  moveTo(run: Run): void {
    this.#left.add(this.run.id);
    this.run = run;
    this.#show();
  }

  enter(phase: Phase, round = this.run.round): void {
    this.update({ ...this.run, phase, round, waiting: null });
  }

  wait(waiting: Wait | null): void {
    this.update({ ...this.run, waiting });
  }

  hostIsAway(away: boolean): void {
    this.wait(away ? { reason: 'host', message: `Waiting for its host, ${this.run.host}.`, until: null } : null);
  }

  /** Puts a line about this workflow at the top of the page, in place of the last on that topic. */
  note(topic: string, text: string): void {
    this.#notes.set(topic, `**${inline(clip(text, 500))}**`);
    this.#describe();
  }

  update(run: Run): void {
    const before = this.run;
    if (stageOf(run) < stageOf(before) || this.#left.has(run.id) || run.outcome?.reason === 'moved') return;
    this.run = run.outcome ? { ...run, phase: 'ended', waiting: null } : run;
    // A start that has joined another workflow's run shows that run, and leaves the counting to its own.
    if (run.workflowId === workflowInfo().workflowId) this.#measure(before, this.run);
    this.#show();
  }

  #measure(before: Run, run: Run): void {
    if (run.phase === before.phase && run.round === before.round) return;
    if (before.phase !== 'queued') measurePhase(before.phase, this.#phaseBegan);
    this.#phaseBegan = Date.now();
    if (run.outcome) measureOutcome(run, run.outcome);
    else log.info('Phase started', { run: run.id, phase: run.phase, round: run.round });
  }

  #show(): void {
    this.#describe();
    index(searchAttributesOf(this.run));
  }

  #describe(): void {
    showPage(...this.#notes.values(), detailsPage(this.run, Date.now()));
  }
}

/** An activity that was being cancelled may report late, and must not take the run back. */
function stageOf({ phase, outcome, custody }: Run): number {
  if (outcome) return custody === 'held' ? 2 : 3;
  return phase === 'ending' ? 1 : 0;
}
