// The SDK drops what a workflow logs or measures while it replays, so a restarted worker counts nothing again.
import { log, metricMeter } from '@temporalio/workflow';
import type { Phase } from '../domain/events.js';
import type { Outcome } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';

const histogram = (name: string, description: string) =>
  metricMeter.createHistogram(name, 'float', undefined, description);

const secondsSince = (time: number): number => Math.max(0, Date.now() - time) / 1000;

export function measurePhase(phase: Phase, since: number): void {
  histogram('gaffer_phase_seconds', 'Time in one phase of one round').record(secondsSince(since), { phase });
}

export function measureOutcome({ id, task, round, usage, startedAt }: Run, { status, reason }: Outcome): void {
  log.info('Run ended', { run: id, task: task.id, status, reason, round, ...usage });
  metricMeter.createCounter('gaffer_runs_total', undefined, 'Runs that have ended').add(1, { status, reason });
  histogram('gaffer_run_seconds', 'Time from start to outcome').record(secondsSince(Date.parse(startedAt)), {
    status,
  });
  const tokens = metricMeter.createCounter('gaffer_tokens_total', undefined, 'Tokens used by ended runs');
  tokens.add(usage.inputTokens, { direction: 'input' });
  tokens.add(usage.outputTokens, { direction: 'output' });
  if (usage.costUsd === null) return;
  histogram('gaffer_run_cost_usd', 'Cost of a run, where its agents report one').record(usage.costUsd, { status });
}
