import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'smol-toml';
import { check, quoted, script, useWorld } from '../world/index.js';

const who = (role) => ({ [`GIT_${role}_NAME`]: 'Someone', [`GIT_${role}_EMAIL`]: 'someone@example.com' });
const world = useWorld({ env: { ...who('AUTHOR'), ...who('COMMITTER'), GIT_EDITOR: 'true' } });

const name = fc.constantFrom('a', 'b', 'dir/c', '-n', 'two words', 'naïve', 'line\nbreak', '*', ':(top)x', 'shared');
const onFile = (line) => name.map((file) => `f=./${quoted(file)}; mkdir -p "$(dirname "$f")"; ${line}`);

const codersMove = fc.oneof(
  { weight: 3, arbitrary: onFile('rm -f "$f"; echo $RANDOM$RANDOM > "$f"') },
  onFile('rm -f "$f"'),
  onFile('chmod +x "$f"'),
  onFile('ln -sfn elsewhere "$f"'),
  { weight: 3, arbitrary: fc.constant('git add -A; git commit -m Work') },
  {
    weight: 6,
    arbitrary: fc.constantFrom(
      'git add -A; git commit --amend -m Amended',
      'git reset --soft HEAD~',
      'git reset --hard HEAD~',
      'git reset main',
      'git rebase main || git rebase --abort',
      'git merge main || git merge --abort',
      'git merge side || git merge --abort',
      'git stash --include-untracked',
      'git stash pop || git reset --hard',
      'git switch --create mine',
      'git switch --detach',
      'git switch main',
      'git branch --delete --force side',
      'git config core.hooksPath /nowhere; git gc --prune=now',
      'git init nested; (cd nested; date +%N > file; git add .; git commit -m Nested)',
    ),
  },
);

const usersMove = fc.constantFrom('commit', 'commit', 'switch', 'nothing');
const round = fc.record({ coder: fc.array(codersMove, { minLength: 2, maxLength: 8 }), user: usersMove });
const plays = fc.sample(fc.tuple(round, round), { seed: 7, numRuns: Number(process.env.PLAYS ?? 12) });

/** A copy of the files, without any repository among them, as a tree that git has made by its usual means. */
const treeOfFiles = (to) =>
  `rm -rf ${to}; mkdir ${to}; tar c --exclude=.git . | tar x -C ${to}; cd ${to}; git init -q; git add -A; git write-tree > ${to}.tree`;

test.concurrent.each(plays.map((play, i) => [i, play]))('a coder and a user at random, play %i', async (_, play) => {
  const [gates, copy] = [[world.gate(), world.gate()], world.path('copy')];
  const turns = play.map(({ coder }, i) => `${i + 1}) ${gates[i].wait}; ${coder.join('\n')}\necho ${i} > round${i};;`);
  // In its first round the check fails, so that the second begins with the user's new commits in sight.
  const config = world.path('config.toml');
  const repo = await world.repo({ files: { shared: 'base\n', kept: 'kept\n' } });
  const agent = script(`case $GAFFER_ROUND in ${turns.join('\n')} esac; ${treeOfFiles(copy)}`);
  writeFileSync(
    config,
    stringify({ agent, reviewers: [], checks: [check('test $GAFFER_ROUND != 1')], rounds: 2, deliver: 'merge' }),
  );
  await repo.commit({ second: '' });
  await repo.git('switch', '--create', 'side');
  await repo.commit({ side: '' });
  await repo.git('switch', 'main');
  await repo.write({ kept: 'stashed\n' });
  await repo.git('stash');
  const untouched = async () => [
    await repo.git('rev-parse', 'side', 'stash'),
    readFileSync(join(repo.dir, '.git/config'), 'utf8'),
  ];
  const before = await untouched();

  const { id } = await repo.json('run', 'Do anything, with side too.', '--config', config, '--detach');
  const usersFiles = [];
  for (const [i, { user }] of play.entries()) {
    await gates[i].reached();
    if (user === 'switch') await repo.git('switch', '--create', `elsewhere${i}`);
    if (user === 'commit') {
      await repo.commit({ [`user${i}`]: 'mine' });
      if ((await repo.git('branch', '--show-current')) === 'main') usersFiles.push(`user${i}`);
    }
    gates[i].open();
  }
  const run = await repo.json('attach', id);

  expect(run.outcome).toMatchObject({ status: 'shipped' });
  const saved = (await repo.gaffer('events', id)).stdout.split('\n').map(JSON.parse);
  const { commit } = saved.findLast(({ type }) => type === 'commit.created');
  expect(await repo.git('rev-parse', `${commit}^{tree}`)).toBe(readFileSync(`${copy}.tree`, 'utf8').trim());
  expect(await untouched()).toEqual(before);
  expect(await repo.filesAt('main')).toEqual(expect.arrayContaining([...usersFiles, 'round1']));
  expect(await repo.git('status', '--porcelain')).toBe('');
  await repo.git('fsck', '--strict');
});
