import { expect, test } from '@jest/globals';
import { loadTask } from '../../src/config/task-file.js';
import { file, folder, refusal } from '../config/scratch.js';
import { reading } from './reading.js';

const read = (text, name = 'tasks.md') => reading(file(name, text));
const titles = ({ open }) => open.map(({ title }) => title);
const needsOf = ({ open }) => Object.fromEntries(open.map(({ id, needs }) => [id, needs]));

test.each([
  '## Task 1 leftovers\n- [x] Old\n## Other\n- [ ] One\n- [ ] Two\n',
  '- [x] T1000 support\n## Other\n- [ ] One\n- [ ] Two\n',
  '- [x] One\n  - [ ] A step\n- [!] Two\n- [x] Old\n  - [-] Cancelled\n',
  '-[ ] One\n-\u00A0[\u00A0]\u00A0Two\n- [P] A label\n- [a](link)\n- [ ]\n',
  '<details>\n<summary>Later</summary>\n- [ ] One\n  - [ ] A step\n</details>\n\n```\nNever closed\n- [ ] Two\n',
])('a checklist is not taken for less than it is (%#)', async (text) => {
  const plan = await read(text, 'TODO.md');
  expect(plan.said).toContain('checklist format');
  expect(titles(plan)).toEqual(['One', 'Two']);
});

test('open boxes that are in no task are named with their lines', async () => {
  const { said, open } = await read(
    '- [x] 1. Draw\n- [ ]* 1.1 Test\n- [ ] 2. Fade\n\n> - [ ] Quoted\n\n| Task | [ ] |\n\n## Definition of Done\n### Code\n- [ ] Linted\n',
  );
  expect(open).toMatchObject([{ title: '2. Fade', background: expect.stringContaining('- [ ] Linted') }]);
  expect(said).toMatch(
    /optional.*tasks.md:2\.\n.*quotation.*:5\.\n.*middle of a line.*:7\.\n.*"Definition of Done" are background.*:11\.$/,
  );
});

test('a numbered part without a box is named', async () => {
  expect((await read('## 1. Code\n- [ ] 1.1 Write\n## 2. Docs\nWrite them.\n')).said).toMatch(
    /"2. Docs" \(.*tasks.md:3\)/,
  );
});

test('a task keeps the whole of a file that it quotes, fences and all', async () => {
  const quoted = '```markdown\n```sh\nmake\n```\n## Usage\n```';
  const plan = await read(`### Task 1: A\n${quoted}\n### Task 2: B\n\`\`\`sh\n### Task 3: C\n`, 'plan.md');
  expect(titles(plan)).toEqual(['Task 1: A', 'Task 2: B', 'Task 3: C']);
  expect(plan.open[0].prompt).toContain(quoted);
});

const stories = (more, second = 'Foundational') =>
  `## Phase 2: ${second}\n- [ ] T001 Base.\n${[1, 2, 3].map((n) => `## Phase ${n + 2}: User Story ${n}\n- [ ] T01${n} [US${n}] Part${n}.\n`).join('')}## Dependencies\n${more}\n`;

test.each([
  ['', false],
  ['- **US2 (P2)**: Can start after Foundational (Phase 2) - No dependencies on other stories', false],
  ['- US2: Independent of US1\n- US1 and US3 can run in parallel\n- **[Story]**: such as US1, US2', false],
  ['- US2 depends on US1', true],
  ['- **User Story 2**: Can start after Foundational - Extends User Story 1', true],
  ['- US2 and US3 can run in parallel after US1', true],
  ['### US2\n- Depends on: T011', true],
  ['US2 は US1 の完了後', true],
  ['```mermaid\nA --> B[US1]\nB --> C[US2]\n```', true],
  ['```\nUS1\n  ↓\nUS2\n```', true],
  ['The stories must be done in order.', true],
])('with %j, whether the second story waits for the first is %s', async (more, waits) => {
  expect((await read(stories(more))).waits('Part2.', 'Part1.')).toBe(waits);
});

test.each(['Foundational (needed by US1)', 'Models (needed by US1)'])('the phase %s is no story', async (title) => {
  expect((await read(stories('', title))).waits('Part1.', 'Base.')).toBe(true);
});

test.each([
  'US1 depends on US3',
  '- **User Story 1 (P1)**: Requires Phase 2 and Phase 5 (for its model)',
  'US1 cannot start until T013 is done',
  'US3 must be finished before US1',
  '- US3 (P3): Depends on Foundational, BLOCKS US1',
  'US1 needs US2-US3',
  'Order: US3 → US1 → US2',
])('%j brings a later story ahead', async (more) => {
  expect((await read(stories(more))).waits('Part1.', 'Part3.')).toBe(true);
});

test('a need that the plan does not have is named', async () => {
  expect((await read(stories('US1 depends on US9'))).said).toContain('not in the plan, so not waited for: US9.');
});

test('a need is read within a task too', async () => {
  const plan = await read('### Task 1: A\n### Task 2: B\nTask 1 requires Task 2.\n');
  expect(titles(plan)).toEqual(['Task 2: B', 'Task 1: A']);
});

test('a task whose only boxes are its criteria is still a task', async () => {
  const text = 'Do it.\n\n## Acceptance criteria\n- [ ] T001 passes';
  expect((await loadTask(file('a.md', text))).prompt).toBe(text);
});

test('a remark about a later task is no need', async () => {
  const plan = await read('### Task 1: A\nAfter Task 2 this can go. It does not depend on Task 2.\n### Task 2: B\n');
  expect(titles(plan)).toEqual(['Task 1: A', 'Task 2: B']);
});

