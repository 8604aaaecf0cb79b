import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, script, useWorld } from '../world/index.js';

const KEY = 'sk-live-0123456789abcdefghij';
const IDENTITY = { GIT_AUTHOR_NAME: 'Coder', GIT_AUTHOR_EMAIL: 'coder@example.com' };
const world = useWorld({
  env: { ...IDENTITY, GIT_COMMITTER_NAME: 'Coder', GIT_COMMITTER_EMAIL: 'coder@example.com', SERVICE_TOKEN: KEY },
});

const inRounds = (...rounds) =>
  script(`case $GAFFER_ROUND in ${rounds.map((it, i) => `${i + 1}) ${it};;`).join(' ')} esac`);
const commit = (message) => `git add -A; git commit -qm '${message}'`;
const kinds = (run) => run.warnings.map(({ kind }) => kind);
const read = (...path) => readFileSync(join(...path), 'utf8');

test("nothing that a coder, set-up or check does with git reaches the user's stash, branches, config or hooks", async () => {
  const meddle = 'git config core.hooksPath $PWD/hooks; git tag -f v1; git branch -f other; git stash clear';
  const repo = await world.repo({
    config: {
      setup: `${meddle}; echo 'exit 1' > $(git rev-parse --git-common-dir)/hooks/pre-commit`,
      agent: script(
        `git stash; git stash pop; git checkout -q main; touch a; ${commit('A')}; git diff --stat main~ > seen; ${meddle}`,
      ),
      checks: [check(`${meddle}; git branch -D main; true`)],
    },
  });
  await repo.write({ 'README.md': 'Stashed.\n' });
  await repo.git('stash');
  await repo.git('switch', '-c', 'other');
  const state = async () => [
    (await repo.git('for-each-ref')).replace(/.*gaffer\/.*\n/, ''),
    read(repo.dir, '.git/config'),
    readdirSync(join(repo.dir, '.git/hooks')),
  ];
  const before = await state();
  const run = await repo.run({ base: 'main' });

  expect(run.outcome.reason).toBe('checked');
  expect(await state()).toEqual(before);
  expect(await repo.git('diff', '--name-only', 'main', run.branch)).toBe('a\nseen');
  expect(await repo.git('show', `${run.branch}:seen`)).toContain('1 file changed');
});

test("the coder's configuration and index decide nothing, and start no program of Gaffer's", async () => {
  const ran = world.path('ran');
  const hide = 'git update-index --assume-unchanged README.md; echo hidden > .git-hidden';
  const trap = ['core.fsmonitor', 'filter.x.clean', 'diff.external', 'gpg.program'].map(
    (key) => `git config ${key} 'touch ${ran}'`,
  );
  const coder = `${hide}; echo edit >> README.md; echo '* filter=x' > .gitattributes; echo '*' > $(git rev-parse --git-path info/exclude); ${trap.join('; ')}`;
  const repo = await world.repo({ config: { agent: script(coder) } });
  const run = await repo.run();
  expect(await repo.git('diff', '--name-only', 'main', run.branch)).toBe('.git-hidden\n.gitattributes\nREADME.md');
  expect(existsSync(ran)).toBe(false);
});

test("a coder that rebases onto the user's commit to a protected file is measured from there", async () => {
  const gate = world.gate();
  const agent = inRounds(`touch a; ${commit('A')}; ${gate.wait}`, 'git rebase -q main; touch b');
  const repo = await world.repo({
    config: { agent, protect: ['ci'], checks: [check('test -e b -o ! -e a')], deliver: 'merge' },
  });
  const started = await repo.start();
  await gate.reached();
  await repo.commit({ ci: 'mine' });
  gate.open();
  const run = await started.result();

  expect(run).toMatchObject({ round: 2, outcome: { reason: 'checked' } });
  expect(await repo.filesAt('main')).toEqual(['README.md', 'a', 'b', 'ci', 'gaffer.toml']);
});

test('a rebase that is left in conflict goes back to the coder', async () => {
  const prompt = world.path('prompt');
  const agent = inRounds(
    `echo mine > README.md; ${commit('Mine')}; git rebase side; true`,
    `cat > ${prompt}; echo both > README.md; git add -A; GIT_EDITOR=true git rebase --continue`,
  );
  const repo = await world.repo({ config: { agent, deliver: 'merge' } });
  await repo.git('switch', '-c', 'side');
  await repo.commit({ 'README.md': 'theirs\n' });
  await repo.git('switch', 'main');
  const run = await repo.run({ task: { prompt: 'Build on side.' } });
  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect(read(prompt)).toContain('README.md');
  expect(await repo.git('log', '-p', 'main')).not.toContain('<<<<<<<');
  expect(read(repo.dir, 'README.md')).toBe('both\n');
});

