// Untidy plans in every format, made from a seed.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { markFinished } from '../../src/config/write-back.js';
import { asWindowsSaves, file, folder } from '../config/scratch.js';
import { reading } from './reading.js';

const one = fc.constantFrom;
const RUNS = { seed: 25, numRuns: 30 };

/** Some tasks, and needs among them that have no cycle but may point at a later one. */
const withNeeds = (task) =>
  fc
    .array(fc.record({ task, rank: fc.nat(3), picks: fc.array(fc.nat(4), { maxLength: 2 }) }), {
      minLength: 2,
      maxLength: 5,
    })
    .map((all) =>
      all.map(({ task, rank, picks }, index) => {
        const needs = picks.filter((pick) => all[pick]?.rank < rank).map((pick) => pick + 1);
        return { ...task, n: index + 1, needs };
      }),
    );

const box = fc.record({
  mark: one('x', 'X', 'x', ' x', '✓', ' ', '!', '?', '/', '\u00A0', '', '  '),
  bullet: one('- ', '* ', '+ ', '1. ', '-   ', '-\u00A0', '-\t'),
  gap: one(' ', '  ', '\u00A0', '\t'),
  indent: one('', '', '  ', '    ', '\t'),
  above: one(
    '',
    '',
    '\n',
    '<details>\n<summary>More</summary>\n',
    '\n```sh\nmake\n',
    '\n#### Notes\n',
    '\n```js\n1\n```\n',
  ),
  end: one('', ' ', '  '),
});
const section = fc.record({
  boxes: fc.array(box, { minLength: 1, maxLength: 4 }),
  after: one('', '', '## Other', '## Definition of Done', '> ', '<!--'),
  wording: fc.nat(2),
});

/** `head` opens a task, `step` begins a box's text, and `name` is what other tasks call it. */
const MARKDOWN = {
  'spec-kit': {
    head: (n) => `## Phase ${n}: User Story ${n} - Part${n}.`,
    step: (n, k) => `T0${n}${k} [US${n}] `,
    name: (n) => `US${n}`,
  },
  OpenSpec: { head: (n) => `## ${n}. Part${n}.`, step: (n, k) => `${n}.${k} `, name: (n) => `section ${n}` },
  Kiro: { head: (n) => `- [x] ${n}. Part${n}.`, step: (n, k) => `${n}.${k} `, name: (n) => `task ${n}` },
  Superpowers: { head: (n) => `### Task ${n}: Part${n}.`, step: (_, k) => `**Step ${k}:** `, name: (n) => `Task ${n}` },
  checklist: { head: (n) => `- [ ] Part${n}.`, step: () => '', name: (n) => `"Part${n}."` },
};

function write({ head, step, name }, sections) {
  const parts = sections.flatMap(({ n, boxes, needs, after, wording }) => [
    `\n${head(n)}`,
    ...(wording === 0 ? needs.map((need) => `  - **Depends on:** ${name(need)}`) : []),
    ...(wording === 1 ? needs.map((need) => `  - Some detail (after ${name(need)})`) : []),
    ...boxes.map(({ above, indent, bullet, mark, gap, end }, k) => {
      const state = /[x✓]/i.test(mark) ? 'ticked' : 'open';
      return `${above}${indent}${bullet}[${mark}]${gap}${step(n, k + 1)}${state}${n}${k}${end}`;
    }),
    ...(after.startsWith('#')
      ? [`\n${after}\n\n- [ ] ${after.includes('Done') ? 'aside' : 'open'}${n}9\n\n## More`]
      : []),
    ...(/^[><]/.test(after) ? [`\n${after} - [ ] aside${n}9${after === '<!--' ? ' -->' : ''}`] : []),
  ]);
  const apart = sections.flatMap(({ n, needs, wording }) =>
    wording === 2 ? needs.map((need) => `- ${name(n)} depends on ${name(need)}`) : [],
  );
  const leftovers = sections[0].wording === 0 ? '\n## Task 9 leftovers\n\n- [ ] open0' : '';
  return ['# A plan', ...parts, leftovers, '\n## Dependencies\n', ...apart, ''].join('\n');
}

const withoutMarks = (text) => text.replace(/\[.{0,2}\]/g, '[]');

