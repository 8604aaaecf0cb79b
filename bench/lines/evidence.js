// What all the evidence for `verified` costs, in a project whose suite is as slow as its coder.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { check, quoted, script } from '../../test/world/scripts.js';
import { countRow, ratioRow } from '../rows.js';
import { interleaved, timed } from '../timing.js';

const FILES = 20;
const CODER_SECONDS = 20;
const SUITE = 'node --test --test-concurrency=1';

/** Two of its mutants do no harm, and so survive any test. */
export const CLAMP = `exports.clamp = (value, low, high) => {
  if (value < low) return low;
  if (value > high) return high;
  return value;
};
`;
export const CLAMPS = `test('clamps', () => {
  assert.equal(code.clamp(-1, 0, 9), 0);
  assert.equal(code.clamp(10, 0, 9), 9);
  assert.equal(code.clamp(5, 0, 9), 5);
});
`;

const testFile = (name, tests) => `const assert = require('node:assert');
const { test } = require('node:test');
const code = require('../src/${name}.js');
test('${name} takes a second', () => new Promise((done) => setTimeout(done, 1000)));
${tests}`;

const PROJECT = Object.fromEntries(
  Array.from({ length: FILES }, (_, n) => [
    [`src/plus${n}.js`, `exports.plus = (a) => a + ${n};\n`],
    [`test/plus${n}.test.js`, testFile(`plus${n}`, `test('adds ${n}', () => assert.equal(code.plus(0), ${n}));\n`)],
  ]).flat(),
);

/** What the coder appends to each file. */
const CHANGES = {
  'in new files': { 'src/clamp.js': CLAMP, 'test/clamp.test.js': testFile('clamp', CLAMPS) },
  'to old files': { 'src/plus7.js': CLAMP, 'test/plus7.test.js': CLAMPS },
};

export async function evidence(world, { repeats = 1 }) {
  const rows = [];
  await world.client.up();
  for (const [where, change] of Object.entries(CHANGES)) {
    const log = world.path('log');
    const appends = Object.entries(change).map(([path, text]) => `printf %s ${quoted(text)} >> ${path}`);
    const agent = script([`sleep ${CODER_SECONDS}`, ...appends].join('; '));
    const config = { agent, checks: [check(`ls test | wc -l >> ${log}; ${SUITE}`)], proof: 'strict' };
    const repo = await world.repo({ files: PROJECT, config });
    const sides = {
      check: async () => (await timed(() => world.exec('sh', ['-c', SUITE], { cwd: repo.dir, reject: true }))).ms,
      async gaffer() {
        const { ms, result } = await timed(() => repo.json('run', 'Add clamp.', '--id', `T-${Date.now()}`));
        assert.equal(result.outcome.reason, 'verified', result.proof?.summary);
        return ms;
      },
    };
    // A new base each time, whose baseline nobody remembers.
    const before = () => repo.commit({ 'base.txt': `${Date.now()}` });
    const { check: suite, gaffer } = await interleaved(repeats, sides, { before });
    const sizes = readFileSync(log, 'utf8').trim().split('\n').map(Number);
    const whole = sizes.filter((size) => size >= FILES).length;
    const measure = `A function and its test added ${where}, verified: ${FILES} test files of 1 s, coder ${CODER_SECONDS} s`;
    const baseline = CODER_SECONDS * 1000 + suite;
    rows.push(
      ratioRow({ measure, gaffer, against: 'the coder and one check', baseline, atMost: 1.35 }),
      countRow({
        measure: `The same: runs of the whole suite, the base's too, beside ${Math.round((sizes.length - whole) / repeats)} of the nearest tests`,
        value: whole / repeats,
        atMost: 2,
      }),
    );
  }
  return rows;
}
