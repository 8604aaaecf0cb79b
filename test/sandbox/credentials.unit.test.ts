import { expect, test } from '@jest/globals';
import { lentAccess, withoutCredentials } from '../../src/git/confinement.js';
import { withRenewals } from '../../src/sandbox/login.js';

test.each([
  ['https://ada:SECRET@forge.invalid/a.git', 'https://forge.invalid/a.git'],
  ['https://SECRET@forge.invalid/a@b.git', 'https://forge.invalid/a@b.git'],
  ['https://ada@work:SECRET@forge.invalid/a', 'https://forge.invalid/a'],
  ['https://forge.invalid/a?token=SECRET', 'https://forge.invalid/a'],
  ['ssh://git:SECRET@forge.invalid:22/a', 'ssh://git@forge.invalid:22/a'],
  ['ssh://git@forge.invalid:22/a', 'ssh://git@forge.invalid:22/a'],
  ['git@forge.invalid:a.git', 'git@forge.invalid:a.git'],
])('the address %s is %s inside', (outside, inside) => {
  expect(withoutCredentials([['remote.origin.url', outside]])).toEqual([['remote.origin.url', inside]]);
});

test('ways of reaching a remote are left out, and a login in a key too', () => {
  const access = ['http.extraheader', 'credential.helper', 'url.https://SECRET@a/.insteadof', 'core.sshcommand'];
  const settings = [...access.map((key) => [key, 'SECRET']), ['lfs.https://SECRET@a/.access', 'basic']];
  expect(withoutCredentials(settings)).toEqual([['lfs.https://a/.access', 'basic']]);
});

test("Gaffer's own fetch gets them back, after the settings in the user's environment", () => {
  const settings = [
    ['remote.origin.url', 'https://ada:token@forge.invalid/a.git'],
    ['http.extraheader', 'Key: 1'],
  ];
  expect(lentAccess(settings, { GIT_CONFIG_COUNT: '1' })).toEqual({
    GIT_CONFIG_COUNT: '3',
    GIT_CONFIG_KEY_1: 'http.extraheader',
    GIT_CONFIG_VALUE_1: 'Key: 1',
    GIT_CONFIG_KEY_2: 'url.https://ada:token@forge.invalid/.insteadOf',
    GIT_CONFIG_VALUE_2: 'https://forge.invalid/',
  });
});

test('of a login, only renewed tokens come out, and never over a newer one or as a command', () => {
  const lent = { a: { access: '1', refresh: '1', url: 'own' }, b: { access: '1' }, c: { access: '1' } };
  const outside = { ...lent, b: { access: 'newer' } };
  const inside = { a: { access: '2', refresh: '2', url: 'other' }, b: { access: '2' }, c: { access: '!run' }, d: {} };
  expect(withRenewals(outside, lent, inside)).toEqual({ ...outside, a: { access: '2', refresh: '2', url: 'own' } });
});
