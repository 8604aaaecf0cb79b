import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { assertNoCredentials, isUrl, repoName } from '../../src/domain/repo-name.js';
import { repoQueueOf } from '../../src/domain/workflow-interface.js';

test('only a URL that names no helper program and no option is taken for one', () => {
  const urls = ['https://h.example/a/b', 'ssh://git@h.example:22/a', 'git@h.example:a/b.git', 'file:///srv/a'];
  const others = ['ext::sh -c x', 'a@ext::x', '-u@h.example:a', 'ssh://-oX=y/a', '/srv/a@b:c', './a', 'a'];
  expect([...urls, ...others].filter(isUrl)).toEqual(urls);
});

test('the usual spellings of a repository have one name', () => {
  const spellings = [
    'https://h.example/a',
    'https://h.example/a/',
    'https://h.example/a.git',
    'https://h.example/a.git/',
  ];
  expect(new Set(spellings.map(repoName)).size).toBe(1);
  expect(['/', '/srv/a/', '/srv/a.git'].map(repoName)).toEqual(['/', '/srv/a', '/srv/a.git']);
  expect(['/srv//a', '/srv/./a/.', '/srv/.a/..'].map(repoName)).toEqual(['/srv/a', '/srv/a', '/srv/.a/..']);
});

test('a URL with a password or a token is refused without being repeated, and an SSH user is not', () => {
  for (const url of ['https://s3cret@h.example/a', 'https://me:s3cret@h.example/a', 'ssh://me:s3cret@h.example/a']) {
    expect(() => assertNoCredentials(url)).toThrow(/^(?!.*s3cret).*holds credentials/);
  }
  for (const url of ['ssh://git@h.example:22/a', 'git@h.example:a', 'https://h.example/@team/a']) {
    expect(() => assertNoCredentials(url)).not.toThrow();
  }
});

test('any path gives a queue name that Temporal takes', () => {
  const paths = fc.string({ unit: 'binary', maxLength: 1000, size: 'max' });
  fc.assert(
    fc.property(paths, (path) => /^[!-~]{1,255}$/.test(repoQueueOf(`/${path}`))),
    { seed: 7 },
  );
});
