import { NO_USAGE, type Usage } from '../domain/usage.js';

/** This launch's share of a conversation's totals. */
export const spentSince = (totals: Usage, before: Usage = NO_USAGE): Usage => ({
  inputTokens: Math.max(0, totals.inputTokens - before.inputTokens),
  outputTokens: Math.max(0, totals.outputTokens - before.outputTokens),
  costUsd: totals.costUsd === null ? null : Math.max(0, totals.costUsd - (before.costUsd ?? 0)),
});