/** A run whose second round is a conflict in README.md, with a merge that also brings the user's `notes`. */
async function inConflict(...laterRounds) {
  const gate = world.gate();
  const agent = inRounds(`echo coder > README.md; ${gate.wait}`, ...laterRounds);
  const repo = await world.repo({ config: { agent, deliver: 'merge', rounds: laterRounds.length + 1 } });
  const started = await repo.start();
  await gate.reached();
  await repo.commit({ 'README.md': 'user\n', notes: 'mine' });
  gate.open();
  return { repo, started };
}

test("a coder that ends a conflict by dropping the user's other work is sent back until it is there again", async () => {
  const prompt = world.path('prompt');
  const { repo, started } = await inConflict(
    'git restore --source=HEAD --staged --worktree .',
    'touch other',
    `cat > ${prompt}; git checkout main -- notes`,
  );
  expect(await started.result()).toMatchObject({ round: 4, outcome: { status: 'shipped' } });
  expect(read(prompt)).toMatch(/undo someone else's work.*- notes/s);
  expect([read(repo.dir, 'README.md'), read(repo.dir, 'notes')]).toEqual(['coder\n', 'mine']);
});

test('one that never brings it back does not land, in a retry either', async () => {
  const { repo, started } = await inConflict('git merge --abort; git merge -s ours -m Ours main');
  const undoes = { reason: 'conflict', message: expect.stringMatching(/undoes .* brought to notes/) };
  expect((await started.result()).outcome).toMatchObject(undoes);
  expect((await repo.json('retry', started.id)).outcome).toMatchObject(undoes);
  expect(read(repo.dir, 'notes')).toBe('mine');
});

test('a stop in the middle of a merge warns of the markers that it saves', async () => {
  const merging = world.gate();
  const { started } = await inConflict(merging.wait);
  await merging.reached();
  const { warnings } = await started.stop();
  expect(warnings).toEqual([{ kind: 'merge_unfinished', message: expect.stringContaining('README.md') }]);
});

test("work on top of another of the user's branches goes back, unless the task names that", async () => {
  const coder =
    'case $GAFFER_ROUND in 1) git switch -q wip ;; 3) git switch -qC mine main ;; esac; touch a$GAFFER_ROUND';
  const repo = await world.repo({ config: { agent: script(coder) } });
  await repo.git('switch', '-c', 'wip');
  await repo.commit({ unfinished: '' });
  await repo.git('switch', 'main');
  const run = await repo.run();
  expect(run).toMatchObject({ round: 3, outcome: { status: 'shipped' } });
  expect(await repo.git('log', '--format=', '--name-only', run.branch)).not.toContain('unfinished');
  expect(await repo.run({ task: { id: 'T-2', prompt: 'Finish `wip`.' } })).toMatchObject({ round: 1, state: 'ready' });
});

test('a conflict that shows no markers goes back to the coder too', async () => {
  const prompt = world.path('prompt');
  const agent = inRounds(
    `echo mine > README.md; touch a; ${commit('Mine')}; git merge side; true`,
    `cat > ${prompt}; rm README.md`,
  );
  const repo = await world.repo({ config: { agent } });
  await repo.git('switch', '-c', 'side');
  await repo.git('rm', 'README.md');
  await repo.commit({});
  const run = await repo.run({ base: 'main', task: { prompt: 'Build on side.' } });
  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect(read(prompt)).toMatch(/one side deleted.*- README\.md/s);
});

test("a nested repository, and the coder's file in a folder of set-up's, are saved, and what git cannot take is kept", async () => {
  const nested = `git init -q lib; (cd lib; touch x; ${commit('X')}); ${commit('Top')} 2> /dev/null`;
  const agent = script(`${nested}; touch gen/mine.js; mkdir -p odd/.GIT; echo kept > odd/.GIT/file`);
  const repo = await world.repo({ config: { agent, setup: 'mkdir gen; touch gen/made.js' } });
  const run = await repo.run();

  expect(await repo.filesAt(run.branch)).toEqual(['README.md', 'gaffer.toml', 'gen/mine.js', 'lib/x']);
  expect(run.warnings).toMatchObject([{ kind: 'files_left_out', message: expect.stringContaining('odd/.GIT') }]);
  expect(read(run.dir, 'left-out/odd/.GIT/file')).toBe('kept\n');
});

test("the coder's files are told from those of copy and set-up in the same folder, and the checks see the commit's", async () => {
  const coder = [
    'echo new > config/app; rm config/old; touch config/mine fixtures/mine',
    'echo edited >> fixtures/given',
    'git mv README.md dist/; touch dist/mine dist/litter; git add -f dist/mine dist/built',
  ];
  const seen = world.path('seen');
  const repo = await world.repo({
    files: { 'README.md': '', 'config/app': 'old\n', 'config/old': '', '.gitignore': 'dist\nlocal\n' },
    config: {
      agent: script(coder.join('; ')),
      setup: 'mkdir -p dist; touch dist/built',
      copy: ['config', 'fixtures'],
      checks: [check(`echo $(cat config/app) config/* fixtures/* > ${seen}`)],
      proof: 'off',
    },
  });
  await repo.write({ 'config/local': '', 'fixtures/given': 'given\n' });
  const run = await repo.run();

  const saved = ['config/app', 'config/mine', 'dist/README.md', 'dist/mine', 'fixtures/mine'];
  expect(await repo.filesAt(run.branch)).toEqual(['.gitignore', ...saved, 'gaffer.toml']);
  expect(read(seen)).toBe('new config/app config/local config/mine fixtures/given fixtures/mine\n');
  expect(run.warnings).toMatchObject([{ kind: 'files_left_out', message: expect.stringContaining('fixtures/given') }]);
  expect(read(run.dir, 'left-out/fixtures/given')).toBe('given\nedited\n');
});

test('a history that the coder rewrites counts, and the earlier round stays reachable', async () => {
  const agent = inRounds(`touch a; ${commit('WIP')}`, 'git commit -q --amend -m Proper');
  const repo = await world.repo({ config: { agent, checks: [check('! git log --format=%s main..HEAD | grep WIP')] } });
  const run = await repo.run();
  expect(run).toMatchObject({ round: 2, outcome: { reason: 'checked' } });
  expect(await repo.git('log', '--format=%s', `main..${run.branch}`)).toBe('Proper');
  expect(await repo.git('log', '-1', '--format=%s', `refs/gaffer/${run.id}/round-1`)).toBe('WIP');
});

test.each([
  ['written in one round and deleted in the next', ['echo $SERVICE_TOKEN > key', 'rm key; touch a'], []],
  ["a link's target", ['ln -s $SERVICE_TOKEN key; ln -s README.md b; touch a', 'rm key'], []],
  ['only in history', [`echo $SERVICE_TOKEN > key; ${commit('Key')}; rm key; touch a`], ['secret_in_change']],
  ["in a commit's message", ['touch a; git add a; git commit -qm "Use $SERVICE_TOKEN"'], ['secret_in_change']],
])('a secret that is %s never lands', async (_, rounds, warned) => {
  const repo = await world.repo({ config: { agent: inRounds(...rounds), deliver: 'merge' } });
  const run = await repo.run();
  expect(run.outcome.status).toBe('shipped');
  expect(kinds(run)).toEqual(expect.arrayContaining(['secret_in_change', ...warned]));
  expect(await repo.filesAt('main')).toContain('a');
  expect(await repo.git('log', '-p', 'main')).not.toContain(KEY);
});

test("a copied file's secret in the last commit is rejected, unless the base holds it already", async () => {
  const config = { agent: script('cut -d= -f2 .env >> notes'), copy: ['.env'], rounds: 2, deliver: 'merge' };
  const repo = await world.repo({ files: { '.gitignore': '.env\n' }, config });
  await repo.write({ '.env': 'DB_PASSWORD=correct-horse\n' });
  const run = await repo.run();
  expect(run).toMatchObject({ round: 2, outcome: { status: 'rejected', reason: 'secret_in_change' } });
  expect(run.outcome.message).toContain('DB_PASSWORD in .env, in notes');

  await repo.commit({ example: 'correct-horse' });
  expect((await repo.run()).outcome.status).toBe('shipped');
});

test('a CRLF file from before its text attribute is no change', async () => {
  const repo = await world.repo({ files: { 'a.txt': 'a\r\n' }, config: { agent: script('touch a.txt') } });
  await repo.write({ '.gitattributes': '*.txt text\n' });
  await repo.git('add', '.gitattributes');
  await repo.git('commit', '-m', 'Attributes');
  expect((await repo.run()).outcome.reason).toBe('no_changes');
});

test("too many files, or too large a one, go back to the coder before they enter the user's repository", async () => {
  const prompt = world.path('prompt');
  const flood = `mkdir many; (cd many; seq 30 | xargs touch); head -c 2000000 /dev/urandom > big; touch a; ${commit('All')}`;
  const agent = inRounds(flood, `cat > ${prompt}; rm -r many big`);
  const repo = await world.repo({ config: { agent, max_new_files: 20, max_new_mb: 1 } });
  const run = await repo.run();

  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect(read(prompt)).toMatch(/- big\n- many\//);
  expect(await repo.filesAt(run.branch)).toEqual(['README.md', 'a', 'gaffer.toml']);
  const sizes = await repo.git('cat-file', '--batch-all-objects', '--batch-check=%(objectsize)');
  expect(Math.max(...sizes.split('\n').map(Number))).toBeLessThan(10_000);
});
