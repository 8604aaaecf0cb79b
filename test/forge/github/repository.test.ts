import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { locateRepository, repositoryBehind } from '../../../src/forge/github/repository.js';
import { tokenFor } from '../../../src/forge/github/token.js';

const ENTERPRISE = { GITHUB_API_URL: 'https://git.example.com/api/v3/' };

test.each([
  'https://github.com/acme/wid.gets',
  'https://user:secret@GitHub.com/acme/wid.gets.git/',
  'git@github.com:acme/wid.gets.git',
  'github.com:/acme/wid.gets',
  'ssh://git@ssh.github.com:443/acme/wid.gets.git',
])('%s names its repository', (remote) => {
  const expected = { owner: 'acme', name: 'wid.gets', host: 'github.com', api: 'https://api.github.com' };
  expect(locateRepository(remote, {})).toEqual(expected);
});

test.each([
  ['git@git.example.com:acme/widgets.git', {}],
  ['/srv/git/acme/widgets.git', {}],
  ['file:///srv/git/acme/widgets/.git', {}],
  ['git@work-alias:fork/other.git', { GH_REPO: 'acme/widgets' }],
  [undefined, { GH_REPO: 'acme/widgets' }],
])('with an Enterprise API, %s and %j name the repository', (remote, env) => {
  const expected = { owner: 'acme', name: 'widgets', host: 'git.example.com', api: 'https://git.example.com/api/v3' };
  expect(locateRepository(remote, { ...ENTERPRISE, ...env })).toEqual(expected);
});

test.each([
  ['git@git.example.com:acme/widgets', { GH_HOST: 'Git.Example.com' }, 'https://git.example.com/api/v3'],
  [
    'https://git.example.com:8443/acme/widgets',
    { GH_HOST: 'git.example.com:8443' },
    'https://git.example.com:8443/api/v3',
  ],
  ['git@octo.ghe.com:acme/widgets', { GH_HOST: 'octo.ghe.com' }, 'https://api.octo.ghe.com'],
  [undefined, { GH_HOST: 'git.example.com', GH_REPO: 'acme/widgets' }, 'https://git.example.com/api/v3'],
  ['git@alias:fork/other', { GH_REPO: 'git.example.com/acme/widgets' }, 'https://git.example.com/api/v3'],
  ['git@alias:fork/other', { GH_REPO: 'github.com/acme/widgets', ...ENTERPRISE }, 'https://api.github.com'],
  [undefined, { GH_REPO: 'https://github.com/acme/widgets.git' }, 'https://api.github.com'],
  ['git@github.com:acme/widgets', { GH_HOST: 'git.example.com' }, 'https://api.github.com'],
])('%s with %j is at %s', (remote, env, api) => {
  expect(locateRepository(remote, env)).toMatchObject({ owner: 'acme', name: 'widgets', api });
});

test.each([
  ['git@other.example.com:acme/widgets', { GH_HOST: 'git.example.com' }, 'GH_HOST=other.example.com'],
  [undefined, { GH_HOST: 'https://git.example.com', GH_REPO: 'acme/widgets' }, 'GH_HOST must be a host'],
  [undefined, { GH_REPO: 'a/b/c/d' }, 'HOST/owner/name'],
  [undefined, {}, 'git remote add'],
  ['/srv/git/acme/widgets.git', {}, 'GH_REPO=owner/name'],
  ['https://github.com/acme', {}, 'no GitHub remote'],
  ['https://user:secret@git.example.com/acme/widgets', {}, 'GITHUB_API_URL=https://git.example.com/api/v3'],
  ['git@git.example.com:acme/widgets', { GH_REPO: 'acme/widgets' }, 'GITHUB_API_URL'],
  ['git@github.com:acme/widgets', ENTERPRISE, 'The remote is on github.com'],
  ['git@github.com:acme/widgets', { GH_REPO: '../widgets' }, 'owner/name'],
  ['/acme/widgets', { GITHUB_API_URL: 'http://git.example.com/api/v3' }, 'must be an https URL'],
])('%s with %j is refused with the fix', (remote, env, fix) => {
  const locate = () => locateRepository(remote, env);
  expect(locate).toThrow(expect.objectContaining({ code: 'invalid_input', message: expect.stringContaining(fix) }));
  expect(locate).not.toThrow('secret');
});

