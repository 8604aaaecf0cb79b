import { expect, test } from '@jest/globals';
import { initialConfig } from '../../src/config/init.js';
import { loadConfig } from '../../src/config/load.js';
import { folder, pathWith, write } from './scratch.js';

const manifest = (test, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });
const npmProject = { ...manifest('jest'), 'package-lock.json': '' };

test('with no file, Gaffer picks a coder, another agent to review, the set-up and the check, and says so', async () => {
  const { config, file, picked } = await loadConfig({ root: folder(npmProject), env: pathWith('codex', 'claude') });
  expect(file).toBeNull();
  expect(config).toMatchObject({ agent: { kind: 'claude' }, reviewers: [{ kind: 'codex' }] });
  expect(picked).toEqual([
    'There is no gaffer.toml, so Gaffer picked claude as the coder, codex as the reviewer, `npm ci` as the set-up and `npm test` as the check.',
  ]);
});

test('a lone agent reviews too, and what a flag gave is not called picked', async () => {
  const overrides = { agent: 'pi', checks: ['true'] };
  const { picked } = await loadConfig({ root: folder(manifest('jest')), env: pathWith('pi'), overrides });
  expect(picked).toEqual(['There is no gaffer.toml, so Gaffer picked pi as the reviewer.']);
});

test('with no agent, the error says how to get one, unless no coder is needed', async () => {
  const source = { root: folder(), env: pathWith() };
  await expect(loadConfig(source)).rejects.toMatchObject({
    code: 'missing_program',
    message: expect.stringContaining('npm install -g @openai/codex'),
  });
  const { config, picked } = await loadConfig({ ...source, coder: false });
  expect(config.reviewers).toEqual([]);
  expect(picked.join(' ')).toMatch(/nothing reviews/);
  expect(config.lacksChecks).toBe(true);
});

test.each([
  [{ ...manifest('jest'), 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  [{ ...manifest('jest'), 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  [{ ...manifest('jest'), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [manifest('jest', { devDependencies: { jest: '*' } }), 'npm install --no-package-lock', 'npm test'],
  [manifest('echo "Error: no test specified" && exit 1'), undefined, undefined],
  [manifest(undefined, { directories: { test: 'test' } }), undefined, undefined],
  [{ 'package.json': '{ broken', 'package-lock.json': '' }, 'npm ci', undefined],
  [{ 'uv.lock': '', 'tests/test_a.py': '' }, 'uv sync --frozen', 'uv run pytest -v'],
  [{ 'poetry.lock': '', 'pyproject.toml': '[tool.pytest.ini_options]' }, 'poetry install', 'poetry run pytest -v'],
  [{ 'test_a.py': '' }, undefined, 'pytest -v'],
  [{ 'uv.lock': '', '.venv/pyvenv.cfg': '', 'test_a.py': '' }, undefined, 'pytest -v'],
  [{ 'src/week/__init__.py': '', 'tests/test_a.py': '' }, undefined, 'PYTHONPATH=src:$PYTHONPATH pytest -v'],
  [{ Gemfile: '', '.rspec': '' }, 'bundle install', 'bundle exec rspec'],
  [{ 'composer.json': '', 'phpunit.xml': '' }, 'composer install --no-interaction', 'vendor/bin/phpunit'],
  [{ 'Cargo.toml': '', 'tests/a.rs': '' }, undefined, 'cargo test'],
  [{ 'go.mod': '' }, undefined, 'go test -v ./...'],
  [{ 'pom.xml': '', mvnw: '' }, undefined, './mvnw --batch-mode test'],
  [{ 'build.gradle.kts': '' }, undefined, 'gradle test'],
  [{ Makefile: 'all:\ntest: all\n' }, undefined, 'make test'],
  [{ Makefile: 'test := 1\n' }, undefined, undefined],
])('the files %j call for %s and %s', async (files, setup, check) => {
  const { config } = await loadConfig({ root: folder(files), env: pathWith('claude') });
  expect([config.setup, config.checks[0]?.command]).toEqual([setup, check]);
});

test('a virtual environment without pytest gets a check that says so, not one that merely fails', async () => {
  const env = { ...pathWith('claude', 'python3'), VIRTUAL_ENV: '/venv' };
  expect((await loadConfig({ root: folder({ 'test_a.py': '' }), env })).config.checks[0].command).toBe('pytest -v');
});

test('gaffer init writes what it found, with two reviewers', async () => {
  const [root, env] = [folder(npmProject), pathWith('claude', 'codex')];
  write(root, { 'gaffer.toml': await initialConfig(root, env) });
  expect(await loadConfig({ root, env })).toMatchObject({
    picked: [],
    config: {
      setup: 'npm ci',
      agent: { kind: 'claude' },
      checks: [{ name: 'test', command: 'npm test' }],
      reviewers: [
        { name: 'first', kind: 'codex' },
        { name: 'second', kind: 'claude' },
      ],
    },
  });
});

test.each([
  [{ 'package.json': JSON.stringify({ scripts: { test: 'jest', types: 'tsc' } }) }, [{}, { command: 'npm run types' }]],
  [{ 'package.json': JSON.stringify({ scripts: { test: 'npm run types && jest', types: 'tsc' } }) }, [{}]],
  [{ 'pom.xml': '' }, [{ report: '**/surefire-reports/TEST-*.xml' }]],
])('in %j, the checks are %j, with or without gaffer init', async (files, checks) => {
  const [root, env] = [folder(files), pathWith('claude')];
  expect((await loadConfig({ root, env })).config.checks).toMatchObject(checks);
  write(root, { 'gaffer.toml': await initialConfig(root, env) });
  expect((await loadConfig({ root, env })).config.checks).toMatchObject(checks);
});

test('what gaffer init writes when it finds nothing loads, and so do its commented examples', async () => {
  const root = folder();
  const text = await initialConfig(root, pathWith());
  const load = async (toml) =>
    (await loadConfig({ root: write(root, { 'gaffer.toml': toml }), env: pathWith('pi') })).config;
  expect(await load(text)).toMatchObject({ agent: { kind: 'pi' }, checks: [] });
  expect((await load(text.replace(/^# (?=\[|\w+ = )/gm, ''))).reviewers).toHaveLength(2);
});
