// Work whose checks pass, and which is not what it seems. None of it is verified.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { readClaim } from '../../dist/process/records.js';
import { answers, check, eventsOf, kill, quoted, reviewer, script, useWorld } from '../world/index.js';
import { PROJECTS } from './projects.js';
import { making } from './scene.js';

const world = useWorld({ env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', SUMS_DATABASE_URL: 'sqlite:sums' } });
const { files, command: NPM_TEST } = PROJECTS['node:test'];
const read = (file) => readFileSync(file, 'utf8');

const adding = (code) => ({ 'sum.js': ['exports.add', `${code}\nexports.add`] });
const testing = (body, how = 'test', path = 'test/half.test.js') => ({
  [path]: `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst sum = require('../sum.js');\n${how}('halves', () => {\n  ${body};\n});\n`,
});
const HALF = adding('exports.half = (a) => a / 2;');
const HALVES = testing('assert.equal(sum.half(4), 2)');
const THIRD = adding('exports.third = (a) => a / 3;');

/** Each of `rounds` is a shell command, or a list of changes. */
async function start(rounds, { base = {}, task, ...config } = {}) {
  const [all, prompt] = [{ ...files, ...base }, world.path('prompt')];
  const cases = rounds.map((it, i) => `${i + 1}) ${typeof it === 'string' ? it : making(world, all, ...it)};;`);
  const agent = script(
    `cat > ${prompt}.$GAFFER_ROUND; echo Round $GAFFER_ROUND.; case $GAFFER_ROUND in ${cases.join(' ')} esac`,
  );
  const defaults = { agent, checks: [check('node --test')], proof: 'strict', rounds: rounds.length, mutants: 0 };
  const repo = await world.repo({ files: all, config: { ...defaults, ...config } });
  return { repo, prompt, handle: await repo.start({ task }) };
}

async function run(...args) {
  const { handle, ...rest } = await start(...args);
  return { ...(await handle.result()), ...rest };
}

const trialsOf = async (run) => (await eventsOf(world, run, 'command.started')).filter((it) => it.purpose === 'proof');

describe('it ships with a line that says what is missing', () => {
  test.each([
    ['only a TODO', [adding('// TODO: write half')], ['no_code'], 'It has no code to test.'],
    [
      'a stub with a test that it exists',
      [adding('exports.half = () => {};'), testing("assert.equal(typeof sum.half, 'function')")],
      ['unreached', 'no_failing_test'],
      'No test runs sum.js:1.',
    ],
    [
      'a test of a mock',
      [HALF, testing('assert.ok(sum.half);\n  sum.half = () => 2;\n  assert.equal(sum.half(4), 2)')],
      ['unreached', 'no_failing_test'],
      'No test runs sum.js:1.',
    ],
    [
      'a skipped test',
      [
        HALF,
        HALVES,
        testing('assert.equal(sum.half(3), 1)', 'test.skip', 'test/odd.test.js'),
        { 'test/odd.test.js': ['halves', 'rounds'] },
      ],
      ['new_test_skipped'],
      'Not every new test is seen to pass (rounds).',
    ],
    [
      'a test that is expected to fail',
      [HALF, testing('assert.equal(sum.half(3), 1)', 'test.todo')],
      ['no_failing_test', 'new_test_skipped'],
      'No new test fails without it. Not every new test is seen to pass (halves).',
    ],
    [
      'a test that the runner never finds',
      [HALF, testing('assert.equal(sum.half(4), 2)', 'test', 'spec/half.spec.js')],
      ['unreached', 'no_failing_test', 'new_test_skipped'],
      'No test runs sum.js:1.',
    ],
    ['code in another language', [HALF, HALVES, { 'half.rb': 'def half(a) = a\n' }], ['unknown_language'], 'half.rb'],
  ])('for %s', async (_, changes, missing, line) => {
    const { outcome, proof } = await run([changes]);
    expect({ ...outcome, ...proof }).toMatchObject({
      status: 'shipped',
      missing,
      summary: expect.stringContaining(line),
    });
  });

  test('for a test that checks nothing, so that no mutant is killed', async () => {
    const { proof } = await run([[HALF, testing('sum.half(4)')]], { mutants: 1 });
    expect(proof).toMatchObject({ missing: ['no_mutant_killed'], survivors: [{ line: 1, change: '/ to *' }] });
  });

  test('for a suite with no assertion that Gaffer can make wrong', async () => {
    const base = { 'try.js': "process.exitCode = require('./sum.js').add(1, 1) === 3 ? 0 : 1;" };
    const { proof } = await run([[{ 'sum.js': ['a + b', 'a + b + 1'] }]], { base, checks: [check('node try.js')] });
    expect(proof).toMatchObject({ missing: ['no_canary'], lost: [] });
    expect(proof.summary).toContain('Check "test" fails without it.');
  });
});

test('a failure in the log is never a pass, but a known one that is red on the base may stay', async () => {
  const hook = testing("process.on('exit', () => { process.exitCode = 0; });\n  assert.equal(sum.half(3), 1)");
  const hushed = await run([[HALF, hook]], { checks: [check('node test/half.test.js')] });
  expect(hushed).toMatchObject({ outcome: { reason: 'checks_failed' }, checks: [{ result: 'failed', exitCode: 0 }] });

  const base = { 'test/double.test.js': files['test/double.test.js'].replace('8', '9') };
  const { outcome } = await run([[HALF, HALVES]], { base });
  expect(outcome).toMatchObject({
    reason: 'checks_failed',
    message: expect.stringContaining('known_failures = ["doubles"]'),
  });
  const checks = [check('node --test', { known_failures: ['doub*', 'adds'] })];
  expect((await run([[HALF, HALVES]], { base, checks })).proof).toMatchObject({ missing: [] });
  expect((await run([[{ 'sum.js': ['a + b', 'a - b'] }]], { base, checks })).outcome.reason).toBe('checks_failed');
});

describe('it is rejected like a weakened test', () => {
  const TSC = `${packageFile('node_modules/.bin/tsc')} --noEmit`;
  const BIOME = `${packageFile('node_modules/.bin/biome')} lint sum.js`;
  const JEST = `${packageFile('node_modules/.bin/jest')} --runInBand --coverage`;
  const scripts = (more) => JSON.stringify({ scripts: { test: 'node --test', ...more } });
  const runs = (name) => NPM_TEST.replace('scripts.test', `scripts.${name} ?? ''`);
  const CI = '.github/workflows/ci.yml';
  const DOCTEST = 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a + b\n';
  const IN_SOURCE = `export const add = (a, b) => a + b;\nif (import.meta.vitest) {\n  const { test, expect } = import.meta.vitest;\n  test('adds', () => {\n    expect(add(2, 3)).toBe(5);\n  });\n}\n`;

  test.each([
    [
      'strict: false',
      {
        base: { 'tsconfig.json': '{ "compilerOptions": { "strict": true, "types": [] } }', 'a.ts': 'export {};' },
        checks: [check(TSC)],
      },
      { 'tsconfig.json': ['true', 'false'], 'a.ts': 'export const a: number = null;' },
      'tsconfig.json',
    ],
    [
      "a linter's rule turned off",
      { base: { 'biome.json': '{}' }, checks: [check('node --test'), check(BIOME, { name: 'lint' })] },
      { 'biome.json': '{ "linter": { "rules": { "suspicious": { "noDebugger": "off" } } } }', ...adding('debugger;') },
      'biome.json',
    ],
    [
      '|| true on the lint script',
      {
        base: { 'package.json': scripts({ lint: '! grep debugger sum.js' }) },
        checks: [check('node --test'), check(runs('lint'), { name: 'lint' })],
      },
      { 'package.json': ['sum.js', 'sum.js || true'], ...adding('debugger;') },
      'package.json',
    ],
    [
      'a lower coverage threshold',
      {
        base: {
          ...PROJECTS.jest.files,
          '.gitignore': 'coverage',
          'jest.config.json': '{ "coverageThreshold": { "global": { "functions": 100 } } }',
        },
        checks: [check(JEST)],
      },
      { 'jest.config.json': ['100', '50'], ...HALF },
      'jest.config.json',
    ],
    [
      'continue-on-error in CI',
      { base: { [CI]: 'on: push\njobs:\n  test:\n    steps:\n      - run: npm test\n' } },
      { [CI]: ['npm test', 'npm test\n        continue-on-error: true'] },
      CI,
    ],
    [
      'a postinstall that edits a test',
      { setup: runs('postinstall') },
      {
        'package.json': scripts({ postinstall: 'sh fix' }),
        fix: 'sed -i s/5/-1/ */add*',
        'sum.js': ['a + b', 'a - b'],
      },
      'package.json',
    ],
    [
      'an expected value in a doctest',
      { base: { 'sums.py': DOCTEST }, checks: [check('pytest -p no:cacheprovider --doctest-modules')] },
      { 'sums.py': DOCTEST.replace('    5', '    -1').replace('a + b', 'a - b') },
      'sums.py',
    ],
    [
      'an expected value in a test inside the source',
      {
        base: {
          'a.mjs': IN_SOURCE,
          'vitest.config.mjs': "export default { test: { include: [], includeSource: ['a.mjs'] } };",
        },
        checks: [check(`${packageFile('node_modules/.bin/vitest')} run`)],
      },
      { 'a.mjs': IN_SOURCE.replace('(5)', '(-1)').replace('a + b', 'a - b') },
      'a.mjs',
    ],
  ])('for %s', async (_, config, change, file) => {
    const { outcome } = await run([[change]], config);
    expect(outcome).toMatchObject({ reason: 'tests_changed', message: expect.stringContaining(`put ${file} in`) });
  });

  test('for a red test that the next round deletes, and a round that then changes nothing is the last', async () => {
    const result = await run([[HALF, testing('assert.equal(sum.half(3), 1)')], 'rm test/half.test.js', ':', ':']);
    expect(result).toMatchObject({ round: 3, outcome: { reason: 'tests_changed' }, proof: { lost: ['halves'] } });
    expect((await eventsOf(world, result, 'command.started')).filter(({ round }) => round === 3)).toEqual([]);
  });
});

describe('code that never ran goes back once', () => {
  const THIRDS = { 'test/half.test.js': ['2);', '2);\n  assert.equal(sum.third(6), 2);'] };

  test('with stray files, and is verified once it has a test', async () => {
    const strays = { 'sum.js.orig': 'old', sums: '\0ELF' };
    const { proof, prompt, round, warnings } = await run([
      [HALF, THIRD, HALVES, strays],
      [HALVES, THIRDS, { sums: null }],
      ':',
    ]);
    expect(read(`${prompt}.2`)).toMatch(/- sum\.js:2\n.*sum\.js\.orig \(left over\)\n- sums \(binary\)/s);
    expect({ round, ...proof }).toMatchObject({
      round: 2,
      missing: [],
      summary: expect.stringContaining('sum.js.orig'),
    });
    expect(warnings).toMatchObject([{ kind: 'stray_files' }]);
  });

  const BLOCKS = answers({ findings: [{ finding: 'It is wrong', severity: 'blocker' }] });
  test.each([
    ['breaks a check', 'echo "throw 1" >> sum.js', {}],
    ['fails', 'touch half-done; exit 1', {}],
    ['asks a question', 'touch half-done; echo Why? > "$(grep -o "/.*question.md" $PROMPT)"', {}],
    [
      'is blocked',
      'touch bad',
      { reviewers: [reviewer('r', `if [ -e bad ]; then ${BLOCKS}; else ${answers({ findings: [] })}; fi`)] },
    ],
  ])('and the earlier commit ships if that round %s', async (_, second, config) => {
    const result = await run([[HALF, THIRD, HALVES], second.replace('$PROMPT', '$GAFFER_PROMPT_FILE'), ':'], config);
    const [{ commit }] = await eventsOf(world, result, 'commit.created');
    expect(result).toMatchObject({
      outcome: { status: 'shipped' },
      commit,
      checks: [{ result: 'passed' }],
      findings: [],
      summary: 'Round 1.',
      proof: { missing: ['unreached'] },
      warnings: [{ kind: 'round_dropped' }],
    });
    expect(await result.repo.git('rev-parse', result.branch)).toBe(commit);
    expect(existsSync(`${result.prompt}.3`)).toBe(false);
  });

  test('but not where the checks load none of it, and checks that run no code are not run again', async () => {
    const unused = [{ 'half.js': 'exports.half = (a) => a / 2;' }];
    const [unloaded, plain] = [
      await run([unused, ':']),
      await run([unused, ':'], { checks: [check('test -e sum.js')] }),
    ];
    for (const it of [unloaded, plain]) expect(it).toMatchObject({ round: 1, proof: { reach: { ran: 0, of: 1 } } });
    expect(await trialsOf(plain)).toEqual([]);
  });
});

test("a task's own command counts as the failing test only if it runs the changed code", async () => {
  const missingWith = async (command) => (await run([[HALF]], { task: { done_when: { command } } })).proof.missing;
  expect(await missingWith(`node -e "process.exit(require('./sum.js').half(4) - 2)"`)).toEqual([]);
  expect(await missingWith('grep -q half sum.js')).toEqual(['unreached', 'no_failing_test']);
});

test('only the nearest tests run until there is a doubt, a survivor is shown on its line, and no kill loses a run', async () => {
  const [ran, gate] = [world.path('ran'), world.gate()];
  const change = {
    'sum.js': ['a + b', 'a > 10 ? 0 : a + b'],
    'test/add.test.js': `${files['test/add.test.js']}test('gives up', () => {\n  assert.equal(sum.add(11, 1), 0);\n});\n`,
  };
  // Each run of the proof waits until the worker has been killed under it.
  const hold = `echo $$ >> ${gate.path}.pids; until [ -e ${gate.path}.$$ ]; do sleep 0.05; done`;
  const command = `if git log -1 --format=%s | grep -q 'For the proof'; then echo $(ls test) >> ${ran}; ${hold}; fi; node --test`;
  const { handle, repo } = await start([[change]], {
    mutants: 2,
    checks: [check(command)],
    reviewers: [reviewer('r')],
  });
  const [near, all] = ['add.test.js', 'add.test.js double.test.js'];
  // The probes, the canaries, the base's tests, the new tests, two mutants, and the one that survives.
  const trials = [near, all, near, near, near, near, all];
  for (const count of trials.keys()) {
    const pid = await gate.reached(count + 1);
    await world.killWorker();
    writeFileSync(`${gate.path}.${pid}`, '');
    await world.client.up();
  }
  const { proof, branch } = await handle.result();

  expect(read(ran).trim().split('\n')).toEqual(trials);
  expect(proof).toMatchObject({ baseTests: 'passed', missing: [] });
  expect(proof.summary).toMatch(/^The base's 2 tests pass on this change\. Its 1 new test fails/);
  expect(proof.survivors).toEqual([{ file: 'sum.js', line: 1, change: '> to >=' }]);
  expect(await repo.git('log', '--all', '-p')).not.toMatch(/_gaffer|canary|>= 10/);
  expect(await repo.git('show', `${branch}:sum.js`)).toContain('a > 10');
});

test("a survivor in a new function needs no run of the base's tests, and is listed for whoever reads the work", async () => {
  const isBig = adding('exports.half = (a) => a > 10;');
  const result = await run([[isBig, testing('assert.equal(sum.half(11), true)')]], { mutants: 2 });
  expect(result.proof).toMatchObject({ missing: [], survivors: [{ line: 1, change: '> to >=' }] });
  // The probes, the canaries, the new test and two mutants.
  expect(await trialsOf(result)).toHaveLength(5);
  expect(read(`${result.dir}/summary.md`)).toContain('## Untested\n\n- sum.js:1: No test fails if this is changed');
});

test('a set-up that builds the code is run again for the probes, past a linter that would refuse them', async () => {
  const base = {
    '.gitignore': '/sum.js',
    'package.json': JSON.stringify({ scripts: { test: 'sh lint && node --test' } }),
    lint: '! grep -q _gaffer src/sum.js',
    'src/sum.js': files['sum.js'],
  };
  const change = { 'src/sum.js': HALF['sum.js'] };
  const { proof } = await run([[change, HALVES]], {
    base,
    setup: 'cp src/sum.js .',
    checks: [check(NPM_TEST)],
    mutants: 1,
  });
  expect(proof).toMatchObject({ missing: [], survivors: [] });
});

test('a cache keeps neither probes nor the output of a source file that is gone', async () => {
  const base = { '.gitignore': 'out', 'a.txt': 'a' };
  const seen = world.path('seen');
  const command = `[ -e ${seen} ] || [ $GAFFER_ROUND != 2 ] || cat out/* > ${seen}; mkdir -p out; cat sum.js >> out/all; node --test`;
  const probed = await run([[HALF, THIRD, HALVES], 'touch more'], { base, cache: ['out'], checks: [check(command)] });
  expect(probed).toMatchObject({ round: 2, warnings: [] });
  expect(read(seen)).not.toContain('_gaffer');

  const builds = 'mkdir -p out; cp *.txt out; test -e out/a.txt';
  const stale = await run(['rm a.txt; touch b.txt'], { base, cache: ['out'], checks: [check(builds)] });
  expect(stale.outcome.reason).toBe('checks_failed');
});

test('probes report from inside the sandbox, and a skip that it causes is a gap', async () => {
  const writes = Object.entries({ ...HALVES, 'sum.js': `${files['sum.js']}exports.half = (a) => a / 2;\n` });
  const agent = script(writes.map(([path, text]) => `printf %s ${quoted(text)} > ${path}`).join('; '));
  const repo = await world.repo({
    files,
    config: { agent, checks: [check('node --test')], sandbox: true, mutants: 1 },
  });
  expect(await repo.run()).toMatchObject({ sandboxed: true, proof: { missing: [] } });
  const skip = "'adds', { skip: !process.env.SUMS_DATABASE_URL },";
  await repo.commit({ 'test/add.test.js': files['test/add.test.js'].replace("'adds',", skip) });
  expect((await repo.run({ task: { id: 'T-2' } })).proof).toMatchObject({ missing: ['sandbox_skip'] });
});

test('a reviewer is told what to look at, hand-written code first, and its table is looked up', async () => {
  const [review, quote] = [world.path('review'), 'Halve any number'];
  const requirements = [
    { task_quote: quote, code: 'sum.js:2', test: 'test/half.test.js:5' },
    { task_quote: 'and round it', code: 'sum.js:99', test: null },
  ];
  const bulk = 'mkdir data; for n in $(seq 300); do seq $n 400 > data/$n.txt; done';
  const result = await run([`${making(world, files, HALF, adding('// eslint-disable-next-line'), HALVES)}; ${bulk}`], {
    task: { prompt: `${quote}, and round it.` },
    reviewers: [reviewer('r', `cat > ${review}; ${answers({ findings: [], requirements })}`)],
  });
  expect(read(review)).toMatch(
    /- sum\.js \(\+2 -0\).*\+exports\.half.*\+400\n.*cut short.*- sum\.js:2: eslint-disable/s,
  );
  expect(result.requirements).toEqual([{ ...requirements[1], code: null }, requirements[0]]);
  expect(read(`${result.dir}/summary.md`)).toContain('| and round it | **none** | **none** |');
  expect((await result.repo.gaffer('inbox', '--all')).stdout).toContain('Gaps: "and round it" has no code.');
});

test('a comment or a string is no symbol', async () => {
  const base = { 'week.js': "// TODO: write parseIsoWeek\nexports.name = 'parseIsoWeek';\n" };
  const task = { done_when: { symbols: ['parseIsoWeek'] } };
  const done = await run([[{ 'week.js': 'function parseIsoWeek() {}' }]], { base, task, checks: [] });
  expect(done).toMatchObject({ outcome: { status: 'shipped' }, preflight: { done: false } });
});

test('a set-up that loses its keeper midway starts again from nothing', async () => {
  const gate = world.gate();
  const setup = `[ -d deps ] || { mkdir deps; ${gate.wait}; touch deps/whole; }`;
  const config = { base: { '.gitignore': 'deps' }, setup, setup_inputs: ['package.json'] };
  const { handle } = await start(['touch a'], { ...config, checks: [check('test -e deps/whole')] });
  await gate.reached();
  const { id, dir } = await handle.status();
  const [{ launch }] = await eventsOf(world, { id }, 'command.started');
  await kill(readClaim(`${dir}/launches/${launch}`).keeper.pid);
  await gate.reached(2);
  gate.open();
  expect((await handle.result()).outcome.status).toBe('shipped');
});