test('needs that go round are refused at their line, unless the plan is one task', async () => {
  const path = file('tasks.md', stories('US2 depends on US1\nUS1 depends on US2'));
  expect(await refusal(() => reading(path))).toMatch(/tasks.md:11: .*cycle/);
  expect((await loadTask(path)).prompt).toContain('Part3.');
});

test.each([
  ['- [ ] One\n- [-] Off\n- [ ] Two, which depends on the above\n', true],
  ['## Phase 1\n- [ ] One\n## Phase 2\n- [ ] Two\n', true],
  ['## Bugs\n- [ ] One\n## Ideas\n- [ ] Two: clean up after logout\n', false],
])('a checklist runs in order only if it hints at one (%#)', async (text, waits) => {
  expect((await read(text, 'TODO.md')).waits('Two', 'One')).toBe(waits);
});

test("an item's id does not depend on stray spaces or on the form of its accents", async () => {
  const [clean, ...others] = await Promise.all(
    ['Un café', 'Un café ', 'Un\u00A0cafe\u0301'].map((text) => read(`- [ ] ${text}\n`)),
  );
  expect(others.map(({ open }) => open[0].id)).toEqual([clean.open[0].id, clean.open[0].id]);
  expect(clean.open[0].formerId).toBeUndefined();
});

const beads = (...issues) =>
  read(
    issues
      .map(([id, { needs = [], parent, ...more } = {}]) => {
        const links = [...needs.map((need) => [need, 'blocks']), ...(parent ? [[parent, 'parent-child']] : [])];
        const dependencies = links.map(([depends_on_id, type]) => ({ depends_on_id, type }));
        return JSON.stringify({ id, title: `Bead ${id}`, status: 'open', dependencies, ...more });
      })
      .join('\n'),
    'issues.jsonl',
  );

test('an epic gets no coder: its children take its needs and its text, and stand in for it', async () => {
  const plan = await beads(
    ['first'],
    ['epic', { issue_type: 'epic', needs: ['first', 'a'], description: 'THE GOAL' }],
    ['a', { parent: 'epic', needs: ['epic'] }],
    ['b', { parent: 'epic' }],
    ['b1', { parent: 'b' }],
    ['last', { needs: ['epic'] }],
    ['empty', { issue_type: 'epic' }],
  );
  expect(needsOf(plan)).toEqual({
    first: [],
    a: ['first'],
    b1: ['first'],
    b: ['first', 'b1'],
    last: ['a', 'b'],
    empty: [],
  });
  expect(plan.having('Bead a').background).toContain('THE GOAL');
  expect(plan.said).toContain("children's background: epic.");
});

test('a parent comes first if its child says so, and what lies under or behind something put off is put off', async () => {
  const plan = await beads(
    ['parent'],
    ['child', { parent: 'parent', needs: ['parent'] }],
    ['later', { status: 'deferred' }],
    ['under', { parent: 'later' }],
    ['gate', { issue_type: 'gate' }],
    ['behind', { needs: ['gate'] }],
  );
  expect(needsOf(plan)).toEqual({ parent: [], child: ['parent'] });
  expect(plan.said).toContain('put off: later, under, gate, behind.');
});

test('a status is read however it is spelt', async () => {
  const statuses = ['Completed', 'Closed', '✅ Done', 'Won’t Do', 'canceled', 'Not Done', 'Doing'];
  const files = statuses.map((status, n) => [
    `task-${n} - A.md`,
    `---\nid: task-${n}\ntitle: ${status}\nstatus: ${status}\n---\n`,
  ]);
  const plan = await reading(folder(Object.fromEntries(files)));
  expect(titles(plan)).toEqual(['Not Done', 'Doing']);
  expect(plan.tasks).toHaveLength(5);
});

test('a story without a priority comes last', async () => {
  const userStories = [null, 2, 1].map((priority, id) => ({ id, title: `${priority}`, priority }));
  expect(titles(await read(JSON.stringify({ userStories }), 'prd.json'))).toEqual(['1', '2', 'null']);
});

const DEEP = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;

test.each(
  [
    ['TODO.md', 'TODO.md:2: this is nested deeper than the limit of 50', `Text\n${'- '.repeat(6000)}[ ] One`],
    ['prd.json', 'prd.json:1: this is nested deeper than the limit of 50', `{"userStories": ${DEEP}}`],
    ['board.yaml', 'board.yaml:1: this is nested deeper than the limit of 50', `tasks: ${DEEP}`],
    ['TODO.md', 'TODO.md: its 60,000 boxes are over the limit of 50,000', '- [ ] One\n'.repeat(60_000)],
    [
      'prd.json',
      'prd.json: its tables and lists are over the limit of 200,000',
      `{"userStories": [${'{},'.repeat(200_000)}]}`,
    ],
    [
      'issues.jsonl',
      'issues.jsonl:1: this line is not a JSON object',
      '<<<<<<< HEAD\n{"id": 1, "title": "A", "status": "open"}',
    ],
  ].map(([name, problem, text]) => ({ name, problem, text })),
)('$problem', async ({ name, problem, text }) => {
  expect(await refusal(() => read(text, name))).toContain(problem);
});

test('parents that go round are refused', async () => {
  expect(await refusal(() => beads(['a', { parent: 'b' }], ['b', { parent: 'a' }]))).toMatch(/jsonl:\d: .*limit of 50/);
});
