import { loadBoard } from '../../src/config/board.js';

/** A plan as a board takes it: its open tasks, what was said of it, and all that each task waits for. */
export async function reading(path) {
  const notices = [];
  const tasks = await loadBoard(path, { deliver: 'merge', notice: (text) => notices.push(text) });
  const awaited = new Map();
  for (const { id, needs } of tasks) awaited.set(id, new Set(needs.flatMap((need) => [need, ...awaited.get(need)])));
  const open = tasks.filter(({ finished }) => !finished);
  const having = (words) => open.find(({ prompt }) => prompt.includes(words));
  return {
    tasks,
    open,
    having,
    said: notices.join('\n'),
    namedLines: notices.flatMap((text) => /^Open boxes .*:([\d, ]+)\.$/.exec(text)?.[1].split(', ').map(Number) ?? []),
    waits: (words, forWords) => awaited.get(having(words).id).has(having(forWords).id),
  };
}
