import { AGENTS } from '../../agents/catalogue.js';
import type { Agent } from '../../domain/config.js';
import { usageOf } from '../../domain/fold.js';
import { ending } from '../../domain/outcome.js';
import type { Usage } from '../../domain/usage.js';
import { type OpenRun, RunEnded } from '../open-run.js';

/** With this much slack, a turn that is over its share puts the run over its budget however the sums round. */
const ROUNDING_USD = 1e-9;

/** Ends the run once its agents together, in all rounds, have cost more than its budget. */
export function assertWithinBudget(run: OpenRun): void {
  const { budget_usd: budget } = run.config;
  if (budget === undefined) return;
  const { costUsd } = usageOf(run.events.all());
  if (costUsd === null || costUsd <= budget) return;
  const spent = Number(costUsd.toFixed(4));
  throw new RunEnded(ending('stopped', 'budget', `The run spent $${spent}, over its budget of $${budget}.`));
}

/** What an agent that starts now may spend. Its driver holds it to that, even while no worker is up. */
export function budgetLeft(run: OpenRun): number | undefined {
  const { budget_usd: budget } = run.config;
  if (budget === undefined) return undefined;
  return Math.max(0, budget - (usageOf(run.events.all()).costUsd ?? 0)) + ROUNDING_USD;
}

/** An agent that does not know its model's price reports a cost of nothing, which admission could not foresee. */
export function warnIfUnpriced(run: OpenRun, { kind }: Agent, { outputTokens, costUsd }: Usage): void {
  if (run.config.budget_usd === undefined || !AGENTS[kind].reportsCost || outputTokens === 0 || costUsd) return;
  const message = `The budget cannot be enforced on ${kind}, which reports no cost for its model.`;
  run.warn({ kind: 'budget_unenforced', message });
}
