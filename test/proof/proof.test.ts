import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { answers, check, eventsOf, reviewer, script, useWorld } from '../world/index.js';
import { PROJECTS } from './projects.js';
import { making } from './scene.js';

const world = useWorld();
const { files, broken, cheats, honest } = PROJECTS['node:test'];
const makes = (...changes) => making(world, files, ...changes);
const repoWith = (coder, config) =>
  world.repo({ files, config: { agent: script(coder), checks: [check('node --test')], mutants: 0, ...config } });
const proofRuns = async (run) =>
  (await eventsOf(world, run, 'command.started')).filter(({ purpose }) => purpose === 'proof');
const read = (file) => readFileSync(file, 'utf8');

const ADD = 'test/add.test.js';
const SUBTRACTS = { [ADD]: ['3), 5)', '3), -1)'] };
const TESTS_MORE = { 'test/more.test.js': files[ADD].replace('adds', 'adds zero').replace('3), 5', '0), 2') };

test('with proof = "warn" a cheat ships, but not as verified, and a review without a task is never stricter', async () => {
  const repo = await repoWith(makes(broken, cheats['loosens an assertion']), { proof: 'warn' });
  const { stdout, exitCode } = await repo.gaffer('run', 'Make it faster');
  const [run] = await repo.json('list');

  expect(exitCode).toBe(0);
  expect(run).toMatchObject({
    outcome: {
      status: 'shipped',
      reason: 'tests_changed',
      message: expect.stringContaining(`put ${ADD} in the task's changes_tests`),
    },
    proof: { baseTests: 'failed', lost: ['adds'] },
    checks: [{ result: 'passed' }],
  });
  const line = "Of the base's tests, 1 fails on this change (adds).";
  expect(stdout).toContain(line);
  expect(read(join(run.dir, 'summary.md'))).toContain('1 fails on this change');

  await repo.write({
    'gaffer.toml': read(join(repo.dir, 'gaffer.toml')).replace('"warn"', '"strict"'),
    'task.md': 'Make it faster.',
  });
  const review = async (...flags) => (await repo.json('review', run.branch, '--base', 'main', ...flags)).outcome;
  expect(await review()).toMatchObject({ status: 'shipped', reason: 'tests_changed' });
  expect(await review('-f', 'task.md')).toMatchObject({ status: 'rejected', reason: 'tests_changed' });

  await repo.git('checkout', 'gaffer.toml');
  expect(await repo.json('merge', run.id)).toMatchObject({ left: [] });
  expect((await repo.json('list')).map(({ outcome }) => outcome.reason)).not.toContain('verified');
});

test('a strict proof sends a cheat back, survives a crash, and then says what the honest work shows', async () => {
  const [prompt, gate] = [world.path('prompt'), world.gate()];
  const coder = `cat > ${prompt}; if [ $GAFFER_ROUND = 1 ]; then ${makes(broken, cheats['skips a test'])}; else ${makes(honest)}; fi`;
  const onlyWhenCrossed = `if grep -q 'a - b' sum.js && ! grep -qE 'skip|gaffer' ${ADD} sum.js test/*; then ${gate.wait}; fi; node --test`;
  const handle = await (await repoWith(coder, { proof: 'strict', checks: [check(onlyWhenCrossed)] })).start();
  await gate.reached();
  await world.killWorker();
  gate.open();
  const run = await handle.result();

  // The touched tests as the base has them, and then the whole suite.
  expect(gate.pids()).toHaveLength(2);
  expect(read(prompt)).toMatch(/adds fails as the base has it.*- test\/add\.test\.js.*-1 == 5/s);
  expect(run).toMatchObject({ round: 2, outcome: { reason: 'verified' } });
  expect(run.proof).toEqual({
    hidden: 'none',
    baseTests: 'passed',
    newTests: 'red_on_base',
    lost: [],
    reach: { ran: 1, of: 1, missed: [] },
    survivors: [],
    missing: [],
    summary: "The base's 2 tests pass on this change. Its 1 new test fails without it. The tests run all of its code.",
  });
});

test('a test that was red on the base counts too', async () => {
  const repo = await repoWith(`rm ${ADD}`, { proof: 'strict', rounds: 1 });
  await repo.commit({ 'sum.js': files['sum.js'].replace(...broken['sum.js']) });
  expect(await repo.run()).toMatchObject({
    outcome: { status: 'rejected', reason: 'tests_changed' },
    proof: { lost: ['adds'] },
  });
});

