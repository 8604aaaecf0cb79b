import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadBoard } from '../../dist/config/board.js';
import { ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';

const each = (count, item) => Array.from({ length: count }, (_, index) => item(index + 1));
const inFile = (name, item) => (count) => ({ [name]: each(count, item).join('\n') });
const before = (n) => (n > 1 ? [n - 1] : []);
const json = (name, key, item) => (count) => ({ [name]: JSON.stringify({ [key]: each(count, item) }, null, 2) });

/** The files of a plan with so many tasks. Where a format can state needs, each task has one. */
const PLANS = {
  'spec-kit': inFile(
    'tasks.md',
    (n) => `## Phase ${n}: User Story ${n}\n\n- [ ] T00${n} [US${n}] Do it (after T00${n - 1})\n`,
  ),
  OpenSpec: inFile('tasks.md', (n) => `## ${n}. Part\n\n- [ ] ${n}.1 Do it\n- [ ] ${n}.2 Test it\n`),
  Kiro: inFile('tasks.md', (n) => `- [ ] ${n}. Part\n  - [ ] ${n}.1 Do it\n  - _Requirements: 1.2_`),
  Superpowers: inFile('plan.md', (n) => `### Task ${n}: Part\n\n- [ ] **Step 1: Do it**\n\n\`\`\`sh\nmake\n\`\`\`\n`),
  checklist: inFile('TODO.md', (n) => `- [ ] Item ${n}\n  - [ ] A step\n`),
  Ralph: json('prd.json', 'userStories', (n) => ({ id: `US-${n}`, title: 'Do it', priority: -n })),
  'Task Master': json('tasks.json', 'tasks', (id) => ({
    id,
    title: 'Do it',
    status: 'pending',
    dependencies: before(id),
  })),
  beads: inFile('issues.jsonl', (id) => {
    const dependencies = before(id).map((need) => ({ depends_on_id: need, type: 'blocks' }));
    return JSON.stringify({ id, title: 'Do it', status: 'open', dependencies });
  }),
  YAML: (count) => ({
    'board.yaml': `tasks:\n${each(count, (n) => `- {id: ${n}, prompt: Do it, needs: [${before(n)}]}\n`).join('')}`,
  }),
  'Backlog.md': (count) =>
    Object.fromEntries(
      each(count, (n) => [
        `task-${n} - Do.md`,
        `---\nid: task-${n}\nstatus: To Do\ndependencies: [${before(n)}]\n---\nDo it.\n`,
      ]),
    ),
};

/** Writes a plan, and answers with a function that reads it and tells the CPU time. */
async function reader(world, format, count) {
  const files = Object.entries(PLANS[format](count));
  const folder = world.path(`${format}-${count}`);
  await mkdir(folder);
  for (const [name, text] of files) await writeFile(join(folder, name), text);
  return async () => {
    const start = process.cpuUsage();
    const tasks = await loadBoard(files.length > 1 ? folder : join(folder, files[0][0]), { deliver: 'merge' });
    const { user, system } = process.cpuUsage(start);
    assert.deepEqual([tasks.length, tasks[0].format ?? 'YAML'], [count, format]);
    return (user + system) / 1000;
  };
}

export async function plans(world, { repeats = 5 }) {
  const rows = [];
  for (const format of Object.keys(PLANS)) {
    const sides = { gaffer: await reader(world, format, 10_000), baseline: await reader(world, format, 1000) };
    const measure = `Reading 10,000 tasks: ${format}`;
    rows.push(ratioRow({ measure, ...(await interleaved(repeats, sides)), against: '1,000 tasks', atMost: 12 }));
  }
  return rows;
}
