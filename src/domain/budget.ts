/** In dollars, or no limit at all. */
export type Budget = number | 'none';

export const RUN_BUDGET = 25;
/** For a board, and for a watch in any 24 hours. */
export const TOTAL_BUDGET = 250;

/** Undefined for no limit. */
export const limitOf = (budget: Budget | undefined): number | undefined => (budget === 'none' ? undefined : budget);

/** Whether somebody chose one of these limits, and so would want to hear that it cannot be enforced. */
export const isChosen = (ofRun = RUN_BUDGET, total = TOTAL_BUDGET): boolean =>
  ofRun !== RUN_BUDGET || total !== TOTAL_BUDGET;

/** Less than a hundredth of a cent buys nothing. */
export const buysNothing = (left: number | undefined): boolean => left !== undefined && left < 1e-4;
