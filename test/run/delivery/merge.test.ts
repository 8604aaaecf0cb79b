import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { check, eventsOf, eventually, isAlive, script, useWorld } from '../../world/index.js';
import { deliveries, pathPausingAfter, read, waitsFor } from './scene.js';

const world = useWorld();

const merging = (coder, { files, ...config } = {}) =>
  world.repo({ files, config: { agent: script(coder), deliver: 'merge', squash: false, ...config } });
/** Every commit that main has pointed at, oldest first. */
const tipsOf = async (repo) => (await repo.git('reflog', '--format=%H', 'main')).split('\n').reverse();

test('two changes that pass alone and fail together never both land', async () => {
  const gate = world.gate();
  const checks = [check('! [ -e A -a -e B ]')];
  const repo = await merging(`${gate.wait}; touch $GAFFER_TASK_ID`, { checks, rounds: 2 });
  const runs = [await repo.start({ task: { id: 'A' } }), await repo.start({ task: { id: 'B' } })];
  await gate.reached(2);
  gate.open();
  const ended = await Promise.all(runs.map((run) => run.result()));

  const [winner, loser] = ['shipped', 'rejected'].map((status) => ended.find((run) => run.outcome.status === status));
  expect(loser).toMatchObject({ round: 2, outcome: { reason: 'checks_failed' } });
  expect(await tipsOf(repo)).toEqual([winner.base.commit, winner.commit]);
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test('a conflict goes back to the coder with the merge begun, and then lands', async () => {
  const gate = world.gate();
  const seen = world.path('seen');
  const repo = await merging(
    `if [ $GAFFER_ROUND = 1 ]; then ${gate.wait}; echo coder > list; else cat - list > ${seen}; echo both > list; fi`,
    { files: { list: 'start\n' }, checks: [check('true')] },
  );
  const started = await repo.start();
  await gate.reached();
  const theirs = await repo.commit({ list: 'person\n', other: '' });
  gate.open();
  const run = await started.result();

  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' }, diff: { files: 1 } });
  expect(read(seen)).toMatch(/conflicts with new commits on main[\s\S]*<{7}.*\ncoder\n={7}\nperson\n/);
  expect((await tipsOf(repo)).slice(1)).toEqual([theirs, run.commit]);
  expect(await repo.git('rev-parse', 'main^2')).toBe(theirs);
  expect(read(repo.dir, 'list')).toBe('both\n');
});

test.each(['checked out', 'not checked out'])(
  "a person's commit during delivery to a target that is %s is kept, and checked with the change",
  async (state) => {
    const [coding, checking] = [world.gate(), world.gate()];
    const checks = [check(`if [ -e new -a -e first ]; then ${checking.wait}; fi`)];
    const repo = await merging(`${coding.wait}; touch new`, { checks });
    const started = await repo.start();
    await coding.reached();
    const first = await repo.commit({ first: '' });
    coding.open();
    await checking.reached();
    const second = await repo.commit({ second: '' });
    if (state !== 'checked out') await repo.git('switch', '--create', 'elsewhere');
    checking.open();
    const run = await started.result();

    const lastChecked = (await eventsOf(world, run, 'check.finished')).at(-1).commit;
    expect(run).toMatchObject({ round: 1, outcome: { status: 'shipped' } });
    expect((await tipsOf(repo)).slice(1)).toEqual([first, second, lastChecked]);
    expect(await repo.filesAt('main')).toEqual(expect.arrayContaining(['first', 'second', 'new']));
    expect(read(repo.dir, 'new')).toBe(state === 'checked out' ? '' : undefined);
    expect(await repo.git('status', '--porcelain')).toBe('');
  },
);

test('a base that was taken off the target stays off it', async () => {
  const gate = world.gate();
  const repo = await merging(`${gate.wait}; touch new`);
  await repo.commit({ regretted: '' });
  const started = await repo.start();
  await gate.reached();
  await repo.git('reset', '--hard', 'HEAD~');
  gate.open();

  expect((await started.result()).state).toBe('landed');
  expect(await repo.git('log', '--format=', '--name-only', 'main')).toBe('new\nREADME.md\ngaffer.toml');
});

describe("the user's checkout", () => {
  const files = { a: 'a\n', b: 'b\n', c: 'c\n', '.gitignore': 'local\n' };

  test('keeps its uncommitted edits when the change lands beside them, and a held index is waited for', async () => {
    const repo = await merging('echo coder > a', { files });
    await repo.write({ b: 'staged\n' });
    await repo.git('add', 'b');
    await repo.write({ c: 'edited\n', d: 'untracked\n', '.git/index.lock': '' });
    const gate = world.gate();
    const env = { PATH: await pathPausingAfter(world, '--absolute-git-dir', gate) };
    const running = world.json(['run', 'Change a'], { cwd: repo.dir, env });
    await gate.reached();
    await world.exec('rm', ['.git/index.lock'], { cwd: repo.dir });
    gate.open();

    expect((await running).outcome.status).toBe('shipped');
    expect(await repo.git('status', '--porcelain')).toBe('M  b\n M c\n?? d');
    expect(['a', 'b', 'c'].map((file) => read(repo.dir, file))).toEqual(['coder\n', 'staged\n', 'edited\n']);
  });

  test.each([
    ['an edited file', 'a', 'echo coder > a'],
    ['an ignored file', 'local', 'echo coder > local; : > .gitignore'],
  ])('is left as it is when the change would overwrite %s', async (_, file, coder) => {
    const repo = await merging(coder, { files });
    await repo.git('config', 'merge.autoStash', 'true');
    await repo.write({ [file]: 'mine\n' });
    const run = await repo.run();

    expect(run.outcome).toMatchObject({ reason: 'target_busy', message: expect.stringContaining(`\t${file}\n`) });
    expect(await tipsOf(repo)).toEqual([run.base.commit]);
    expect(read(repo.dir, file)).toBe('mine\n');
    expect(await repo.git('show', `${run.branch}:${file}`)).toBe('coder');
  });

  test('can finish a rebase of the target that was under way', async () => {
    const repo = await merging('touch new');
    await repo.git('-c', 'sequence.editor=echo break >', 'rebase', '--interactive', 'HEAD');
    const run = await repo.run({ base: 'main' });

    expect(run.outcome).toMatchObject({ reason: 'target_busy', message: expect.stringContaining('rebased') });
    await repo.git('rebase', '--continue');
  });
});

test.each(['goes on', 'is stopped by force'])(
  'a crash between moving the target and recording it delivers once, if the run then %s',
  async (then) => {
    const gate = world.gate();
    const repo = await merging('touch new');
    const env = { PATH: await pathPausingAfter(world, 'gaffer:.deliver', gate) };
    const { id } = await world.json(['run', 'Add a file', '--detach'], { cwd: repo.dir, env });
    await gate.reached();
    await world.killWorker();
    gate.open();
    await eventually(() => !existsSync(join(repo.dir, '.git/gaffer/landing.json')));
    expect(await deliveries(world, { id })).toEqual([]);
    const later = await repo.commit({ later: '' });
    const handle = await world.client.get(id);
    const run = await (then === 'goes on' ? handle.result() : handle.stop({ force: true }));

    expect(run.outcome.status).toBe('shipped');
    expect(await deliveries(world, run)).toMatchObject([{ commit: run.commit, target: 'main' }]);
    expect(await tipsOf(repo)).toEqual([run.base.commit, run.commit, later]);
  },
);

test('a run that is stopped in the queue lands nothing, and a terminated holder loses its turn', async () => {
  const [coding, checking] = [world.gate(), world.gate()];
  const checks = [check(`if [ -e HOLDER -a -e moved ]; then ${checking.wait}; fi`)];
  const repo = await merging(`${coding.wait}; touch $GAFFER_TASK_ID`, { checks, check_jobs: 3 });
  const holder = await repo.start({ task: { id: 'HOLDER' } });
  await coding.reached();
  await repo.commit({ moved: '' });
  coding.open();
  const checkPid = await checking.reached();

  const [stopped, next] = [await repo.start({ task: { id: 'STOPPED' } }), await repo.start({ task: { id: 'NEXT' } })];
  await Promise.all([waitsFor(stopped, /turn at main/), waitsFor(next, /turn at main/)]);
  expect((await stopped.stop()).outcome.status).toBe('stopped');
  expect(await next.status()).toMatchObject({ phase: 'delivering', outcome: null });

  await (await world.temporal()).workflow.getHandle((await holder.status()).workflowId).terminate();
  expect((await next.result()).outcome.status).toBe('shipped');
  await holder.stop({ force: true });
  await eventually(() => !isAlive(checkPid));
  expect(await repo.filesAt('main')).toEqual(['NEXT', 'README.md', 'gaffer.toml', 'moved']);
});
