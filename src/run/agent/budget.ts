import { AGENTS } from '../../agents/catalogue.js';
import { budgetSpent } from '../../domain/board.js';
import { buysNothing, isChosen } from '../../domain/budget.js';
import type { Agent } from '../../domain/config.js';
import { ending } from '../../domain/outcome.js';
import type { Usage } from '../../domain/usage.js';
import { type BoardFolder, boardOf } from '../../store/board-folder.js';
import { type OpenRun, RunEnded } from '../open-run.js';

/** With this much slack, a turn that is over its share puts the run over its budget however the sums round. */
const ROUNDING_USD = 1e-9;

const boards = new WeakMap<OpenRun, BoardFolder | undefined>();

/** The run's board, if that has a total budget. It is kept, since its plan may be large. */
function cappedBoard(run: OpenRun): BoardFolder | undefined {
  if (!boards.has(run)) boards.set(run, run.spec.board?.capped ? boardOf(run.folder) : undefined);
  return boards.get(run);
}

const overBudget = (message: string) => new RunEnded(ending('stopped', 'budget', message));

/** Ends the run once its agents together, in all rounds and of all rivals, have cost more than its budget, or its board's runs have. */
export function assertWithinBudget(run: OpenRun): void {
  const { budget_usd: budget = Number.POSITIVE_INFINITY } = run.config;
  const { costUsd } = run.folder.spent;
  if (costUsd !== null && costUsd > budget) {
    throw overBudget(`The run spent $${Number(costUsd.toFixed(4))}, over its budget of $${budget}.`);
  }
  // A run that has cost nothing cannot have put its board over, and a large board takes time to add up.
  const board = costUsd ? cappedBoard(run) : undefined;
  if (board && (board.budgetLeft ?? 0) < -ROUNDING_USD) throw overBudget(budgetSpent(board.spec));
}

/** What an agent that starts now may spend. Its driver holds it to that, even while no worker is up. */
export function budgetLeft(run: OpenRun): number | undefined {
  const { budget_usd: budget } = run.config;
  const board = cappedBoard(run);
  const ofBoard = board?.budgetLeft;
  if (board && buysNothing(ofBoard)) throw overBudget(budgetSpent(board.spec));
  const own = budget === undefined ? undefined : budget - (run.folder.spent.costUsd ?? 0);
  const limits = [own, ofBoard].filter((left) => left !== undefined);
  return limits.length > 0 ? Math.max(0, Math.min(...limits)) + ROUNDING_USD : undefined;
}

/** An agent that does not know its model's price reports a cost of nothing, which admission could not foresee. */
export function warnIfUnpriced(run: OpenRun, { kind }: Agent, { outputTokens, costUsd }: Usage): void {
  if (!AGENTS[kind].reportsCost || outputTokens === 0 || costUsd) return;
  if (!isChosen(run.config.budget_usd, cappedBoard(run)?.spec.totalBudget)) return;
  const message = `The budget cannot be enforced on ${kind}, which reports no cost for its model.`;
  run.warn({ kind: 'budget_unenforced', message });
}
