/** A message's content, as most protocols give it. */
export type Content = string | { type: string; text?: string }[] | null | undefined;

export const textOf = (content: Content): string =>
  typeof content === 'string'
    ? content
    : (content ?? []).flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');

/** A tool's input, for people: a shell command as it is, and anything else as JSON. */
export function describeInput(input: unknown): string {
  const { command } = (input ?? {}) as { command?: unknown };
  return typeof command === 'string' ? command : JSON.stringify(input ?? {});
}
