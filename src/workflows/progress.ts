import { defineQuery, setHandler } from '@temporalio/workflow';
import type { Phase, Wait } from '../domain/events.js';
import type { Run } from '../domain/run.js';

export const statusQuery = defineQuery<Run>('status');

/** What the workflow shows of its run. The run's folder is the truth; this is as of the latest activity. */
export class Progress {
  constructor(private run: Run) {
    setHandler(statusQuery, () => this.run, { description: 'The run: its phase, checks, findings and outcome.' });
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

  update(run: Run): void {
    // An activity that was being cancelled may report after the ending has.
    if (!this.run.outcome) this.run = run;
  }
}
