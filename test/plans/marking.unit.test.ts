import { lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadBoard } from '../../src/config/board.js';
import { markFinished } from '../../src/config/write-back.js';
import { asWindowsSaves, file, folder } from '../config/scratch.js';
import { SAMPLES } from './samples.js';

const load = (path) => loadBoard(path, { deliver: 'merge' });
const read = (path) => readFileSync(path, 'utf8');
const boxes = (...words) => words.map((word) => [`[ ] ${word}`, `[x] ${word}`]);

const own = (name, text, path = '.') => ({ path, files: { [name]: text } });
const CASES = {
  ...SAMPLES,
  checklist: own('TODO.md', '- [ ] Oné\n- [ ] Two\n  - [ ] Step\n', 'TODO.md'),
  'front matter': own('A.md', '---\ntitle: Parse # why\n---\nDo it.\n'),
  'bare Markdown': own('A.md', 'Do it.'),
  'a YAML task': own('A.yaml', 'prompt: |\n  Do it.\n'),
  'a YAML board': own('b.yaml', 'tasks:\n  - prompt: One\n  - id: B # why\n    prompt: Two\n', 'b.yaml'),
  'a task without an id': own('b.yaml', 'tasks:\n  - prompt: One\n', 'b.yaml'),
  'a JSON board': own('b.json', '{"tasks": [{"id": 1, "prompt": "One"}]}', 'b.json'),
};

/** What marking the last task replaces. */
const MARKS = {
  'Backlog.md': [
    ["'In Progress'", 'Done'],
    ['AC:END -->\n', 'AC:END -->\n\nDone as of abc1234.\n'],
  ],
  'Task Master': [['"in-progress"', '"done"']],
  Ralph: [['false,\n\t\t\t"notes": ""', 'true,\n\t\t\t"notes": "Done as of abc1234."']],
  'spec-kit': boxes('T005'),
  OpenSpec: boxes('2.1', '2.2'),
  Kiro: boxes('2. ', '2.1'),
  Superpowers: boxes('**Step 1: Quote', '**Step 2'),
  checklist: boxes('Two', 'Step'),
  'front matter': [['why\n', 'why\nfinished: abc1234\n']],
  'bare Markdown': [['Do', '---\nfinished: abc1234\n---\nDo']],
  'a YAML task': [['prompt', 'finished: abc1234\nprompt']],
  'a YAML board': [['prompt: Two', 'finished: abc1234\n    prompt: Two']],
  'a task without an id': [['prompt', 'finished: abc1234\n    prompt']],
  'a JSON board': [['"prompt"', '"finished": "abc1234", "prompt"']],
};

test.each(Object.entries(MARKS))('%s is marked, and every other byte stays', async (name, marks) => {
  const { files, path } = CASES[name];
  const windows = name === 'bare Markdown' ? (text) => `\uFEFF${text}` : asWindowsSaves;
  for (const saved of [(text) => text, windows]) {
    const root = folder(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)])));
    const task = (await load(join(root, path))).at(-1);
    const before = files[task.file.slice(root.length + 1)];

    expect([await markFinished(task, 'abc1234'), await markFinished(task, 'def5678')]).toEqual([undefined, undefined]);
    expect(read(task.file)).toBe(saved(marks.reduce((text, [from, to]) => text.replace(from, to), before)));
    expect((await load(join(root, path))).find(({ id }) => id === task.id).finished).toBeTruthy();
  }
});

test('a file is marked as it is now, through its link and with its mode', async () => {
  const real = file('real.md', '- [ ] One\n  - [ ] Step\n');
  const link = join(folder(), 'TODO.md');
  symlinkSync(real, link);
  const [task] = await load(link);
  const { mode } = statSync(real);
  writeFileSync(real, '- [ ] Added\r\n- [ ] One\n  - [x] Step\n');
  await markFinished(task, 'abc1234');

  expect(read(real)).toBe('- [ ] Added\r\n- [x] One\n  - [x] Step\n');
  expect([lstatSync(link).isSymbolicLink(), statSync(real).mode]).toEqual([true, mode]);
});

test.each([
  ['TODO.md', '- [ ] One\n  Details.\n', 'TODO.md'],
  ['A.md', 'Details.\n', '.'],
])('a task in %s that asks for more by now is not marked', async (name, text, path) => {
  const [task] = await load(join(folder({ [name]: text }), path));
  const reworded = text.replace('Details', 'More');
  writeFileSync(task.file, reworded);

  expect(await markFinished(task, 'abc1234')).toContain('reworded');
  expect(read(task.file)).toBe(reworded);
});
