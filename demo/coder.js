// Stands in for a coding agent: it copies a prepared attempt into its worktree. The first one for TIME-2 has a bug that its tests never reach.
import { cp, readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const { GAFFER_TASK_ID: task, GAFFER_ROUND: round, GAFFER_PROMPT_FILE, GAFFER_QUESTION_FILE } = process.env;
const STEPS = {
  1: ['I follow the style of src/format.js.', 'Added parseDuration, with three tests.'],
  2: ['A test of bare numbers shows that they came back as text.', 'Fixed that, and kept the test.'],
  'TIME-3': ['Added workdays(), which counts eight hours as a day.'],
  'TIME-4': ['The README has an example of each function.'],
};

if (task === 'TIME-3' && !(await readFile(GAFFER_PROMPT_FILE, 'utf8')).includes('The answer')) {
  await writeFile(GAFFER_QUESTION_FILE, 'How many hours are there in a working day?');
  process.exit();
}

const attempt = task === 'TIME-2' ? round : task;
for (const step of STEPS[attempt]) {
  console.log(step);
  // Long enough for a person to read it in the live view.
  await sleep(900);
}
await cp(new URL(`attempts/${attempt}`, import.meta.url), '.', { recursive: true });
