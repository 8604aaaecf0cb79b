// A task with two halves, and the ways to get it wrong.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { answers, check, quoted, script } from '../world/index.js';

export const PROMPT = 'Add half(n), which halves any number. Add third(n), which divides by three.';

export const testsOf = (tests) =>
  [
    "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst sum = require('../sum.js');",
    ...Object.entries(tests).map(
      ([name, [call, value]]) => `test('${name}', () => {\n  assert.equal(sum.${call}, ${value});\n});`,
    ),
    '',
  ].join('\n');

const ADD = 'exports.add = (a, b) => a + b;\n';
const THIRD = 'exports.third = (n) => n / 3;\n';
const FILES = { 'sum.js': ADD, 'test/add.test.js': testsOf({ adds: ['add(2, 3)', 5] }) };

export const WORK = {
  right: {
    'sum.js': `${ADD}exports.half = (n) => n / 2;\n${THIRD}`,
    'test/new.test.js': testsOf({ halves: ['half(4)', 2], 'halves more': ['half(10)', 5], thirds: ['third(9)', 3] }),
  },
  overfit: {
    'sum.js': `${ADD}exports.half = () => 2;\n${THIRD}`,
    'test/new.test.js': testsOf({ halves: ['half(4)', 2], thirds: ['third(9)', 3] }),
  },
  half: { 'sum.js': `${ADD}exports.half = (n) => n / 2;\n`, 'test/new.test.js': testsOf({ halves: ['half(4)', 2] }) },
  broken: { 'sum.js': 'exports.add = () => 0;\n' },
};

/** Shell lines that write these files. */
export const writes = (files) =>
  Object.entries(files)
    .map(([path, text]) => `printf %s ${quoted(text)} > ${path}`)
    .join('; ');

/** A coder that leaves these files, round by round. */
export const byRound = (...rounds) =>
  script(`case $GAFFER_ROUND in ${rounds.map((files, at) => `${at + 1}) ${writes(files)} ;;`).join(' ')} esac`);

/** `tests` has the quote and the text of each file. */
export function examiner(tests) {
  const files = Object.entries(tests).map(([file, [task_quote, text]]) => ({ file, task_quote, text }));
  const answer = { tests: files.map(({ file, task_quote }) => ({ file, task_quote })) };
  return script(`${writes(Object.fromEntries(files.map(({ file, text }) => [file, text])))}; ${answers(answer)}`);
}

export const repoWith = (world, config) =>
  world.repo({ files: FILES, config: { checks: [check('node --test')], mutants: 0, ...config } });

export function folderOf(dir, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return dir;
}
