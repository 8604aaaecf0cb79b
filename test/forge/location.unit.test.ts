import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { locate } from '../../src/forge/location.js';

const TOKENS = { PATH: '/nowhere', GITEA_TOKEN: 'for-gitea', GITLAB_TOKEN: 'for-gitlab' };
const located = (url, env, chosen?) => locate([url], chosen, { env: { ...TOKENS, ...env } });
const LAB = { GITLAB_URL: 'https://example.com/gitlab/' };

test.each([
  ['git@gitlab.com:a/b/c.git', {}, undefined, 'gitlab https://gitlab.com a/b/c'],
  ['ssh://git@altssh.gitlab.com:443/a/b', {}, undefined, 'gitlab https://gitlab.com a/b'],
  ['https://me:secret@example.com/gitlab/a/b/c.git', LAB, undefined, 'gitlab https://example.com/gitlab a/b/c'],
  ['ssh://git@example.com:2222/gitlab/b.git', LAB, undefined, 'gitlab https://example.com/gitlab gitlab/b'],
  ['git@ssh.example.com:a/b/c', LAB, 'gitlab', 'gitlab https://example.com/gitlab a/b/c'],
  [
    'https://example.com/tea/a/b',
    { ...LAB, GITEA_URL: 'example.com/tea/api/v1' },
    undefined,
    'gitea https://example.com/tea a/b',
  ],
  [
    'http://nas:8080/a/b',
    { GITEA_URL: 'http://nas:3000', GITLAB_URL: 'http://nas:8080' },
    undefined,
    'gitlab http://nas:8080 a/b',
  ],
  ['git@codeberg.org:a/b', { GITEA_URL: 'https://codeberg.org' }, undefined, 'gitea https://codeberg.org a/b'],
])('%s with %j and the forge %s is %s', async (url, env, chosen, expected) => {
  const { kind, root, path, token } = await located(url, env, chosen);
  expect([`${kind} ${root} ${path}`, token]).toEqual([expected, `for-${kind}`]);
});

test.each([
  ['https://me:secret@git.example.com/a/b', {}, 'gitlab', 'set GITLAB_URL=https://git.example.com'],
  ['git@gitlab.com:a/b', LAB, undefined, 'set GITLAB_URL=https://gitlab.com'],
  ['git@codeberg.org:a/b', { GITEA_URL: 'https://example.com' }, undefined, 'set GITEA_URL=https://codeberg.org'],
  ['git@gitlab.com:a/b', { GITLAB_TOKEN: '' }, undefined, 'no GitLab token for gitlab.com'],
  ['git@gitlab.com:a/b', { GITLAB_TOKEN: 'secret\nmore' }, undefined, 'malformed'],
  ['git@example.com:../b', LAB, undefined, 'no GitLab remote'],
])('%s with %j and the forge %s is refused with the fix', async (url, env, chosen, fix) => {
  const error = await located(url, env, chosen).catch((it) => it);
  expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining(fix) });
  expect(error.message).not.toContain('secret');
});

test('no remote on another host is given a token', async () => {
  const others = fc
    .domain()
    .chain((it) => fc.constantFrom(it, `gitlab.com.${it}`, `gitlab.com@${it}`, `example.com.${it}`));
  const property = fc.asyncProperty(others, async (host) => {
    expect(await located(`https://${host}/gitlab.com/a/b`, { GITEA_URL: 'https://example.com' })).toBeUndefined();
  });
  await fc.assert(property, { seed: 1 });
});

test('GH_REPO still leads from a mirror to GitHub', async () => {
  expect(await located('git@gitlab.com:a/b', { GH_REPO: 'github.com/a/b', GITLAB_TOKEN: '' })).toBeUndefined();
});
