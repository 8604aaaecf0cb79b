import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { answers, eventsOf, reviewer, script, useWorld } from '../world/index.js';
import { byRound, examiner, PROMPT, repoWith, testsOf, WORK, writes } from './scene.js';

const world = useWorld();
const task = { prompt: PROMPT };
const [HALF, THIRD, WRONG] = ['half', 'third', 'wrong'].map((name) => `test/exam-${name}.test.js`);
const SOUND = {
  [HALF]: ['halves any number', testsOf({ 'exam: halves': ['half(86420)', 43210] })],
  [THIRD]: ['divides by three', testsOf({ 'exam: thirds': ['third(6)', 2] })],
};
const MISTAKEN = { [WRONG]: ['halves any number', testsOf({ 'exam: rounds down': ['half(5)', 2] })] };
const rules = (upheld) =>
  reviewer('first', answers({ findings: [], exam: [HALF, THIRD, WRONG].map((file) => ({ file, upheld })) }));
const started = async (run, wanted) =>
  (await eventsOf(world, run, 'agent.started')).filter(({ role }) => role === wanted);
const promptOf = (run, { launch }) => readFileSync(join(run.dir, 'launches', launch, 'prompt.md'), 'utf8');

test("an upheld failure goes back as the task's words, and tests that break the rules are dropped", async () => {
  const tests = {
    ...SOUND,
    'test/idle.test.js': ['halves any number', testsOf({ idle: ['add(1, 1)', 2] })],
    'test/invented.test.js': ['rejects negative numbers', testsOf({ invented: ['half(-2)', null] })],
    'test/add.test.js': ['halves any number', testsOf({ edited: ['half(2)', 0] })],
  };
  const agent = byRound(WORK.overfit, WORK.half, WORK.right);
  const repo = await repoWith(world, { agent, examiner: examiner(tests), reviewers: [rules(true)] });
  const run = await repo.run({ task });

  expect(run).toMatchObject({ round: 3, outcome: { reason: 'verified' } });
  expect(run.exam.map(({ result }) => result)).toEqual(['passed', 'passed']);
  expect((await eventsOf(world, run, 'exam.written'))[0].dropped).toEqual([
    { file: 'test/invented.test.js', why: 'quotes words that are not in the task' },
    { file: 'test/add.test.js', why: 'is not a new file' },
    { file: 'test/idle.test.js', why: 'passes on the base' },
  ]);
  const [, second, third] = (await started(run, 'coder')).map((launch) => promptOf(run, launch));
  expect([second, third]).toEqual(
    ['"halves any number"', '"divides by three"'].map((it) => expect.stringContaining(it)),
  );
  expect(second + third).not.toMatch(/86420|exam-half|exam: /);
  expect(promptOf(run, (await started(run, 'reviewer'))[0])).toContain('half(86420)');
  expect(await started(run, 'examiner')).toHaveLength(1);
  expect(await repo.filesAt(run.branch)).not.toContain(HALF);
}, 300_000);

test('a wrong test costs no round: dismissed it counts for nothing, and with no reviewer it makes the work checked', async () => {
  const config = { agent: byRound(WORK.right), examiner: examiner({ ...SOUND, ...MISTAKEN }) };
  const [reviewed, alone] = [
    await repoWith(world, { ...config, reviewers: [rules(false)] }),
    await repoWith(world, config),
  ];
  const [dismissed, unruled] = await Promise.all([reviewed.run({ task }), alone.run({ task })]);
  expect(dismissed).toMatchObject({
    round: 1,
    outcome: { reason: 'verified' },
    exam: [{}, {}, { result: 'dismissed' }],
  });
  expect(unruled).toMatchObject({ round: 1, outcome: { reason: 'checked' }, proof: { missing: ['exam_failed'] } });
  expect(unruled.proof.summary).toContain(`It fails ${WRONG}, which tests "halves any number".`);

  expect((await alone.gaffer('exam', unruled.id)).stdout).toMatch(/# test\/exam-wrong.test.js \(failed\).*half\(5\)/s);
  const taken = await reviewed.json('exam', dismissed.id, '--take');
  expect(taken.outcome.reason).toBe('verified');
  expect((await reviewed.filesAt(taken.branch)).filter((file) => file.includes('exam'))).toEqual([HALF, THIRD]);
  expect((await eventsOf(world, taken, 'agent.started')).map(({ role }) => role)).toEqual(['reviewer']);
}, 300_000);

test("--examine starts the coder's kind beside the coder, in the sandbox, and its failure is only a warning", async () => {
  const [coder, exam] = [world.gate(), world.gate()];
  const roles = `if [ $GAFFER_ROLE = coder ]; then ${writes(WORK.right)}; ${coder.wait}; else ${exam.wait}; cat sum.js >&2; git branch >&2; exit 1; fi`;
  const repo = await repoWith(world, { agent: script(roles), proof: 'off', sandbox: { write: [world.dir] } });
  const handle = await repo.start({ task, examine: true });
  await Promise.all([coder.reached(), exam.reached()]);
  for (const gate of [coder, exam]) gate.open();
  const { outcome, warnings } = await handle.result();
  expect([outcome.status, warnings]).toMatchObject(['shipped', [{ kind: 'examiner_failed' }]]);
  expect(warnings[0].message).toContain('exports.add');
  expect(warnings[0].message).not.toMatch(/half|gaffer\//);
}, 300_000);
