import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { credentialOf } from '../../dist/run/admission/credential.js';
import { folder } from '../config/scratch.js';
import { script } from '../world/index.js';
import { say, shell } from './model.js';
import { PROGRAMS } from './programs.js';
import { useWorldWithPrograms } from './world.js';

const { world, models } = useWorldWithPrograms();

const LOGIN = { claudeAiOauth: { accessToken: 'dummy-token', expiresAt: 2 ** 42, scopes: ['user:inference'] } };

test('the start and doctor say that an exported key is billed in place of a subscription', async () => {
  mkdirSync(join(world.env.HOME, '.claude'), { recursive: true });
  writeFileSync(join(world.env.HOME, '.claude/.credentials.json'), JSON.stringify(LOGIN));
  models.claude.script(shell('touch a'), say('Done.'));
  const fallbacks = [PROGRAMS.codex, PROGRAMS.pi, PROGRAMS.opencode];
  const repo = await world.repo({ config: { agent: PROGRAMS.claude, fallbacks } });

  const [run, doctor] = await Promise.all([repo.gaffer('run', 'Go'), repo.gaffer('doctor')]);

  expect([run.exitCode, doctor.exitCode]).toEqual([0, 0]);
  for (const said of [run.stderr, doctor.stdout].map((text) => text.replace(/\s+/g, ' '))) {
    expect(said).toMatch(/pays with the key in ANTHROPIC_API_KEY, and not with your subscription.*unset ANTHROPIC/);
    expect(said).toContain('pays with the key in SCRIPTED_API_KEY');
  }
  expect(models.claude.requests[0].headers).toMatchObject({ 'x-api-key': 'dummy' });
});

test.each([
  ['claude', { '.claude.json': { oauthAccount: {} } }, {}, 'your subscription'],
  [
    'claude',
    { '.claude/settings.json': { env: { ANTHROPIC_AUTH_TOKEN: 'x' } } },
    {},
    'the key in ANTHROPIC_AUTH_TOKEN',
  ],
  ['claude', {}, { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_API_KEY: 'x' }, 'your account at Amazon Bedrock'],
  ['claude', { '.claude/settings.json': null }, {}, undefined],
  ['codex', { '.codex/auth.json': { tokens: {} } }, { OPENAI_API_KEY: 'x' }, 'your subscription'],
  ['codex', { '.codex/auth.json': { OPENAI_API_KEY: 'x' } }, {}, 'the API key that you logged in with'],
  ['pi', { '.pi/agent/auth.json': { openai: { type: 'oauth' } } }, { OPENAI_API_KEY: 'x' }, 'your login at openai'],
  ['opencode', {}, { OPENAI_API_KEY: 'x' }, 'the key in OPENAI_API_KEY'],
])('%s with %j and %j pays with %s', (kind, files, env, pays) => {
  const HOME = folder(Object.fromEntries(Object.entries(files).map(([name, value]) => [name, JSON.stringify(value)])));
  expect(credentialOf({ kind, model: 'openai/model', args: [] }, { HOME, ...env })?.pays).toBe(pays);
});

test('a program that is too old for its role is refused before a run exists, and one that passed is asked once', async () => {
  const [command, asked] = [world.path('claude'), world.path('asked')];
  const install = (version) =>
    writeFileSync(command, `#!/bin/sh\necho "$1" >> '${asked}'\necho '${version} (Claude Code)'`, { mode: 0o755 });
  const repo = await world.repo({ config: { agent: script('true'), reviewers: { kind: 'claude', command } } });
  install('2.1.90');

  const [run, doctor] = [await repo.gaffer('run', 'Go', '--id', 'old'), await repo.gaffer('doctor')];

  expect([run.exitCode, doctor.exitCode]).toEqual([2, 1]);
  for (const said of [run.stderr, doctor.stdout]) expect(said).toMatch(/2\.1\.90 is too old.*2\.1\.169.*npm install/s);
  await expect(world.client.get('old')).rejects.toMatchObject({ code: 'not_found' });

  install('2.1.169');
  writeFileSync(asked, '');
  for (const id of ['a', 'b']) await repo.run({ task: { id } });
  expect(readFileSync(asked, 'utf8')).toBe('--version\n');
});
