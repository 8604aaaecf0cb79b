import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loadBoard } from '../../src/config/board.js';
import { loadTask } from '../../src/config/task-file.js';
import { asWindowsSaves, file, folder, refusal } from '../config/scratch.js';
import { SAMPLES } from './samples.js';

const load = (path, more = {}) => loadBoard(path, { deliver: 'merge', ...more });

test.each(Object.entries(SAMPLES))('%s is read with its order and its finished tasks', async (format, sample) => {
  for (const saved of [(text) => text, asWindowsSaves]) {
    const root = folder(Object.fromEntries(Object.entries(sample.files).map(([name, text]) => [name, saved(text)])));
    const notices = [];
    const tasks = await load(join(root, sample.path), { notice: (text) => notices.push(text) });

    expect(notices[0]).toContain(`in the ${format} format`);
    expect(Object.fromEntries(tasks.map(({ id, needs }) => [id, needs]))).toEqual(sample.needs);
    expect(tasks.filter(({ finished }) => finished).map(({ id }) => id)).toEqual(sample.finished);
    expect(tasks.at(-1).background?.includes('THE GOAL')).toBe(sample.background);
  }
});

test('each outermost box of a checklist is a task, with what is under it', async () => {
  const tasks = await load(
    file('TODO.md', 'THE GOAL\n\n- [x] Old\n- [ ] New\n  Details.\n  - [ ] A step\n\n> - [ ] Quoted\n'),
  );

  expect(tasks).toMatchObject([
    { title: 'Old', finished: 'yes', needs: [] },
    {
      title: 'New',
      prompt: 'New\n\nDetails.\n- [ ] A step',
      needs: [],
      background: expect.stringContaining('THE GOAL'),
    },
  ]);
});

test("a tool's own folder is read, whatever else it keeps there", async () => {
  const line = JSON.stringify({ id: 'bd-1', title: 'Parse', status: 'open' });
  const root = folder({ '.beads/issues.jsonl': line, '.beads/BD_GUIDE.md': 'How to use it.' });

  expect(await load(join(root, '.beads'))).toMatchObject([{ id: 'bd-1' }]);
});

test('what is ambiguous names the choice, and the choice is then followed', async () => {
  const list = { tasks: [1, 2].map((id) => ({ id, title: `Item ${id}`, status: 'pending' })) };
  const path = file('tasks.json', JSON.stringify({ web: list, mobile: list }));

  expect(await refusal(() => load(path))).toContain('Choose one with --tag: "web", "mobile"');
  expect(await refusal(() => loadTask(path, { tag: 'web' }))).toContain('choose one with --id: "web-1", "web-2"');
  expect(await loadTask(path, { tag: 'web', id: 'web-2' })).toMatchObject({ title: 'Item 2' });
});

test("Gaffer's own format still refuses a misspelt key, also in a task that has checkboxes", async () => {
  const text = '---\nneds: [A]\n---\nDo it.\n\n- [ ] A step\n';

  expect(await refusal(() => loadTask(file('B.md', text)))).toContain('Did you mean "needs"?');
  expect(await refusal(() => load(folder({ 'B.md': text })))).toContain('Did you mean "needs"?');
});