test('no remote on another host is taken for one on github.com', () => {
  const others = fc.domain().chain((it) => fc.constantFrom(it, `github.com.${it}`, `github.com@${it}`));
  const forms = fc.constantFrom('https://HOST/a/b', 'ssh://git@HOST/a/b', 'git@HOST:a/b', 'https://HOST/github.com/b');
  fc.assert(
    fc.property(others, forms, (host, form) => {
      expect(() => locateRepository(form.replace('HOST', host), {})).toThrow('The remote is on');
    }),
    { seed: 1 },
  );
});

describe('as with gh', () => {
  let PATH;
  beforeEach(async () => {
    PATH = await mkdtemp(join(tmpdir(), 'gaffer-gh-'));
    const programs = {
      // The real one, too, answers for any host with the variable's token.
      gh: 'case "$*" in "auth token --hostname "github.com|*" known.example.com") echo from-gh;; *) echo $GH_ENTERPRISE_TOKEN;; esac',
      ssh: 'case "$*" in "-G -- work") echo "hostname github.com";; *) echo "hostname $3";; esac',
    };
    for (const [name, text] of Object.entries(programs)) {
      await writeFile(join(PATH, name), `#!/bin/sh\n${text}`, { mode: 0o755 });
    }
  });
  afterEach(() => rm(PATH, { recursive: true }));

  test.each([
    [['gh:acme/widgets', 'https://github.com/acme/widgets'], 'github.com'],
    [['https://github.com/acme/widgets', '/srv/mirror/widgets.git'], 'github.com'],
    [['git@work:acme/widgets.git'], 'github.com'],
    [['git@known.example.com:acme/widgets.git'], 'known.example.com'],
  ])('insteadOf, an SSH alias or a login leads from %j to %s', async (urls, host) => {
    expect(await repositoryBehind(urls, { PATH })).toMatchObject({ owner: 'acme', name: 'widgets', host });
  });

  test('a remote alone cannot draw the Enterprise token to its host', async () => {
    const located = repositoryBehind(['git@other.example.com:acme/widgets'], { PATH, GH_ENTERPRISE_TOKEN: 'private' });
    await expect(located).rejects.toThrow('The remote is on other.example.com');
  });

  test("github.com's token goes to an Enterprise server only when GITHUB_API_URL names that", async () => {
    const env = { PATH, GH_TOKEN: 'public' };
    await expect(tokenFor('git.example.com', env)).rejects.toThrow('Set GH_ENTERPRISE_TOKEN');
    expect(await tokenFor('git.example.com', { ...env, GITHUB_ENTERPRISE_TOKEN: 'private' })).toBe('private');
    expect(await tokenFor('known.example.com', { ...env, ...ENTERPRISE })).toBe('from-gh');
    expect(await tokenFor('git.example.com', { ...env, ...ENTERPRISE })).toBe('public');
    expect(await tokenFor('octo.ghe.com', { ...env, GH_ENTERPRISE_TOKEN: 'private' })).toBe('public');
  });

  test('the token comes from GH_TOKEN, then GITHUB_TOKEN, then gh', async () => {
    expect(await tokenFor('github.com', { PATH, GH_TOKEN: 'first\n', GITHUB_TOKEN: 'second' })).toBe('first');
    expect(await tokenFor('github.com', { PATH, GH_TOKEN: '', GITHUB_TOKEN: 'second' })).toBe('second');
    expect(await tokenFor('github.com', { PATH })).toBe('from-gh');
  });

  test('the token of one host is not used for another', async () => {
    await expect(tokenFor('git.example.com', { PATH })).rejects.toThrow('gh auth login --hostname git.example.com');
    const env = { PATH, GH_TOKEN: 'public', GH_ENTERPRISE_TOKEN: 'private' };
    expect([await tokenFor('github.com', env), await tokenFor('git.example.com', env)]).toEqual(['public', 'private']);
  });

  test('a token is asked for when gh is not installed', async () => {
    await expect(tokenFor('github.com', { PATH: join(PATH, 'empty') })).rejects.toMatchObject({
      code: 'invalid_input',
    });
  });
});
