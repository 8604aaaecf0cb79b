import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { hasLanded, isOn } from '../../src/git/landed.js';
import { mergeChange } from '../../src/git/own-change.js';
import { gitOf } from '../../src/git/repository.js';
import { Tip } from '../../src/git/tip.js';

const scratch = mkdtempSync(join(tmpdir(), 'gaffer-landed-'));
afterAll(() => rmSync(scratch, { recursive: true }));
const env = { PATH: process.env.PATH, HOME: scratch, GIT_CONFIG_NOSYSTEM: '1' };

/** Plays steps in a new repository: git commands, and `NAME=TEXT …` for a commit of those files. */
function history(...steps) {
  const dir = mkdtempSync(join(scratch, 'repo-'));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (line) => execFileSync('git', [...identity, ...line.split(' ')], { cwd: dir, env, stdio: 'pipe' });
  for (const step of ['init -b main', 'start=1', ...steps]) {
    const files = /^[\w.]+=/.test(step) ? step.split(' ').map((it) => it.split(/=(.*)/s)) : [];
    for (const [name, text] of files) writeFileSync(join(dir, name), `${text.replaceAll('_', ' ')}\n`);
    for (const line of files.length > 0 ? ['add -A', `commit -m ${files.flat().join('')}`] : [step]) git(line);
  }
  const at = (name) => git(`rev-parse ${name}`).toString().trim();
  const show = (name) => git(`show ${name}`).toString();
  const change = () => ({ base: at('base'), commit: at('work') });
  return { git: gitOf({ commonDir: join(dir, '.git') }, env), at, show, change };
}

const WORK = ['tag base', 'switch -c work', 'a=work b=work', 'c=work', 'switch main', 'other=1'];
const SQUASH = ['merge --squash work', 'commit -m Squashed'];
const NAMED = ['merge --squash work', 'commit --no-edit'];
const [MERGE, REVERT] = ['merge --no-edit work', 'revert --no-edit HEAD'];

test.each([
  ['has landed by a merge', [MERGE], true],
  ['has landed by a rebase', ['cherry-pick main..work'], true],
  ['has landed by a squash', SQUASH, true],
  ['has landed by a rebase whose conflict was resolved', ['a=main', 'cherry-pick -X ours main..work'], true],
  ['has landed by a squash that conflicted', ['a=main', 'merge --squash -X ours work', 'commit --no-edit'], true],
  ['has landed by a squash, though its lines have changed since', [...SQUASH, 'a=main'], true],
  ['has landed again once its revert is reverted', [...NAMED, REVERT, REVERT, 'a=main'], true],
  ['has landed again once it is picked after its revert', [MERGE, `${REVERT} -m 1`, 'cherry-pick base..work'], true],
  ['has not landed when nobody took it', [], false],
  ['has not landed when only its first commit did', ['cherry-pick work~'], false],
  ['has not landed when only its last commit did', ['cherry-pick -x work'], false],
  ['has not landed once its merge is reverted', [MERGE, `${REVERT} -m 1`], false],
  ['has not landed once its squash is reverted, whatever came after', [...NAMED, REVERT, 'a=main'], false],
  ['has not landed once its files are deleted', [MERGE, 'rm a b c', 'commit -m Gone'], false],
])('work of two commits %s', async (_, steps, landed) => {
  const { git, at, change } = history(...WORK, ...steps);
  expect(await hasLanded(git, change(), at('main'))).toBe(landed);
});

test('many changes that are asked about at once each get their own answer, from a few calls of git', async () => {
  const fates = {
    merged: [(n) => [`merge --no-edit w${n}`, `f${n}=work\n2\n3\n4\nlater`], true],
    squashed: [(n) => [`merge --squash w${n}`, 'commit -m Squashed', `f${n}=later\n2\n3\n4\n5`], true],
    'made again': [(n) => [`f${n}=work\n2\n3\n4\nlater`], true],
    reverted: [(n) => [`merge --no-ff --no-edit w${n}`, `${REVERT} -m 1`, `f${n}=1\n2\n3\n4\nlater`], false],
    'taken out': [(n) => [`merge --no-edit w${n}`, `f${n}=1\n2\n3\n4\nlater`], false],
    'in conflict': [(n) => [`f${n}=other\n2\n3\n4\n5`], false],
    waiting: [() => [], false],
  };
  const works = [1, 2, 3].flatMap(() => Object.values(fates));
  const { git, at } = history(
    ...works.flatMap(([steps], n) => [
      ...[`f${n}=1\n2\n3\n4\n5`, `switch -c w${n}`, `f${n}=work\n2\n3\n4\n5`, 'switch main'],
      ...steps(n),
    ]),
  );
  const objects = await git.text(['count-objects', '-v']);
  const tip = new Tip(git, at('main'));
  const changes = works.map((_, n) => ({ base: at(`w${n}~`), commit: at(`w${n}`) }));
  const run = jest.spyOn(git, 'run');
  const answers = [...changes, { commit: '1'.repeat(40) }].map((change) => isOn(tip, change).catch(({ code }) => code));

  expect(await Promise.all(answers)).toEqual([...works.map(([, landed]) => landed), 'git_failed']);
  expect(run.mock.calls.length).toBeLessThan(2 * works.length);
  expect(await git.text(['count-objects', '-v'])).toBe(objects);
});

test('work that was broken off has not landed merely because another task made the same edit', async () => {
  const { git, at, change } = history(...WORK, 'a=work b=work c=work');
  const asked = [false, true].map((isUnfinished) => hasLanded(git, { ...change(), isUnfinished }, at('main')));
  expect(await Promise.all(asked)).toEqual([true, false]);
});

const ON_NEED = ['switch -c need', 'a=need', 'tag base', 'switch -c work', 'a=work', 'switch main'];
const ON_PRIVATE = ['private=1', 'tag base', 'switch -c work', 'a=work', 'switch main'];
const UNION = ['.gitattributes=log_merge=union log=0', 'tag base', 'switch -c work', 'log=0\nwork', 'switch main'];

test.each([
  ['beside a new commit', WORK, true, 'a b c other start'],
  ['again after a revert', [...WORK, MERGE, `${REVERT} -m 1`], false, 'a b c other start'],
  ['without a commit that was taken off the target', [...ON_PRIVATE, 'reset --hard HEAD~'], false, 'a start'],
  ['on the squash of what it was built on', [...ON_NEED, 'merge --squash need', 'commit -m Need'], false, 'a start'],
  ['under the merge attributes', [...UNION, 'log=0\nmain'], true, '.gitattributes log start'],
])('a change is merged %s', async (_, steps, keepsHistory, files) => {
  const { git, at, show, change } = history(...steps);
  const merged = await mergeChange(git, at('main'), change());
  expect(merged).toMatchObject({ clean: true, keepsHistory });
  expect(show(merged.tree).trim().split('\n').slice(2).join(' ')).toBe(files);
});
