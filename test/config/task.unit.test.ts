import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { loadTask } from '../../src/config/task-file.js';
import { parseTask } from '../../src/config/task-schema.js';
import { packageFile } from '../../src/files/package.js';
import { asWindowsSaves, file, refusal } from './scratch.js';

test('text gets a readable id and a title', () => {
  expect(parseTask({ prompt: '## Fix the café’s date parser ##\nIt drops weeks.' })).toMatchObject({
    id: expect.stringMatching(/^fix-the-cafe-s-date-parser-[0-9a-f]{8}$/),
    title: 'Fix the café’s date parser',
    done_when: { files: [], symbols: [] },
  });
});

test('any text has a short, plain id of its own, a printable title, and parses again unchanged', () => {
  const prompts = fc.string({ unit: 'binary', size: 'medium' }).filter((text) => text.trim() && !text.includes('\0'));
  fc.assert(
    fc.property(prompts, (prompt) => {
      const task = parseTask({ prompt });
      expect(task.id).toMatch(/^[a-z0-9][a-z0-9-]{0,40}$/);
      expect(task.title).toMatch(/^\P{Cc}{1,120}$/u);
      expect(parseTask({ prompt: `${prompt}\r\n` }).id).toBe(task.id);
      expect(parseTask({ prompt: `${prompt}\n.` }).id).not.toBe(task.id);
      expect(parseTask(task)).toEqual(task);
    }),
    { seed: 1, numRuns: 300, examples: [['\u001b'], ['<!-- a -->'], ['#']] },
  );
});

test.each(['../x', '$(reboot)', '--force', 'Größe 1', "it's"])('the id %s is kept', (id) => {
  expect(parseTask({ id, prompt: 'x' }).id).toBe(id);
});

test.each([
  [undefined, 'is missing'],
  [{}, '"prompt" is missing'],
  [{ prompt: ' \n' }, '"prompt" is blank'],
  [{ promt: 'x' }, 'unknown key "promt". Did you mean "prompt"?'],
  [{ prompt: 'x', id: 'a\u001b[2Jb' }, '"id" must be one line of printable characters'],
  [{ prompt: 'x', id: 'a'.repeat(201) }, '"id" is longer than 200'],
  [{ prompt: 'x', done_when: { files: ['../a'] } }, '"done_when.files[0]" must be a path inside the repository'],
  [{ prompt: 'x', done_when: { command: '' } }, '"done_when.command" is blank'],
])("a program's bad task is refused (%#)", async (input, problem) => {
  expect(await refusal(() => parseTask(input))).toContain(problem);
});

test("the limit on a task's text counts bytes", async () => {
  expect(parseTask({ prompt: 'é'.repeat(2 ** 19) }).prompt).toHaveLength(2 ** 19);
  expect(await refusal(() => parseTask({ prompt: `${'é'.repeat(2 ** 19)}.` }))).toContain('limit of 1 MiB');
  expect(await refusal(() => loadTask(file('a.md', 'x'.repeat(2 ** 20 + 1))))).toContain('limit of 1 MiB');
});

test("the manual's example loads, also as Windows saves it", async () => {
  const [, example] = /```markdown\n(.*?)```/s.exec(readFileSync(packageFile('docs/tasks.md'), 'utf8'));
  const path = file('WEEKS.MD', asWindowsSaves(example));
  expect(await loadTask(path)).toEqual({
    id: 'PARSE-12',
    title: 'Parse ISO weeks',
    prompt: 'Add `parseIsoWeek` to `src/week.ts`.\nIt takes `2026-W05` and gives that Monday.',
    needs: ['PARSE-11'],
    keywords: ['iso week'],
    done_when: { files: ['src/week.ts'], symbols: ['parseIsoWeek'], command: 'npm test -- week' },
    file: path,
  });
});

