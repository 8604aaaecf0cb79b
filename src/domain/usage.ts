export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when no agent reported a cost. */
  costUsd: number | null;
  /** The tokens that the cost leaves out, by the kind of agent that used them. Absent when there are none. */
  unpriced?: Record<string, number>;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: null };

export const addUsage = (a: Usage, b: Usage): Usage => ({
  inputTokens: a.inputTokens + b.inputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  costUsd: a.costUsd === null && b.costUsd === null ? null : (a.costUsd ?? 0) + (b.costUsd ?? 0),
  ...((a.unpriced || b.unpriced) && { unpriced: addCounts(a.unpriced, b.unpriced) }),
});

const addCounts = (a: Usage['unpriced'] = {}, b: Usage['unpriced'] = {}) =>
  Object.fromEntries(Object.keys({ ...a, ...b }).map((kind) => [kind, (a[kind] ?? 0) + (b[kind] ?? 0)]));

/** An agent reports no cost at all, or a cost of nothing for a model whose price it does not know. */
export function markUnpriced(usage: Usage, kind: string): Usage {
  const tokens = usage.inputTokens + usage.outputTokens;
  return tokens === 0 || usage.costUsd ? usage : { ...usage, unpriced: { [kind]: tokens } };
}

/** What a cost leaves out, such as "220 unpriced (codex)". */
export const describeUnpriced = ({ unpriced = {} }: Usage, format: (count: number) => string = String): string[] =>
  Object.entries(unpriced).map(([kind, count]) => `${format(count)} unpriced (${kind})`);
