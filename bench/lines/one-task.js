import assert from 'node:assert/strict';
import { quoted } from '../../test/world/scripts.js';
import { coderTaking, Project } from '../project.js';
import { ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';
import { CLAMP, CLAMPS } from './evidence.js';

const testOf = (name, tests) => `const assert = require('node:assert');
const { test } = require('node:test');
const code = require('../lib/${name}.js');
${tests}`;

const TESTED = {
  'lib/plus.js': 'exports.plus = (a, b) => a + b;\n',
  'test/plus.test.js': testOf('plus', "test('adds', () => assert.equal(code.plus(1, 2), 3));\n"),
};

async function besideScript(world, { measure, atMost, repeats = 5, ...options }) {
  const project = await Project.create(world, options);
  await project.warmUp();
  const sides = { gaffer: () => project.gaffer(), baseline: () => project.script() };
  const medians = await interleaved(repeats, sides, { before: () => project.advance() });
  return ratioRow({ measure, ...medians, against: 'the script', atMost });
}

export async function oneTask(world, { seconds, repeats }) {
  const measure = `One task with a ${seconds} s coder and one check`;
  return [await besideScript(world, { measure, atMost: 1.25, repeats, coder: coderTaking(seconds) })];
}

export async function sandboxedTask(world, { seconds, repeats }) {
  const options = { repeats, coder: coderTaking(seconds), config: { sandbox: true } };
  const measure = `One task with a ${seconds} s coder and one check, sandboxed`;
  return [await besideScript(world, { ...options, measure, atMost: 1.3 })];
}

/** Each mutant is one more run of the check, so the cost grows with the change. */
const CHANGES = {
  'a function of one line': [
    'exports.twice = (value) => value * 2;\n',
    "test('doubles', () => assert.equal(code.twice(3), 6));\n",
  ],
  'a function of three branches': [CLAMP, CLAMPS],
};

export async function provedTask(world, { seconds, repeats }) {
  const rows = [];
  for (const [what, [code, tests]] of Object.entries(CHANGES)) {
    const edit = `printf %s ${quoted(code)} > lib/new.js; printf %s ${quoted(testOf('new', tests))} > test/new.test.js`;
    const options = { edit, coder: `sleep ${seconds}; ${edit}`, check: 'node --test', sources: TESTED };
    const measure = `One task with a ${seconds} s coder that adds ${what} and its test, sandboxed and verified`;
    rows.push(await besideScript(world, { ...options, measure, atMost: 1.5, repeats, config: { sandbox: true } }));
  }
  for (const { outcome } of await world.client.list({ limit: Infinity })) assert.equal(outcome.reason, 'verified');
  return rows;
}
