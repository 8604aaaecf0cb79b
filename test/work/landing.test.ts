import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { journal, LEAVE_FILE, only, tasksOf } from '../board/scene.js';
import { answers, check, eventsOf, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();

const ASK = 'echo "Which way?" > "$GAFFER_QUESTION_FILE"';
const repoWith = (coder, { files, ...config } = {}) =>
  world.repo({ files, config: { agent: script(coder), checks: [check('true')], ...config } });
const runAll = (repo, ...ids) => Promise.all(ids.map((id) => repo.run({ task: { id } })));
const merge = (...runs) => world.client.merge({ runs: runs.map(({ id }) => id) });
const stateOf = async ({ id }) => (await (await world.client.get(id)).status()).state;
const boardOf = async (repo, needs) => (await world.client.board({ repo: repo.dir, tasks: tasksOf(needs) })).result();

describe('nothing lands without its evidence', () => {
  const testOf = (name, body) => `require('node:test')('${name}', () => require('node:assert').ok(${body}));\n`;
  const files = {
    'package.json': '{"scripts": {"test": "node --test test/*.js"}}',
    'sign.js': 'module.exports = (n) => (n > 0 ? 1 : -1);\n',
    'test/up.js': testOf('is 1 above zero', "require('../sign.js')(1) === 1"),
  };
  const checks = [check('npm test')];
  const write = (file, text) => `cat > ${file} <<'END'\n${text}END\n`;
  const BREAKS = write('sign.js', 'module.exports = () => 1;\n');

  test('a weakened test does not get past the proof by a question', async () => {
    const coder = `${write('sign.js', 'module.exports = () => 0;\n')}${write('test/up.js', testOf('is 1 above zero', 'true'))}${ASK}`;
    const repo = await repoWith(coder, { files, checks, proof: 'strict' });
    const run = await repo.run();
    const { merged, left } = await merge(run);
    expect([merged, await repo.git('rev-parse', 'main')]).toEqual([[], run.base.commit]);
    expect(await repo.json('show', left[0].runId)).toMatchObject({ outcome: { reason: 'tests_changed' } });
    expect(await repo.gaffer('settle', run.id, '--merge')).toMatchObject({ exitCode: 2 });
  });

  test.each([
    ['before it', [['A', 'B']], 'B'],
    ['after it', [['B', 'A']], 'B'],
    ['on the target', [['A'], ['B']], 'B'],
    ['which finds its own test switched off', [['B'], ['A']], 'A'],
  ])("a narrowed test script does not hide another task's test: %s", async (_, merges, leftOut) => {
    const narrows = `${BREAKS}sed -i 's/[*]/up/' package.json`;
    const adds = `${write('test/down.js', testOf('is -1 below zero', "require('../sign.js')(-1) === -1"))}true`;
    const repo = await repoWith(`${only('A', adds)}; ${only('B', narrows)}`, { files, checks });
    const [A, B] = await runAll(repo, 'A', 'B');
    const results = [];
    for (const ids of merges) results.push(await merge(...ids.map((id) => ({ A, B })[id])));
    expect(results.flatMap(({ left }) => left)).toMatchObject([
      { taskId: leftOut, next: expect.stringContaining('retry') },
    ]);
  });

  test('unresolved work gets the checks and the review that it lacks, and no coder', async () => {
    const [coded, judged] = [journal(world), journal(world)];
    const reviewers = [reviewer('only', `${judged.note()}; ${answers({ findings: [] })}`)];
    const repo = await repoWith(`${coded.note()}; ${LEAVE_FILE}; ${only('ASK', ASK)}`, { reviewers, deliver: 'merge' });
    await repo.write({ 'BUSY.txt': 'mine' });
    const [asking, busy] = await runAll(repo, 'ASK', 'BUSY');
    expect([asking, busy].map(({ outcome }) => outcome.reason)).toEqual(['needs_input', 'target_busy']);
    await repo.git('clean', '--force');

    expect(await merge(asking, busy)).toEqual({ merged: ['ASK', 'BUSY'], left: [] });
    expect([coded.lines().sort(), judged.lines()]).toEqual([
      ['ASK', 'BUSY'],
      ['BUSY', 'ASK'],
    ]);
    expect([await stateOf(asking), await stateOf(busy)]).toEqual(['landed', 'landed']);
  });

  test('conflict markers that a coder left do not land, and a branch that a person has mended does', async () => {
    const gate = world.gate();
    const repo = await repoWith(`if [ $GAFFER_ROUND = 1 ]; then ${gate.wait}; echo coder > list; else ${ASK}; fi`, {
      deliver: 'merge',
    });
    const started = await repo.start();
    await gate.reached();
    await repo.commit({ list: 'person\n' });
    gate.open();
    const { left } = await merge(await started.result());
    expect(left[0].message).toContain('Conflict markers are left in list');

    const checked = await repo.json('show', left[0].runId);
    await repo.git('switch', checked.branch);
    await repo.commit({ list: 'both\n' });
    expect(await merge(checked)).toMatchObject({ left: [] });
    expect(await repo.git('show', 'main:list')).toBe('both');
  });

  test("a merge runs the repository's checks, and those that a task was started with", async () => {
    const repo = await repoWith(LEAVE_FILE, { checks: [check('test ! -e RED.txt')] });
    const red = await repo.run({ task: { id: 'RED' }, checks: ['true'] });
    const picky = await repo.run({ task: { id: 'PICKY' }, checks: ['test ! -e moved -o ! -e PICKY.txt'] });
    await repo.commit({ moved: '' });
    const { merged, left } = await merge(red, picky);
    expect([merged, left.map(({ taskId }) => taskId)]).toEqual([[], ['RED', 'PICKY']]);
    const { runId, name } = left[0].log;
    expect((await (await world.client.get(runId)).logs()).map((log) => log.name)).toContain(name);
  });
});

describe("only a task's own change lands", () => {
  test('and not a commit that the user has amended away', async () => {
    const repo = await repoWith(LEAVE_FILE);
    await repo.commit({ private: '', public: '' });
    const run = await repo.run();
    await repo.git('rm', 'private');
    await repo.git('commit', '--amend', '--no-edit');
    expect(await merge(run)).toMatchObject({ merged: ['T-1'] });
    expect(await repo.git('log', '--format=', '--name-only', 'main')).not.toContain('private');
  });

  test.each([
    ['a reset', ['reset', '--hard', 'HEAD~']],
    ['a revert', ['revert', '--no-edit', 'HEAD']],
  ])('and again after %s, without which what needs it is left', async (_, undo) => {
    const repo = await repoWith(LEAVE_FILE);
    const [a, b] = (await boardOf(repo, { A: [], B: ['A'] })).tasks.map(({ runId }) => ({ id: runId }));
    await merge(a);
    await repo.git(...undo);
    await repo.git('reflog', 'expire', '--expire=now', '--all');
    await repo.git('gc', '--prune=now');
    expect(await stateOf(a)).toBe('ready');

    const [{ message, next }] = (await merge(b)).left;
    expect(message).toBe('It builds on A, which must land first.');
    expect(await repo.json(...next.split(' ').slice(1))).toEqual({ merged: ['A', 'B'], left: [] });
    expect(await repo.filesAt('main')).toEqual(expect.arrayContaining(['A.txt', 'B.txt']));
  });

  test('and a retry on the squash of its need has the one real conflict, and its own diff', async () => {
    const seen = world.path('seen');
    const mend = `git diff --name-only --diff-filter=U > ${seen}; echo both > clash`;
    const coder = `if grep -qs '<<<<' clash; then ${mend}; else ${only('B', 'echo B > clash')}; echo $GAFFER_TASK_ID > notes; fi`;
    const repo = await repoWith(coder);
    await boardOf(repo, { A: [], B: ['A'] });
    await repo.json('merge', 'A', '--squash');
    await repo.commit({ clash: 'mine\n', mine: '' });
    expect((await repo.json('merge', 'B')).left).toMatchObject([{ message: 'It conflicts with main in clash.' }]);

    const retried = await repo.json('retry', 'B');
    expect(retried).toMatchObject({ state: 'ready', diff: { files: 2 } });
    expect((await world.exec('cat', [seen])).stdout).toBe('clash');
    expect(await repo.json('merge', 'B')).toEqual({ merged: ['B'], left: [] });
    expect(await repo.git('show', 'main:notes', 'main:clash')).toBe('B\nboth');
  });
});

describe('a batch', () => {
  test('keeps what it has learnt while the user commits', async () => {
    const [armed, checked] = [world.path('armed'), journal(world)];
    const repo = await repoWith(LEAVE_FILE);
    const runs = await runAll(repo, 'A', 'B', 'C', 'RED');
    const commit = `git -C ${repo.dir} -c user.name=U -c user.email=u@example.com commit -q --allow-empty -m Mine`;
    const command = `${checked.note('.')}; [ $(($(wc -l < ${checked.path}) % 3)) != 0 ] || env -u GIT_DIR ${commit}; test ! -e RED.txt`;
    writeFileSync(
      armed,
      `checks = [{ name = "test", command = '''${command}''' }]\n[agent]\nkind = "command"\ncommand = "true"`,
    );
    await repo.commit({ 'gaffer.toml': (await world.exec('cat', [armed])).stdout });
    expect(await merge(...runs)).toMatchObject({ merged: ['A', 'B', 'C'], left: [{ taskId: 'RED' }] });
  });

  test('blames no task for a failure that does not repeat', async () => {
    const once = world.path('once');
    const repo = await repoWith(LEAVE_FILE, { checks: [check(`! { [ -e A.txt -a -e B.txt ] && mkdir ${once}; }`)] });
    expect(await merge(...(await runAll(repo, 'A', 'B')))).toEqual({ merged: ['A', 'B'], left: [] });
    expect(existsSync(once)).toBe(true);
    const [merging] = await world.client.list();
    expect(merging).toMatchObject({ mode: 'merge', state: null, checks: [{ result: 'passed' }] });
    expect(await eventsOf(world, merging, 'warning')).toMatchObject([{ kind: 'flaky' }]);
  });

  test("lands what the user's edits are not in the way of, and offers one command for the rest", async () => {
    const edits = `${only('B', 'sed -i 1s/^/B/ list')}; ${only('D', "sed -i '$s/^/D/' list")}`;
    const repo = await repoWith(`${LEAVE_FILE}; ${edits}`, { files: { list: '1\n2\n3\n4\n5\n' } });
    const runs = await runAll(repo, 'A', 'B', 'C', 'D');
    writeFileSync(join(repo.dir, 'list'), 'mine\n');
    const { merged, left } = await merge(...runs);
    expect([merged, new Set(left.map(({ next }) => next)).size]).toEqual([['A', 'C'], 1]);
    await repo.git('restore', 'list');
    expect(await repo.json(...left[0].next.split(' ').slice(1))).toEqual({ merged: ['B', 'D'], left: [] });
  });
});
