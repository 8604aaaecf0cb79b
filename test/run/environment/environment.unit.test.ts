import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { captureEnvironment } from '../../../src/run/environment/capture.js';
import { redactor } from '../../../src/run/environment/redact.js';
import { environmentIn } from '../../../src/run/environment/worktree.js';
import { folder } from '../../config/scratch.js';

const placesOf = (checkout, worktree) => ({
  GAFFER_CHECKOUT: checkout,
  GIT_CEILING_DIRECTORIES: dirname(worktree),
  PWD: worktree,
});

test("a run keeps the user's settings, and nothing of what enclosed the command", () => {
  const settings = ['PATH', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_USE_BEDROCK', 'CODEX_HOME', 'GAFFER_HOME', 'GIT_SSH'];
  const enclosing = ['TEMPORAL_API_KEY', 'CLAUDECODE', 'GAFFER_INBOX', 'GIT_DIR', 'NODE_TEST_CONTEXT', 'OLDPWD'];
  const env = Object.fromEntries([...settings, ...enclosing].map((name) => [name, '1']));
  expect(Object.keys(captureEnvironment({ ...env, UNSET: undefined }))).toEqual(settings);
});

test('search paths into the checkout lead into the worktree, but for a virtual environment', () => {
  const [checkout, worktree] = [folder({ '.venv/pyvenv.cfg': '' }), folder()];
  const link = join(folder(), 'link');
  symlinkSync(checkout, link);
  const env = {
    PATH: `${checkout}/.venv/bin:${checkout}/node_modules/.bin:${checkout}-other/bin:/usr/bin`,
    PYTHONPATH: `${link}/src:lib`,
    NODE_PATH: checkout,
    VIRTUAL_ENV: `${checkout}/.venv`,
    npm_config_local_prefix: checkout,
    npm_package_json: `${checkout}/package.json`,
    npm_config_registry: 'https://registry.example',
    HOME: folder(),
  };
  expect(environmentIn({ worktree, checkout, env, editable: [] })).toEqual({
    ...placesOf(checkout, worktree),
    PATH: `${checkout}/.venv/bin:${worktree}/node_modules/.bin:${checkout}-other/bin:/usr/bin`,
    PYTHONPATH: `${worktree}/src:lib`,
    NODE_PATH: worktree,
    VIRTUAL_ENV: env.VIRTUAL_ENV,
    npm_config_registry: env.npm_config_registry,
    HOME: env.HOME,
  });
});

test("Poetry and uv are not told to install into the user's environment", () => {
  const [checkout, worktree] = [folder(), folder({ 'poetry.lock': '' })];
  const env = { HOME: checkout, VIRTUAL_ENV: `${checkout}/.venv`, UV_PROJECT_ENVIRONMENT: `${checkout}/.venv` };
  expect(environmentIn({ worktree, checkout, env, editable: [] })).toEqual({
    HOME: checkout,
    ...placesOf(checkout, worktree),
  });
});

test.each([
  [{ COLOUR: 'hunter2.*$&' }, 'a hunter2.*$& b hunter2.*$&', 'a [$COLOUR] b [$COLOUR]'],
  [{ A: 'abcdefgh', B: 'abcdefgh-ijkl' }, 'abcdefgh-ijkl', '[$B]'],
  [{ A: '1234abcdefgh', B: 'abcdefgh5678' }, '1234abcdefgh5678', '[$A][$B]'],
  [{ KEY: '/wJalrXUtn/K7MDENG' }, 'key /wJalrXUtn/K7MDENG', 'key [$KEY]'],
  [{ RUN: '/bin/sh --token=abc' }, '/bin/sh --token=abc', '[$RUN]'],
  [{ PEM: 'first-line\nsecond-line' }, 'at second-line, "first-line\\nsecond-line"', 'at [$PEM], "[$PEM]"'],
  [{ npm_config_proxy: 'http://me:open-sesame@proxy' }, 'bad open-sesame', 'bad [$npm_config_proxy]'],
  [{ npm_config__authToken: 'npm_abcdefgh' }, 'npm_abcdefgh', '[$npm_config__authToken]'],
  [{}, `as ghp_${'a1'.repeat(18)} at https://me:open-sesame@a`, 'as [credential] at https://me:[credential]@a'],
  [
    {},
    'https://me:[$PASSWORD]@a, npm_config_fetch_retry_maxtimeout',
    'https://me:[$PASSWORD]@a, npm_config_fetch_retry_maxtimeout',
  ],
])('values of %j are redacted', (env, text, redacted) => {
  expect(redactor(env)(text)).toBe(redacted);
});

test('what is plainly no secret stays readable', () => {
  const env = { CI: 'true', HOME: folder(), LANG: 'en_GB.UTF-8', USER: 'developer', npm_lifecycle_event: 'typecheck' };
  const text = Object.values(env).join(' ');
  expect(redactor(env)(text)).toBe(text);
});