test.each(Object.keys(MARKDOWN))('%s loses no open box and no need, and write-back changes only marks', (format) =>
  fc.assert(
    fc.asyncProperty(withNeeds(section), fc.boolean(), async (sections, onWindows) => {
      const text = write(MARKDOWN[format], sections);
      const saved = onWindows ? asWindowsSaves(text) : text;
      const path = file('tasks.md', saved);
      const { open, having, namedLines, said } = await reading(path);
      expect(said).toContain(`in the ${format} format`);

      for (const [at, line] of text.split('\n').entries()) {
        const [words, kind] = /(open|aside)\d+/.exec(line) ?? [];
        if (kind && !having(words)) expect([kind, namedLines]).toEqual(['aside', expect.arrayContaining([at + 1])]);
      }
      const titled = (n) => open.find(({ title }) => title.includes(`Part${n}.`));
      for (const { n, needs } of sections.filter(({ n }) => titled(n))) {
        expect(titled(n).needs).toEqual(expect.arrayContaining(needs.flatMap((need) => titled(need)?.id ?? [])));
      }

      for (const task of open) expect(await markFinished(task, 'abc1234')).toBeUndefined();
      expect(withoutMarks(readFileSync(path, 'utf8'))).toBe(withoutMarks(saved));
      expect((await reading(path)).open).toEqual([]);
    }),
    RUNS,
  ),
);

const item = fc.record({
  status: one('open', 'To Do', 'In Progress', 'Not done', 'blocked', '🚧', 'Done', '✅ done', 'CLOSED', 'Completed'),
  isIndirect: fc.boolean(),
});
const isOpen = ({ status }) => !/^(✅ )?(done|closed|completed)$/i.test(status);
const lines = (values) => values.map((value) => JSON.stringify(value)).join('\n');

/** Where a format can, an indirect need is that of a subtask or of a parent. */
const DATA = {
  Ralph: (items) => {
    const story = (it) => ({
      id: it.n,
      title: `Part${it.n}.`,
      passes: !isOpen(it),
      dependsOn: it.needs,
      priority: it.isIndirect ? null : -it.n,
    });
    return { 'prd.json': JSON.stringify({ userStories: items.map(story) }) };
  },
  'Task Master': (items) => {
    const task = ({ n, status, needs, isIndirect }) => ({
      ...{ id: n, title: `Part${n}.`, status, dependencies: isIndirect ? null : needs },
      subtasks: [{ id: 1, title: 'A step', dependencies: isIndirect ? needs.map((need) => `${need}.1`) : [] }],
    });
    return { 'tasks.json': JSON.stringify({ tasks: items.map(task) }) };
  },
  beads: (items) => {
    const links = (type, ids) => ids.map((id) => ({ type, depends_on_id: id }));
    const issues = items.flatMap(({ n, status, needs, isIndirect }) => {
      const blocks = links('blocks', needs);
      const issue = {
        id: n,
        title: `Part${n}.`,
        status,
        dependencies: isIndirect ? links('parent-child', [`e${n}`]) : blocks,
      };
      return isIndirect
        ? [issue, { id: `e${n}`, title: 'Epic', status: 'open', issue_type: 'epic', dependencies: blocks }]
        : issue;
    });
    return { 'issues.jsonl': lines(issues) };
  },
  'Backlog.md': (items) => {
    const task = (id, title, status, more) => [
      `task-${id} - A.md`,
      `---\nid: task-${id}\ntitle: ${title}\nstatus: ${status}\n${more}\n---\n`,
    ];
    const files = items.flatMap(({ n, status, needs, isIndirect }) => {
      const stated = `dependencies: [${needs.map((need) => `TASK-0${need}`)}]`;
      const own = task(n, `Part${n}.`, status, isIndirect ? `parent_task_id: task-9${n}` : stated);
      return isIndirect ? [own, task(`9${n}`, 'Parent', 'To Do', stated)] : [own];
    });
    return Object.fromEntries(files);
  },
};

test.each(Object.keys(DATA))('%s loses no open task and no need', (format) =>
  fc.assert(
    fc.asyncProperty(withNeeds(item), async (items) => {
      const { having, waits } = await reading(folder(DATA[format](items)));
      expect(items.filter(({ n }) => having(`Part${n}.`))).toEqual(items.filter(isOpen));
      for (const { n, needs } of items.filter(isOpen)) {
        expect(needs.filter((need) => isOpen(items[need - 1]) && !waits(`Part${n}.`, `Part${need}.`))).toEqual([]);
      }
    }),
    RUNS,
  ),
);