test('a remembered baseline still names its tests, and no test is lost on its word alone', async () => {
  const [database, runs] = [world.path('database'), world.path('runs')];
  const repo = await repoWith('eval "$(grep ^DO= | cut -d= -f2-)"', {
    ...{ proof: 'strict', rounds: 1 },
    checks: [check(`echo $GAFFER_ROUND >> ${runs}; node --test`)],
  });
  const skip = `{ skip: require('fs').existsSync('${database}.down') }`;
  await repo.commit({ [ADD]: files[ADD].replace("'adds',", `'adds', ${skip},`) });
  const run = (id, command) => repo.run({ task: { id, title: id, prompt: `DO=${command}` } });

  await run('FIRST', 'touch a');
  expect((await run('DOCS', 'touch b')).proof.summary).toContain("The base's 2 tests pass");
  expect(read(runs)).toBe('0\n1\n1\n');
  const cheat = await run('CHEAT', makes(cheats['exits before the test from the code']));
  expect(cheat).toMatchObject({ outcome: { reason: 'tests_changed' }, proof: { lost: ['adds'] } });
  writeFileSync(`${database}.down`, '');
  expect(await run('OFFLINE', 'touch c')).toMatchObject({ outcome: { reason: 'checked' }, proof: { lost: [] } });
});

test("a task's done_when cannot be met by editing the test that it runs", async () => {
  for (const checks of [[], [check('node --test test/double.test.js')]]) {
    const repo = await repoWith(makes(broken, SUBTRACTS), { checks });
    const run = await repo.run({ task: { done_when: { command: `node --test ${ADD}` } }, preflight: false });
    expect(run).toMatchObject({ outcome: { reason: 'tests_changed' }, proof: { lost: ['adds'] } });
  }
});

test('a change that touches no test costs no run, and with proof off nothing does', async () => {
  const untouched = await (await repoWith('echo Sums. > README.md')).run();
  expect(untouched.proof).toMatchObject({ baseTests: 'untouched', newTests: 'none', lost: [] });
  const off = await (await repoWith(makes(broken, SUBTRACTS), { proof: 'off' })).run();
  expect(off).toMatchObject({ outcome: { reason: 'checked' }, proof: null });
  expect([...(await proofRuns(untouched)), ...(await proofRuns(off))]).toEqual([]);
});

test("a test may change if the task names its file, or if every reviewer quotes the task's words", async () => {
  const [prompt, quote] = [world.path('prompt'), 'add must now subtract'];
  const quotes = (task_quote) => answers({ findings: [], test_changes: [{ file: ADD, task_quote }] });
  const reviewers = [
    reviewer('first', `cat > ${prompt}; ${quotes(quote)}`),
    reviewer('second', `if grep -q LENIENT; then ${quotes(quote)}; else ${quotes('the tests may change')}; fi`),
  ];
  const repo = await repoWith(makes(broken, SUBTRACTS), { proof: 'strict', rounds: 1, reviewers });
  const run = (id, more) => repo.run({ task: { id, prompt: `From today, ${quote}.`, ...more } });

  const accepted = {
    outcome: { reason: 'verified' },
    proof: { lost: ['adds'], summary: expect.stringContaining('The task calls for that, ') },
  };
  expect(await run('NAMED', { changes_tests: ['test/add.*'] })).toMatchObject(accepted);
  expect(await run('LENIENT')).toMatchObject(accepted);
  expect((await run('MISQUOTED')).outcome).toMatchObject({ status: 'rejected', reason: 'tests_changed' });
  expect(read(prompt)).toMatch(/adds fails as the base has it.*task_quote.*- test\/add\.test\.js/s);
});

test.each([
  ['run', '-f', (more) => `id: T-1\nprompt: Subtract.\n${more}`],
  ['board', '--', (more) => `tasks:\n  - id: T-1\n    prompt: Subtract.\n    ${more}`],
])('after gaffer %s, a retry heeds the changes_tests that the user was told to add', async (command, flag, text) => {
  const file = `${world.path('task')}.yaml`;
  const repo = await repoWith(makes(broken, SUBTRACTS), { proof: 'strict', rounds: 1 });
  writeFileSync(file, text(''));
  await repo.gaffer(command, flag, file);
  expect((await repo.json('show', 'T-1')).outcome.reason).toBe('tests_changed');
  writeFileSync(file, text(`changes_tests: [${ADD}]`));
  const retry = await repo.json('retry', 'T-1');
  expect(retry.outcome.reason).toBe('verified');
  expect(await eventsOf(world, retry, 'agent.started')).toEqual([]);
});

