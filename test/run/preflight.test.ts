import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, eventsOf, script, useWorld } from '../world/index.js';

const world = useWorld();

const TESTS = `const test = require('node:test');\nfor (const name of ['a', 'b', 'c']) test(name, () => require('./week.js'));\n`;
const WEEK = { 'week.js': 'exports.parseIsoWeek = () => 1;\n', 'week.test.js': TESTS };
const DONE_WHEN = { files: ['week.js'], symbols: ['parseIsoWeek'] };

test('a task still marked open whose work is on the base starts no agent', async () => {
  const repo = await world.repo({ config: { agent: script('touch new'), checks: [check('node --test')] } });
  const commit = await repo.commit(WEEK, 'PARSE-12: parse ISO weeks');
  const run = await repo.run({ task: { id: 'PARSE-12', done_when: DONE_WHEN } });

  expect(run.outcome).toMatchObject({ status: 'already_done', reason: 'preflight' });
  for (const fact of [commit.slice(0, 7), 'week.js', '3/3']) expect(run.preflight.note).toContain(fact);
  expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
  expect(await repo.git('branch', '--list', 'gaffer/*')).toBe('');
});

test('with no checks the items decide, and the note admits that no commit names the task', async () => {
  const repo = await world.repo({ files: WEEK, config: { agent: script('touch new') } });
  const task = { done_when: DONE_WHEN };
  expect((await repo.run({ task })).preflight).toEqual({ done: true, note: expect.stringContaining('No commit') });
  expect((await repo.run({ task, preflight: false })).outcome).toMatchObject({
    status: 'shipped',
    reason: 'checked',
  });
});

test('history alone is a hint to the coder and the user, and is searched as literal text', async () => {
  const prompt = world.path('prompt');
  const repo = await world.repo({ config: { agent: script(`cat > ${prompt}; touch new`), checks: [check('true')] } });
  const onBase = await repo.commit({}, 'Begin T-1');
  const lookalike = await repo.commit({}, 'Finish T-12, and axxb');
  await repo.git('switch', '-c', 'side');
  const aside = await repo.commit({}, 'Try a.*b');
  await repo.git('switch', 'main');
  const run = await repo.run({ task: { keywords: ['a.*b'], done_when: { files: [], symbols: [] } } });

  expect(run.outcome.status).toBe('shipped');
  for (const told of [run.preflight.note, readFileSync(prompt, 'utf8')]) {
    expect(told).toContain(onBase.slice(0, 7));
    expect(told).toMatch(new RegExp(`${aside.slice(0, 7)}.*outside the base`));
    expect(told).not.toContain(`Commit ${lookalike.slice(0, 7)}`);
  }
});

test('a symbol counts as a whole word in a tracked file, and never in the task file', async () => {
  const files = { 'T.md': '---\ndone_when:\n  symbols: [parse]\n---\nAdd parse.\n', 'a.js': 'parser();\n' };
  const repo = await world.repo({ files, config: { agent: script('sed s/er/e/ a.js > b.js') } });
  await repo.write({ 'untracked.js': 'parse();\n' });
  const run = await repo.json('run', '-f', 'T.md');
  expect(run).toMatchObject({ preflight: { done: false }, checks: [{ name: 'done_when', result: 'passed' }] });
});

test('a red base is not done, is told to the coder and the user, and is not remembered', async () => {
  const [prompt, runs] = [world.path('prompt'), world.path('runs')];
  const checks = [check(`echo $GAFFER_ROUND >> ${runs}; echo not fixed yet; test -e fixed`)];
  const repo = await world.repo({ files: WEEK, config: { agent: script(`cat > ${prompt}; touch fixed`), checks } });
  await repo.run({ task: { done_when: DONE_WHEN } });
  const run = await repo.run({ task: { done_when: DONE_WHEN } });

  expect(run).toMatchObject({ outcome: { status: 'shipped' }, warnings: [{ kind: 'baseline_red' }] });
  expect(run.checks[0]).toMatchObject({ result: 'passed', baseline: 'failed' });
  expect(readFileSync(prompt, 'utf8')).toContain('failed with exit 1 on main. Its log ends: "not fixed yet".');
  expect(readFileSync(runs, 'utf8')).toBe('0\n1\n0\n1\n');
});

test('a green base is remembered for its commit, its command and the program that it runs', async () => {
  const runs = world.path('runs');
  const command = `echo $GAFFER_ROUND >> ${runs}`;
  const repo = await world.repo({ config: { agent: script('true'), checks: [check(command)] } });
  const baselines = async (options) => {
    await repo.run(options);
    return readFileSync(runs, 'utf8').length / 2;
  };
  expect([await baselines(), await baselines(), await baselines({ checks: [`${command}; true`] })]).toEqual([1, 1, 2]);
  await repo.commit({ more: '' });
  expect(await baselines()).toBe(3);

  const runner = world.path('runner');
  const install = (version) => writeFileSync(runner, `${command} # ${version}`, { mode: 0o755 });
  install(1);
  expect([await baselines({ checks: [runner] }), await baselines({ checks: [runner] })]).toEqual([4, 4]);
  install(2);
  expect(await baselines({ checks: [runner] })).toBe(5);
});

test('a test runner that is not installed ends the run before any agent is paid', async () => {
  const repo = await world.repo({ config: { agent: script('touch new'), checks: [check('no-such-runner --all')] } });
  const { stdout, exitCode } = await repo.gaffer('run', 'Do it', '--json');
  const run = JSON.parse(stdout);
  expect(run.outcome).toMatchObject({ reason: 'check_error', message: expect.stringContaining('no-such-runner') });
  expect(run.checks).toMatchObject([{ result: 'error', exitCode: null, error: { kind: 'not_found' } }]);
  expect(exitCode).toBe(40);
  expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
});

test('bad input exits 2 with its cause, and leaves no run', async () => {
  const repo = await world.repo({ config: { agent: script('true') } });
  await repo.write({ 'typo.toml': 'round = 2\n', 'blank.md': '\n', 'bad.md': '---\nneed: [a]\n---\nDo it\n' });
  const empty = world.path('empty');
  await world.exec('git', ['init', empty]);
  const before = await world.client.list({ limit: Infinity });
  for (const [args, message, env] of [
    [['Do it', '--repo', empty], 'has no commits yet'],
    [['Do it', '--repo', world.dir], 'is not in a git repository'],
    [['Do it'], 'git is not on PATH', { PATH: join(world.dir, 'bin') }],
    [['Do it', '--base', '--all'], 'named "--all"'],
    [['Do it', '--config', 'typo.toml'], /typo\.toml.*"round".*"rounds"/],
    [['Do it', '--check', ' '], '--check'],
    [['Do it', '--agent', 'claude'], /claude.*install/is],
    [['-f', 'blank.md'], 'blank.md'],
    [['-f', 'bad.md'], /bad\.md:2.*"need".*"needs"/],
    [['Do it'], /no program.*Install it/s, { GAFFER_HOME: world.path('home'), GAFFER_TEMPORAL_CLI: '/no/temporal' }],
  ]) {
    const result = await world.gaffer(['run', ...args], { cwd: repo.dir, env });
    expect(result.stderr).toMatch(message);
    expect(result.exitCode).toBe(2);
  }
  expect(await world.client.list({ limit: Infinity })).toHaveLength(before.length);
});
