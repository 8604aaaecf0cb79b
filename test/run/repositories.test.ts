import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { packageFile } from '../../dist/files/package.js';
import { check, eventsOf, eventually, reviewer, script, useWorld } from '../world/index.js';
import { Repo } from '../world/repo.js';

const world = useWorld();

const config = {
  agent: script('echo new > "né w\'.txt"'),
  checks: [check('test -e README.md')],
  reviewers: [reviewer('r')],
};

async function expectShipped(repo, running = repo.run()) {
  const run = await running;
  expect(run).toMatchObject({ outcome: { status: 'shipped', reason: 'checked' }, custody: 'released' });
  expect(await repo.filesAt(run.branch)).toContain("né w'.txt");
  return run;
}

test('any default branch, a subfolder as the cwd, and quotes and accents in the path', async () => {
  const repo = await world.repo({ name: `l'été "à" $HOME`, files: { 'README.md': '', 'deep/er/a': '' }, config });
  await repo.git('branch', '--move', 'trünk');
  const run = await expectShipped(repo, world.json(['run', 'Do it'], { cwd: join(repo.dir, 'deep/er') }));
  expect(run).toMatchObject({ repo: repo.dir, base: { ref: 'trünk' } });
});

test('a linked worktree on a detached HEAD', async () => {
  const repo = await world.repo({ config });
  const linked = new Repo(world, world.path('linked'));
  await repo.git('worktree', 'add', '--detach', linked.dir);
  const commit = await linked.commit({ more: '' });
  expect((await expectShipped(linked)).base.commit).toBe(commit);
});

test('a shallow, sparse clone', async () => {
  const origin = await world.repo({ config });
  await origin.commit({ 'far/away': '' });
  const clone = new Repo(world, world.path('clone'));
  await origin.git('clone', '--depth=1', '--sparse', `file://${origin.dir}`, clone.dir);
  const run = await expectShipped(clone, clone.run({ checks: ['test -e far/away'] }));
  expect(await clone.filesAt(run.branch)).toContain('far/away');
  expect(existsSync(join(clone.dir, 'far'))).toBe(false);
});

test("submodules come from the user's own copies, and edits inside one are never thrown away", async () => {
  const library = await world.repo({ files: { 'lib.txt': 'library' } });
  const repo = await world.repo({ config: { ...config, checks: [check('test -s lib/lib.txt')] } });
  await repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'lib');
  await repo.commit({});
  rmSync(library.dir, { recursive: true });
  const run = await expectShipped(repo);
  expect(await repo.git('diff', '--name-only', 'main', run.branch, '--', 'lib')).toBe('');
  expect(await repo.git('status', '--short')).toBe('');

  await repo.commit({
    'gaffer.toml': `agent = { kind = "command", command = "echo edit > lib/lib.txt; touch a" }\nchecks = []`,
  });
  const edited = await repo.run();
  expect(edited).toMatchObject({ custody: 'retained', warnings: [{ message: expect.stringContaining('inside lib') }] });
  expect(readFileSync(join(edited.workspace, 'lib/lib.txt'), 'utf8')).toBe('edit\n');
});

test('LFS files are real in every worktree, and pointers on the branch', async () => {
  const real = 'grep -q pixels old.bin';
  const agent = script(`${real} && echo more pixels > new.bin; ${config.agent.command}`);
  const reviewers = [reviewer('r', `${real} && grep -q pixels new.bin && echo '{"findings": []}'`)];
  const repo = await world.repo({ config: { agent, reviewers, checks: [check(real)] } });
  await repo.git('lfs', 'install', '--local');
  await repo.git('lfs', 'track', '*.bin');
  await repo.commit({ 'old.bin': 'pixels' });
  const run = await expectShipped(repo);
  expect(await repo.git('show', `${run.branch}:new.bin`)).toMatch(/^version https:\/\/git-lfs/);
  expect(await repo.git('cat-file', '--filters', `${run.branch}:new.bin`)).toBe('more pixels');
});

