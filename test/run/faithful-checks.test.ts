import { readFileSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readClaim } from '../../dist/process/records.js';
import { check, eventsOf, eventually, script, useWorld } from '../world/index.js';

// A home under a dot folder and a space, like both default ones.
const world = useWorld({
  env: (HOME) => ({ GAFFER_HOME: join(HOME, '.local/Application Support'), AWS_PROFILE: 'production' }),
});

const messagesOf = (run, kind) => run.warnings.filter((it) => it.kind === kind).map(({ message }) => message);
const read = (path) => readFileSync(path, 'utf8');

const WORKSPACE = { 'packages/lib/state': 'good\n', '.gitignore': 'node_modules\n' };
const usesLib = {
  agent: script('echo broken > packages/lib/state'),
  checks: [check('grep good node_modules/lib/state')],
  rounds: 1,
};

test.each([
  ['copy', { copy: ['node_modules'] }],
  ['set-up', { setup: 'mkdir -p node_modules; ln -s $GAFFER_CHECKOUT/packages/lib node_modules/lib' }],
])("a link that %s makes to the checkout's code leads to the change", async (_, supply) => {
  const repo = await world.repo({ files: WORKSPACE, config: { ...usesLib, ...supply } });
  await mkdir(join(repo.dir, 'node_modules'));
  await symlink('../packages/lib', join(repo.dir, 'node_modules/lib'));
  const run = await repo.run();
  expect(run.outcome.reason).toBe('checks_failed');
  expect(messagesOf(run, 'baseline_red')).toEqual([]);
});

test("a link to an ignored folder stays, with a warning if it leads on to the checkout's code", async () => {
  const repo = await world.repo({
    files: WORKSPACE,
    config: { ...usesLib, setup: 'ln -s $GAFFER_CHECKOUT/node_modules .' },
  });
  await mkdir(join(repo.dir, 'node_modules'));
  await symlink('../packages/lib', join(repo.dir, 'node_modules/lib'));
  expect(messagesOf(await repo.run(), 'link_to_checkout')).toEqual([expect.stringContaining('packages/lib')]);
});

test('what one check repairs, the next does not see', async () => {
  const checks = [
    check('echo good > state; git add state', { name: 'lint' }),
    check('git diff --cached --exit-code && git checkout main', { name: 'compare' }),
    check('test ! -e old && ! git diff --quiet main HEAD', { name: 'position' }),
    check('grep good state'),
  ];
  const repo = await world.repo({
    files: { state: 'good\n', old: '' },
    config: { agent: script('echo bad > state; rm old'), checks, rounds: 1 },
  });
  const run = await repo.run();
  expect(run.outcome.reason).toBe('checks_failed');
  expect(run.checks.map(({ result }) => result)).toEqual(['passed', 'passed', 'passed', 'failed']);
  expect(messagesOf(run, 'check_modified_files')[0]).toContain('"lint" changed state');
});

test('checks that a gaffer.toml omits are picked, and an empty list means none', async () => {
  const files = { Makefile: 'test:\n\ttest ! -e broken\n' };
  const outcomeWith = async (config) =>
    (await (await world.repo({ files, config: { agent: script('touch broken'), rounds: 1, ...config } })).run())
      .outcome;
  expect(await outcomeWith({ checks: undefined })).toMatchObject({ reason: 'checks_failed' });
  expect(await outcomeWith({ checks: [] })).toMatchObject({ reason: 'unchecked' });
});

test('a start in a subfolder says where checks run, and names a gaffer.toml that it passes over', async () => {
  const repo = await world.repo({ files: { 'pkg/api/gaffer.toml': '' }, config: { agent: script('touch a') } });
  const { stderr } = await world.gaffer(['run', 'Do it.', '--check', 'true'], { cwd: join(repo.dir, 'pkg/api') });
  expect(stderr).toMatch(/top folder/);
  expect(stderr).toContain('pkg/api/gaffer.toml');
});

test('set-up and checks get CI unless it is set, and a private worktree on a plain path', async () => {
  const seen = world.path('seen');
  const note = `echo "[$CI] $PWD $(ls -ld ../.. | cut -c1-10)" >> ${seen}`;
  const repo = await world.repo({ config: { agent: script('touch a'), setup: note, checks: [check(note)] } });
  await repo.run();
  for (const line of read(seen).trim().split('\n')) expect(line).toMatch(/^\[true\] (\/[^./ ][^/ ]*)+ drwx------$/);
  await world.gaffer(['run', 'Again.'], { cwd: repo.dir, env: { CI: '' } });
  expect(read(seen).trim().split('\n').at(-1)).toMatch(/^\[\] /);
});

test('a red base suggests copy, which takes globs, and two rounds without a change end the run', async () => {
  const config = { agent: script('touch a'), checks: [check('test -e api/.env.test')], rounds: 5 };
  const repo = await world.repo({ files: { '.gitignore': '.env*\n', 'api/code': '' }, config });
  await repo.write({ 'api/.env.test': '' });
  const run = await repo.run();
  expect(run).toMatchObject({ round: 3, outcome: { reason: 'checks_failed' } });
  expect(messagesOf(run, 'baseline_red')).toEqual([expect.stringContaining('copy = ["api/.env.test"]')]);

  await repo.commit({ 'gaffer.toml': `copy = ["**/.env*"]\n${read(join(repo.dir, 'gaffer.toml'))}` });
  expect((await repo.run()).outcome.reason).toBe('checked');
});

test('a check whose timeout passes while the machine sleeps is run again', async () => {
  const gate = world.gate();
  const hangsOnce = `test -e a && test ! -e ${gate.path}.pids && { ${gate.wait}; }; true`;
  const repo = await world.repo({
    config: { agent: script('touch a'), checks: [check(hangsOnce, { timeout: '3s' })] },
  });
  const started = await repo.start();
  await gate.reached();
  const { launch, at } = (await eventsOf(world, started, 'command.started')).findLast(({ round }) => round === 1);
  const { keeper } = readClaim(join((await started.status()).dir, 'launches', launch, ''));
  process.kill(keeper.pid, 'SIGSTOP');
  await eventually(() => Date.now() > Date.parse(at) + 5000);
  process.kill(keeper.pid, 'SIGCONT');
  expect(await started.result()).toMatchObject({ round: 1, outcome: { reason: 'checked' } });
});

test('agents and git get a title, a steer and a question as they were given', async () => {
  const [gate, prompt] = [world.gate(), world.path('prompt')];
  const coder = `cat > ${prompt}; test -e a && exit; touch a; ${gate.wait}; echo 'Only in production?' > "$GAFFER_QUESTION_FILE"`;
  const repo = await world.repo({ config: { agent: script(coder) } });
  const started = await repo.start({ task: { title: 'Mend production' } });
  await gate.reached();
  await started.steer('Mind production.');
  gate.open();
  expect((await started.result()).outcome.message).toBe('Only in [$AWS_PROFILE]?');

  const retried = await repo.json('retry', started.id, 'Yes.');
  expect(read(prompt)).toContain('Only in production?');
  expect(read(prompt)).not.toContain('AWS_PROFILE');
  expect(await repo.git('log', '-1', '--format=%s', retried.branch)).toBe('Mend production');
});
