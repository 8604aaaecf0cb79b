/** What a check's command is for, or else its program. */
export function checkName(command: string): string {
  const purpose = /\b(test|lint|typecheck|build)s?\b/.exec(command)?.[1];
  const program = command.split(/\s+/).find((word) => word !== '' && !word.includes('='));
  return purpose ?? /(?:^|\/)(\w[\w.-]{0,39})$/.exec(program ?? '')?.[1] ?? 'check';
}

/** Names the items that have no name: "test", "test-2", and so on around the names that are taken. */
export function withNames<Item extends { name?: string }>(
  items: Item[],
  stemOf: (item: Item) => string,
): (Item & { name: string })[] {
  const taken = new Set(items.map(({ name }) => name?.toLowerCase()));
  return items.map((item) => {
    if (item.name !== undefined) return { ...item, name: item.name };
    const stem = stemOf(item);
    let name = stem;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}-${count}`;
    taken.add(name.toLowerCase());
    return { ...item, name };
  });
}