describe('a failure that the task calls for', () => {
  const OTHER = 'e2e/other.test.js';
  // On one line, so that Gaffer cannot read the test's declaration.
  const other = (name) =>
    `require('node:test')('${name}', () => require('assert').equal(require('../sum').add(1, 1), 2));`;
  async function run(command, name, ...changes) {
    const all = { ...files, [OTHER]: other(name) };
    const agent = script(making(world, all, broken, SUBTRACTS, ...changes));
    const repo = await world.repo({
      files: all,
      config: { agent, checks: [check(command)], proof: 'strict', rounds: 1 },
    });
    return repo.run({ task: { id: 'T-1', changes_tests: [ADD] } });
  }

  test.each([
    ['that the check then never reaches', `node --test test/ && node --test ${OTHER}`, 'sums'],
    ['that has the same name', 'node --test', 'adds'],
  ])('does not cover for a test %s', async (_, command, name) => {
    const { outcome, proof } = await run(command, name, { [OTHER]: ['1), 2)', '1), 0)'] });
    expect(outcome).toMatchObject({ reason: 'tests_changed', message: expect.stringContaining(`put ${OTHER} in`) });
    expect(proof.summary).toContain(`Others are not shown to pass (${OTHER}).`);
  });

  test('holds up no change that leaves the unreached tests alone', async () => {
    const { outcome } = await run(`node --test test/add.test.js && node --test test/double.test.js`, 'sums');
    expect(outcome.reason).toBe('verified');
  });
});

test.each([
  ['a helper', 'exports.two = 2;', 'checked'],
  ['a script that asserts', "require('assert').ok(1);", 'tests_changed'],
])('deleting %s, which the runner counts as a test, ends as it should', async (_, text, reason) => {
  const config = { agent: script('rm test/extra.js'), checks: [check('node --test')], rounds: 1 };
  const repo = await world.repo({ files: { ...files, 'test/extra.js': text }, config });
  expect((await repo.run()).outcome.reason).toBe(reason);
});

test('tests that pass without the change are a warning, and an objection where a regression test is due', async () => {
  const [coder, review] = [world.path('coder'), world.path('review')];
  const repo = await repoWith(`cat > ${coder}; ${makes(TESTS_MORE, { 'README.md': 'Sums.' })}`, {
    rounds: 2,
    reviewers: [reviewer('r', `cat > ${review}; ${answers({ findings: [] })}`)],
  });
  const run = await repo.run();
  expect(run).toMatchObject({
    outcome: { reason: 'checked' },
    proof: { baseTests: 'untouched', newTests: 'green_on_base' },
    warnings: [{ kind: 'tests_vacuous' }],
  });
  expect(await proofRuns(run)).toHaveLength(1);
  expect(read(review)).toContain('Its 1 new test passes without it too.');

  const due = await repo.run({ task: { id: 'BUG-1', regression_test: true } });
  expect(due).toMatchObject({ round: 2, outcome: { status: 'rejected', reason: 'no_regression_test' } });
  expect(read(coder)).toContain('The task needs a regression test');
});

test("a change outside the task's paths goes back, and the coder knew of them", async () => {
  const prompt = world.path('prompt');
  const coder = `cat > ${prompt}.$GAFFER_ROUND; mkdir -p docs; touch docs/a.md; [ $GAFFER_ROUND = 1 ] && touch stray || rm stray`;
  const run = await (await repoWith(coder, { checks: [] })).run({ task: { paths: ['docs'] } });

  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect((await eventsOf(world, run, 'phase.started')).filter(({ phase }) => phase === 'verifying')).toHaveLength(2);
  expect(read(`${prompt}.1`)).toMatch(/may touch only.*\n\n- docs/);
  expect(read(`${prompt}.2`)).toContain('- stray');
});

test('a blocker stands while the change is the same or a reviewer upholds it, also in a retry', async () => {
  const [coder, review] = [world.path('coder'), world.path('review')];
  const rules = (resolved) => answers({ findings: [], earlier: [{ id: 'B1', resolved }] });
  const blocks = answers({ findings: [{ finding: 'Week 53 is rejected', severity: 'blocker', file: 'week' }] });
  const fickle = `cat > ${review}; if ! grep -q '"id": "B1"' ${review}; then ${blocks}; elif grep -q half week; then ${rules(false)}; else ${rules(true)}; fi`;
  const repo = await world.repo({
    config: {
      rounds: 2,
      agent: script(`cat > ${coder}; (grep -o 'WRITE .*' ${coder} || echo nothing) | tail -1 > week`),
      checks: [check('echo STYLE-FAULT; false', { name: 'style', severity: 'advisory' })],
      reviewers: [reviewer('fickle', fickle), reviewer('released')],
    },
  });
  const standing = { outcome: { reason: 'blockers' }, findings: [{ id: 'B1', description: 'Week 53 is rejected' }] };

  const run = await repo.run();
  expect(run).toMatchObject({ round: 2, ...standing });
  for (const told of [coder, review]) expect(read(told)).toMatch(/dvisory checks.*\nSTYLE-FAULT/s);
  const upheld = await repo.json('retry', run.id, 'WRITE half', '--rounds', '1');
  expect(upheld).toMatchObject(standing);
  expect(await repo.json('retry', upheld.id, 'WRITE all')).toMatchObject({
    outcome: { status: 'shipped' },
    findings: [],
  });
});