test('saving needs no identity, runs no hook, and warns when it cannot sign', async () => {
  const repo = await world.repo({ config });
  for (const hook of ['pre-commit', 'commit-msg', 'post-checkout', 'reference-transaction']) {
    writeFileSync(join(repo.dir, '.git/hooks', hook), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  }
  await repo.git('config', 'user.useConfigOnly', 'true');
  await repo.git('config', 'commit.gpgsign', 'true');
  await repo.git('config', 'gpg.program', 'false');
  expect((await expectShipped(repo)).warnings).toMatchObject([{ kind: 'unsigned' }]);
});

test('a commit is signed where that needs nobody', async () => {
  const [repo, key] = [await world.repo({ config }), world.path('key')];
  await world.exec('ssh-keygen', ['-t', 'ed25519', '-N', '', '-f', key], { reject: true });
  for (const setting of [
    ['commit.gpgsign', 'true'],
    ['gpg.format', 'ssh'],
    ['user.signingkey', key],
  ]) {
    await repo.git('config', ...setting);
  }
  const run = await expectShipped(repo);
  expect(await repo.git('cat-file', 'commit', run.branch)).toContain('BEGIN SSH SIGNATURE');
});

test('what set-up and copy add is never committed, even by the coder', async () => {
  const agent = script(`touch a; git add -Af; git -c user.name=Coder -c user.email=coder@example.com commit -qm All`);
  const setup = 'mkdir vendor; touch vendor/x; echo resolved >> lock';
  const repo = await world.repo({
    files: { lock: '', '.gitignore': '.env' },
    config: { agent, setup, copy: ['.env'] },
  });
  await repo.write({ '.env': 'KEY=1' });
  const run = await repo.run();
  expect(await repo.git('log', '--format=', '--name-only', `main..${run.branch}`)).toBe('a');
});

test("a worktree that cannot be made ends the run with git's reason, and nothing runs instead", async () => {
  const repo = await world.repo({ config: { agent: config.agent } });
  await repo.git('branch', 'gaffer');
  const run = await repo.run();
  expect(run.outcome).toMatchObject({ reason: 'git_failed', message: expect.stringContaining('refs/heads/gaffer') });
  expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
  expect(run.custody).toBe('released');
});

test("many runs share one repository, and wait out another git's lock", async () => {
  const repo = await world.repo({ config: { agent: script('touch $GAFFER_TASK_ID') } });
  const lock = join(repo.dir, '.git/packed-refs.lock');
  writeFileSync(lock, '');
  const handles = await Promise.all(['a', 'b', 'c', 'd', 'e', 'f'].map((id) => repo.start({ task: { id } })));
  // Deleting the branch of a run that changed nothing needs that lock.
  await repo.write({ 'idle.toml': 'agent = { kind = "command", command = "true" }\nchecks = []' });
  const idle = await repo.start({ config: join(repo.dir, 'idle.toml') });
  await eventually(async () => (await idle.status()).outcome);
  rmSync(lock);

  for (const run of await Promise.all(handles.map((handle) => handle.result()))) {
    expect(await repo.git('diff', '--name-only', 'main', run.branch)).toBe(run.task.id);
  }
  expect(await idle.result()).toMatchObject({ custody: 'released', outcome: { reason: 'no_changes' } });
  expect((await repo.git('branch', '--list', 'gaffer/*')).split('\n')).toHaveLength(6);
});

test('a reftable repository', async () => {
  const env = { PATH: `${packageFile('.tools/recent-git')}:${world.env.PATH}` };
  const [origin, dir] = [await world.repo({ config: { ...config, deliver: 'merge' } }), world.path('reftable')];
  await world.exec('git', ['clone', '--ref-format=reftable', origin.dir, dir], { env, reject: true });
  expect((await world.json(['run', 'Add a file.'], { cwd: dir, env })).outcome.reason).toBe('checked');
  expect(existsSync(join(dir, "né w'.txt"))).toBe(true);
});

test('an unlocked git-crypt repository is plain in every worktree, and encrypted on the branch', async () => {
  const repo = await world.repo({
    config: {
      agent: script('cat a.secret > b.secret'),
      checks: [check('grep plain *.secret')],
      reviewers: config.reviewers,
    },
  });
  await repo.git('crypt', 'init');
  await repo.commit({ '.gitattributes': '*.secret filter=git-crypt diff=git-crypt\n', 'a.secret': 'plain\n' });
  const run = await repo.run();
  expect(run.outcome.reason).toBe('checked');
  expect(await repo.git('cat-file', 'blob', `${run.branch}:b.secret`)).toMatch(/^.GITCRYPT/);
});

test('a SHA-256 repository, by its URL', async () => {
  const repo = new Repo(world, world.path('sha256'));
  await world.exec('git', ['init', '--object-format=sha256', '--initial-branch=main', repo.dir]);
  await repo.commit({ 'README.md': '', 'gaffer.toml': stringify(config) });
  const url = `file://${repo.dir}`;
  await world.client.up({ repos: [url] });
  const run = await repo.run({ repo: url });
  expect(run.outcome.reason).toBe('checked');
  expect(run.commit).toHaveLength(64);
});

test("a reviewer reads a blobless clone's history", async () => {
  const reviewers = [reviewer('r', `git log -p | grep -q 'A sample' && echo '{"findings": []}'`)];
  const origin = await world.repo({ config: { ...config, reviewers } });
  await origin.commit({ 'README.md': 'Rewritten.\n' });
  await origin.git('config', 'uploadpack.allowFilter', 'true');
  const repo = new Repo(world, world.path('blobless'));
  await origin.git('clone', '--filter=blob:none', `file://${origin.dir}`, repo.dir);
  await expectShipped(repo);
});

test('too old a git is refused before anything starts', async () => {
  const [repo, bin] = [await world.repo({ config }), world.path('bin')];
  mkdirSync(bin);
  writeFileSync(
    join(bin, 'git'),
    '#!/bin/sh\ntest "$1" = --version && echo git version 2.34.1 || exec /usr/bin/git "$@"',
    { mode: 0o755 },
  );
  const refused = await world.gaffer(['run', 'Add a file.'], {
    cwd: repo.dir,
    env: { PATH: `${bin}:${world.env.PATH}` },
  });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('git 2.34.1 is too old') });
});
