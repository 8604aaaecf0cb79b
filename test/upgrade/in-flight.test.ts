import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

const COMMIT = 'git -c user.name=Coder -c user.email=coder@example.com commit -q';

/** Leaves a live coder as version 0.1 would have: in a linked worktree, with no repository or index of its own. */
async function asReleased(repo, { dir, workspace }) {
  const { branch } = JSON.parse(readFileSync(join(dir, 'spec.json'), 'utf8'));
  const linked = join(world.path('linked'), basename(workspace));
  await repo.git('worktree', 'add', linked, branch);
  renameSync(join(linked, '.git'), join(workspace, '.git'));
  await repo.git('worktree', 'repair', workspace);
  for (const path of [`${workspace}.git`, join(dir, 'indexes/coder')]) rmSync(path, { recursive: true });
  const supplied = { untracked: ['made', '.env'], changed: {} };
  writeFileSync(join(dir, 'steps/supplied.json'), JSON.stringify({ result: supplied }));
}

test('a coder that version 0.1 left in a linked worktree is saved, sent back, and merged', async () => {
  const [gate, seen] = [world.gate(), world.path('seen')];
  const first = `${gate.wait}; touch a b; git add a; ${COMMIT} -m A`;
  const second = `git rev-parse --git-common-dir > ${seen}; git stash; git stash pop; touch c`;
  const repo = await world.repo({
    config: {
      agent: script(`if [ $GAFFER_ROUND = 1 ]; then ${first}; else ${second}; fi`),
      checks: [check('test -e c -o ! -e a')],
      ...{ setup: 'touch made', copy: ['.env'], deliver: 'merge', squash: false },
    },
  });
  await repo.write({ 'README.md': 'Stashed.\n' });
  await repo.git('stash');
  await repo.write({ '.env': 'PORT=1\n' });
  const started = await repo.start();
  const coder = await gate.reached();
  await world.client.down();
  await asReleased(repo, await started.status());
  gate.open();
  const run = await started.result();

  expect(run).toMatchObject({ round: 2, custody: 'released', outcome: { reason: 'checked' } });
  expect(gate.pids()).toEqual([coder]);
  expect(await repo.filesAt('main')).toEqual(['README.md', 'a', 'b', 'c', 'gaffer.toml']);
  expect(await repo.git('log', '--format=%s', 'main', '--', 'a')).toBe('A');
  expect(readFileSync(seen, 'utf8')).not.toContain(repo.dir);
  expect(await repo.git('stash', 'list')).toMatch(/^stash@\{0\}[^\n]*$/);
  expect(await repo.git('worktree', 'list')).not.toContain('\n');
});