test("the id is the flag's, else the one written, else the file's name", async () => {
  expect((await loadTask(file('1.10.md', '---\nid: a\n---\nx'), { id: 'b' })).id).toBe('b');
  expect((await loadTask(file('1.10.md', '---\nid:\n---\nx'))).id).toBe('1.10');
  expect((await loadTask(file('cafe\u0301.md', 'x\n---\ny'))).id).toBe('café');
});

test.each([
  ['<!-- A comment,\nof two lines. -->\n\n---\nneeds: A # why\n---\nDo it.', { needs: ['A'], prompt: 'Do it.' }],
  ['# Weeks\n---\nneeds: A\n---\nDo it.', { needs: ['A'], title: 'Weeks', prompt: '# Weeks\nDo it.' }],
  ['---\nprompt: Do it.  # why\n  #needs: A\n---\n', { needs: [], prompt: 'Do it.' }],
  ['# Weeks\n---\nNote: a rule.\n\n---\nMore.', { prompt: '# Weeks\n---\nNote: a rule.\n\n---\nMore.' }],
])('front matter is told from what stands around it (%#)', async (text, task) => {
  expect(await loadTask(file('a.md', text))).toMatchObject(task);
});

test('YAML values are kept as typed, and one stands for a list', async () => {
  const yaml = 'id: 0042\nneeds: 1.10\nkeywords: [no, null, 1e3]\nprompt: 2026-01-02\ndone_when:\n  command: true';
  expect(await loadTask(file('a.YML', yaml))).toMatchObject({
    id: '0042',
    needs: ['1.10'],
    keywords: ['no', 'null', '1e3'],
    prompt: '2026-01-02',
    done_when: { command: 'true' },
  });
});

test.each([
  ['a.md', '', 'a.md: the file is empty'],
  ['a.md', '---\nid: a\nText', 'a.md:1: the front matter is never closed'],
  ['a.md', '---\nid: a\n---\n', 'a.md:3: the task has no text'],
  ['a.md', '---\nprompt: a\n---\nb', 'a.md:2: there is both a "prompt" and text'],
  ['a.md', '---\ndone_when:\n  file: a\n---\nx', 'a.md:3: unknown key "file". Did you mean "files"?'],
  ['a.md', '\n---\nid: a\nneeds: A, B\n---\nx', 'a.md:4: "needs" could be one item or several'],
  ['a.md', '---\ntitle: Fix: weeks\n---\nx', 'a.md:2: not valid YAML'],
  ['a.yaml', 'id: a\nprompt: Fix bug #12 first', 'a.yaml:2: YAML drops "#12 first" as a comment'],
  ['a.yaml', 'prompt: Use the colour #ff0000 for errors', 'a.yaml:1: YAML drops "#ff0000 for errors" as a comment'],
  ['a.yaml', 'prompt: Show the # of rows', 'a.yaml:1: YAML drops "# of rows" as a comment'],
  ['a.md', '---\nneeds: #12\n---\nx', 'a.md:2: YAML drops "#12" as a comment'],
  ['a.md', '+++\nneeds = ["A"]\n+++\nx', 'a.md:1: front matter between "+++" is TOML'],
  ['a.md', '<!-- a -->\n---\nid: a\nneds: b\n---\nx', 'a.md:4: unknown key "neds"'],
  ['a.yaml', 'prompt: x\ndone_when:\n  command: ! grep TODO a', 'a.yaml:3: YAML drops "!"'],
  ['a.yaml', 'prompt: a\nprompt: b', 'a.yaml:2: this key is repeated'],
  ['a.yaml', 'prompt: a\n---\nprompt: b', 'a.yaml:2: a second YAML document'],
  ['a.yaml', 'id:\u00A0a\nprompt: b', 'no-break space'],
  ['a.yaml', 'tasks: []', 'gaffer board'],
  ['a.json', '{"prompt": "a",\n "needs": ["b" "c"]}', 'a.json:2: not valid JSON. Look for a missing comma'],
])('a mistake in %s is named with its line (%#)', async (name, text, problem) => {
  expect(await refusal(() => loadTask(file(name, text)))).toContain(problem);
});
