/** A message's content, as most protocols give it. */
export type Content = string | { type: string; text?: string }[] | null | undefined;

export const textOf = (content: Content): string =>
  typeof content === 'string'
    ? content
    : (content ?? []).flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');

/** A tool call, for people: a shell command as it is, whatever the agent calls its shell, and anything else as JSON. */
export function describeCall(name: string, input: unknown): { name: string; input: string } {
  const { command } = (input ?? {}) as { command?: unknown };
  const isShell = /^(bash|execute)$/i.test(name) && typeof command === 'string';
  return isShell ? { name: 'shell', input: command } : { name, input: JSON.stringify(input ?? {}) };
}
