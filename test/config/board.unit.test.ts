import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { loadBoard } from '../../src/config/board.js';
import { planBoard } from '../../src/config/board-plan.js';
import { packageFile } from '../../src/files/package.js';
import { asWindowsSaves, file, folder, refusal } from './scratch.js';

const idsOf = (tasks) => tasks.map(({ id }) => id);
const load = (path, deliver = 'branch') => loadBoard(path, { deliver });
const list = (...tasks) =>
  file('board.yaml', `tasks:\n${tasks.map((keys) => `  - { prompt: x, ${keys} }\n`).join('')}`);
const chain = (length) => Array.from({ length }, (_, i) => ({ id: `${i}`, needs: i + 1 < length ? [`${i + 1}`] : [] }));

test('a folder is read in natural order, without its README and hidden files', async () => {
  const board = folder({
    ...{ '10.md': 'x', '2.YAML': 'prompt: x', '1.MD': '---\nneeds: 10\n---\nx', '3.md': 'x' },
    ...{ 'Readme.md': 'x', '._1.md': '\0', '1.md~': 'x', 'shot.png': '\0', 'done/0.md': 'x' },
  });
  expect(idsOf(await load(board))).toEqual(['10', '1', '2', '3']);
});

test('the files of a folder that are no tasks are named', async () => {
  const notices = [];
  const board = folder({ 'a.md': 'x', 'b.txt': 'x', README: 'x', 'a.md~': 'x' });
  await loadBoard(board, { deliver: 'branch', notice: (text) => notices.push(text) });
  expect(notices).toEqual(['Only .md and .yaml files are tasks, so these are none: b.txt.']);
});

test("the manual's board loads, also as Windows saves it", async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(readFileSync(packageFile('docs/boards.md'), 'utf8'));
  const path = file('board.yaml', asWindowsSaves(example));
  expect(await load(path)).toMatchObject([
    { id: 'PARSE-11', file: path },
    { id: 'PARSE-12', needs: ['PARSE-11'] },
  ]);
});

test('tasks may share values through aliases and merge keys', async () => {
  const more = Array.from({ length: 200 }, (_, i) => `  - { <<: *first, id: t${i} }\n`).join('');
  const tasks = await load(file('b.yaml', `tasks:\n  - &first { prompt: x, keywords: [k] }\n${more}`));
  expect(tasks.at(-1)).toMatchObject({ id: 't199', prompt: 'x', keywords: ['k'] });
});

test.each([
  [['id: z, needs: a', 'id: a, needs: b', 'id: b, needs: a'], /yaml:3: "needs" form a cycle: a → b → a\./],
  [['id: a, needs: a'], /yaml:2: "needs" form a cycle: a → a\./],
  [['id: parse', 'id: b, needs: prase'], /yaml:3: "b" needs the unknown id "prase"\. Did you mean "parse"\?/],
  [['id: a', 'id: a'], /yaml:3: the id "a" is repeated \(see .*yaml:2\)/],
  [['id: a', 'id: b, need: a'], /yaml:3: unknown key "need"\. Did you mean "needs"\?/],
  [[], /board\.yaml: there are no tasks/],
])('%j is refused', async (tasks, message) => {
  expect(await refusal(() => load(list(...tasks)))).toMatch(message);
});

test('needs are refused under pull requests', async () => {
  expect(await refusal(() => load(list('id: a', 'id: b, needs: a'), 'pr'))).toMatch(/yaml:3: .*--deliver branch/);
});

test('a board over a limit is refused', async () => {
  const MiB = 'x'.repeat(2 ** 20);
  const large = folder(Object.fromEntries(Array.from({ length: 33 }, (_, i) => [`${i}.md`, MiB])));
  expect(await refusal(() => load(large))).toContain('limit of 32 MiB');
  expect(await refusal(() => load(file('b.yaml', `${MiB.repeat(32)}x`)))).toContain('limit of 32 MiB');
  expect(await refusal(() => load(file('b.yaml', `tasks:\n${'- prompt: x\n'.repeat(1e6)}`)))).toContain('more entries');
  expect(await refusal(() => planBoard(chain(10_001), 'branch'))).toContain('limit of 10,000');
});

const levels = (level) => Array.from({ length: 30 }, (_, i) => `l${i + 1}: &l${i + 1} ${level(`*l${i}`)}\n`).join('');

test.each([
  ['nested lists', `l0: &l0 [x]\n${levels((below) => `[${below}, ${below}, ${below}]`)}`],
  ['nested empty lists', `l0: &l0 []\n${levels((below) => `[${below}, ${below}, ${below}]`)}`],
  ['nested merges', `l0: &l0 {a: x}\n${levels((below) => `{<<: [${below}, ${below}, ${below}]}`)}`],
  ['one long text', `tasks:\n- prompt: &p ${'x'.repeat(100_000)}\n${'- prompt: *p\n'.repeat(400)}`],
  ['a loop', 'tasks: &t [*t]'],
])('an alias bomb of %s is refused', async (_, yaml) => {
  expect(await refusal(() => load(file('b.yaml', yaml)))).toContain('aliases are refused');
});

test('the longest chain is ordered, and as a cycle is shown in short', async () => {
  const tasks = chain(10_000);
  expect(idsOf(planBoard(tasks, 'branch'))).toEqual(idsOf(tasks).reverse());
  tasks.at(-1).needs = ['0'];
  expect(await refusal(() => planBoard(tasks, 'branch'))).toContain('8 → … → 9999 → 0.');
});

test('every task comes once and after its needs, and an order that works is left alone', () => {
  const boards = fc
    .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 20 })
    .map((picks) => picks.map((needs, i) => ({ id: `${i}`, needs: i ? needs.map((pick) => `${pick % i}`) : [] })))
    .chain((tasks) => fc.tuple(fc.constant(tasks), fc.shuffledSubarray(tasks, { minLength: tasks.length })));
  fc.assert(
    fc.property(boards, ([tasks, shuffled]) => {
      const order = idsOf(planBoard(shuffled, 'merge'));
      expect(order.toSorted()).toEqual(idsOf(tasks).sort());
      const early = tasks.filter(({ id, needs }) => needs.some((need) => order.indexOf(need) > order.indexOf(id)));
      expect(early).toEqual([]);
      expect(planBoard(tasks, 'merge')).toEqual(tasks);
    }),
    { seed: 1 },
  );
});
