import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { withOrigin } from '../run/delivery/scene.js';
import { answers, check, isAlive, reviewer, script, useWorld } from '../world/index.js';
import { boardFile, heard, journal, LEAVE_FILE, only, statuses, taskOf, tasksOf, taskWhen } from './scene.js';

const world = useWorld();

test('a task starts from the work that it needs, a failure blocks only its dependents, and a rerun redoes only the rest', async () => {
  const coders = journal(world);
  const mended = world.path('mended');
  const agent = script(`${coders.note()}; ${only('bad', `test -e ${mended} || exit 0`)}; ${LEAVE_FILE}`);
  const repo = await world.repo({ config: { agent, budget_usd: 2.5 } });
  const tasks = tasksOf({ both: ['a', 'b'], a: [], b: [], bad: [], late: ['bad'] });
  await repo.write({ 'board.yaml': boardFile(tasks) });

  const { stdout, stderr, exitCode } = await repo.gaffer('board', 'board.yaml', '--json');
  const first = JSON.parse(stdout);
  expect(statuses(first)).toEqual({ a: 'shipped', b: 'shipped', both: 'shipped', bad: 'rejected', late: 'blocked' });
  expect(exitCode).toBe(30);
  expect(stderr.split('\n')[0]).toMatch(/^5 tasks.*at most \$12\.50/);
  expect(taskOf(first, 'late').runId).toBeNull();
  const both = await repo.json('show', taskOf(first, 'both').runId);
  expect(await repo.filesAt(both.branch)).toEqual(expect.arrayContaining(['a.txt', 'b.txt', 'both.txt']));
  expect(both.diff.files).toBe(1);
  expect((await repo.gaffer('show', first.id)).stdout).toContain('late: It needs bad, which did not succeed.');

  await repo.git('branch', '-D', both.branch);
  await world.exec('touch', [mended]);
  const again = await repo.gaffer('board', 'board.yaml');
  expect(again.stdout).toContain('3 shipped, 2 already_done');
  expect(again.exitCode).toBe(0);
  expect(coders.lines().slice(4).sort()).toEqual(['bad', 'both', 'late']);
});

test('a rerun skips work that a person landed, and redoes work that was reverted or a task that was reworded', async () => {
  const repo = await world.repo({ config: { agent: script(`echo $GAFFER_RUN_ID > "$GAFFER_TASK_ID.txt"`) } });
  const tasks = tasksOf({ squashed: [], reverted: [], reworded: [], busy: [] });
  await repo.write({ 'busy.txt': 'In the way' });
  const [first, busy] = await Promise.all([
    (await world.client.board({ repo: repo.dir, tasks: tasks.slice(0, 3) })).result(),
    repo.run({ task: tasks[3], deliver: 'merge' }),
  ]);
  expect(busy.outcome.reason).toBe('target_busy');
  await rm(join(repo.dir, 'busy.txt'));
  await repo.git('merge', '--squash', taskOf(first, 'squashed').commit);
  await repo.git('commit', '--message', 'Squashed');
  await repo.git('merge', '--no-ff', '--no-edit', taskOf(first, 'reverted').commit);
  await repo.git('revert', '--no-edit', '--mainline', '1', 'HEAD');
  await repo.git('branch', '-D', (await repo.json('show', 'squashed')).branch);
  // What was delivered is remembered apart from the runs.
  await rm(join(world.home, 'runs', taskOf(first, 'squashed').runId), { recursive: true });
  tasks[2].prompt = 'Do something else.';

  const plan = () => world.client.planBoard({ repo: repo.dir, tasks }).then((tasks) => statuses({ tasks }));
  expect(await plan()).toEqual({
    squashed: 'already_done',
    reverted: 'pending',
    reworded: 'pending',
    busy: 'pending',
  });
  await repo.git('revert', '--no-edit', 'HEAD');
  await repo.git('merge', '--no-edit', busy.commit);
  expect(await plan()).toMatchObject({ reverted: 'already_done', busy: 'already_done' });

  await repo.git('revert', '--no-edit', await repo.git('rev-parse', ':/^Squashed'));
  expect((await plan()).squashed).toBe('pending');
  await repo.git('commit', '--amend', '--message', 'Remove it again\n\nGaffer-Task: later');
  expect((await plan()).squashed).toBe('already_done');
});

test("a URL's tasks are admitted by a host that opened it, build on pushed work, and are not done twice", async () => {
  const coders = journal(world);
  const repo = await world.repo({ config: { agent: script(`${coders.note()}; ${LEAVE_FILE}`) } });
  const { origin, atOrigin } = await withOrigin(world, repo);
  const options = { repo: pathToFileURL(origin).href, tasks: tasksOf({ a: [], b: ['a'] }) };
  await world.client.up({ repos: [options.repo] });

  const first = await (await world.client.board(options)).result();
  expect(statuses(first)).toEqual({ a: 'shipped', b: 'shipped' });
  expect(await atOrigin('ls-tree', '--name-only', taskOf(first, 'b').commit)).toContain('a.txt\nb.txt');
  const again = await (await world.client.board(options)).result();
  expect(statuses(again)).toEqual({ a: 'already_done', b: 'already_done' });
  expect(coders.lines()).toEqual(['a', 'b']);
});

test('a task whose needs conflict gets no coder, and is told why', async () => {
  const repo = await world.repo({ config: { agent: script('echo $GAFFER_TASK_ID > same.txt') } });
  const handle = await world.client.board({ repo: repo.dir, tasks: tasksOf({ a: [], b: [], both: ['a', 'b'] }) });

  expect(taskOf(await handle.result(), 'both')).toMatchObject({
    status: 'unresolved',
    runId: null,
    message: expect.stringContaining('conflicts in same.txt'),
  });
});

test('a board that cannot be run is refused before anything starts', async () => {
  const repo = await world.repo({ config: { agent: script(LEAVE_FILE) } });
  await repo.write({ 'cycle.yaml': boardFile(tasksOf({ fine: [], a: ['b'], b: ['a'] })) });
  const refusals = await Promise.all([
    repo.gaffer('board', 'cycle.yaml'),
    repo.gaffer('board', 'cycle.yaml', '--jobs', '501'),
    repo.gaffer('board'),
  ]);

  expect(refusals.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual([
    [2, expect.stringContaining('a → b → a')],
    [2, expect.stringContaining('from 1 to 500')],
    [2, expect.stringContaining('--label')],
  ]);
  await expect(world.client.get('fine')).rejects.toMatchObject({ code: 'not_found' });
});

test('with one job, the second coder starts while the first run is being judged, and a later round goes before a new task', async () => {
  const [coders, judging, coding] = [journal(world), world.gate(), world.gate()];
  const blocker = answers({ findings: [{ finding: 'Not yet.', severity: 'blocker' }] });
  const objects = `if [ $GAFFER_ROUND = 1 ]; then ${judging.wait}; ${blocker}; exit; fi`;
  const config = {
    agent: script(
      `${coders.note('$GAFFER_TASK_ID $GAFFER_ROUND')}; ${only('b', coding.wait)}; echo $GAFFER_ROUND > "$GAFFER_TASK_ID"`,
    ),
    reviewers: [reviewer('first', `${only('a', objects)}; ${answers({ findings: [] })}`)],
  };
  const repo = await world.repo({ config });
  const handle = await world.client.board({ repo: repo.dir, jobs: 1, tasks: tasksOf({ a: [], b: [], c: [] }) });

  await Promise.all([judging.reached(), coding.reached()]);
  const during = await handle.status();
  expect(during.tasks.map(({ status, phase }) => phase ?? status)).toEqual(['judging', 'coding', 'pending']);

  judging.open();
  await heard(world, handle, 'requestSeat');
  expect(coders.lines()).toEqual(['a 1', 'b 1']);
  const opened = new Date().toISOString();
  coding.open();

  const board = await handle.result();
  expect(statuses(board)).toEqual({ a: 'shipped', b: 'shipped', c: 'shipped' });
  expect(coders.lines()).toEqual(['a 1', 'b 1', 'a 2', 'c 1']);
  // Its deadline counts from here.
  expect(taskOf(board, 'c').startedAt > opened).toBe(true);
});

test('with one job, the second coder starts while the work of the first is still being saved', async () => {
  const [saving, coding] = [world.gate(), world.gate()];
  const repo = await world.repo({
    files: { '.gitattributes': 'a.txt filter=slow\n' },
    config: { agent: script(`${only('b', coding.wait)}; ${LEAVE_FILE}`) },
  });
  await repo.git('config', 'filter.slow.clean', `${saving.wait}; cat`);
  const handle = await world.client.board({ repo: repo.dir, jobs: 1, tasks: tasksOf({ a: [], b: [] }) });

  await Promise.all([saving.reached(), coding.reached()]);
  expect(taskOf(await handle.status(), 'a')).toMatchObject({ phase: 'coding', commit: null });
  for (const gate of [saving, coding]) gate.open();
  expect(statuses(await handle.result())).toEqual({ a: 'shipped', b: 'shipped' });
});

test('no task starts while a run waits out a rate limit', async () => {
  const gate = world.gate();
  const repo = await world.repo({
    config: { agent: script(`${only('limited', 'exit 75')}; ${only('other', gate.wait)}; ${LEAVE_FILE}`) },
  });
  const tasks = tasksOf({ limited: [], other: [], next: [] });
  const handle = await world.client.board({ repo: repo.dir, jobs: 2, tasks });
  await heard(world, handle, 'rateLimited');

  gate.open();
  await taskWhen(handle, 'other', ({ status }) => status === 'shipped');
  const waiting = await handle.status();
  expect(taskOf(waiting, 'next').status).toBe('pending');

  await (await world.client.get(taskOf(waiting, 'limited').runId)).stop();
  expect(statuses(await handle.result())).toEqual({ limited: 'stopped', other: 'shipped', next: 'shipped' });
});

test('a task that is running already is joined, and so is a board; stopping the board stops only its own runs', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${LEAVE_FILE}; ${gate.wait}`) } });
  const theirs = await repo.start({ task: { id: 'theirs', prompt: 'Do theirs.' } });
  const theirCoder = await gate.reached();
  await repo.write({ 'board.yaml': boardFile(tasksOf({ theirs: [], own: [], never: [] })) });
  const { stdout: id } = await repo.gaffer('board', 'board.yaml', '--jobs', '2', '--detach');
  const ownCoder = await gate.reached(2);

  const twice = await repo.json('board', 'board.yaml', '--detach');
  expect(twice.id).toBe(id);
  expect((await repo.gaffer('board', '--list')).stdout.split('\n')[1]).toMatch(
    new RegExp(`^${id} +running .*board.yaml`),
  );
  expect(taskOf(twice, 'theirs').runId).toBe(theirs.id);

  const attached = repo.gaffer('attach', id);
  const stopped = await repo.json('stop', id);
  expect(stopped).toMatchObject({ phase: 'ended', stopped: 'requested' });
  expect(taskOf(stopped, 'never')).toMatchObject({ status: 'stopped', runId: null });
  const own = await repo.json('show', taskOf(stopped, 'own').runId);
  expect(own.outcome.status).toBe('stopped');
  expect(await repo.filesAt(own.branch)).toContain('own.txt');
  expect([isAlive(ownCoder), isAlive(theirCoder)]).toEqual([false, true]);
  expect((await attached).exitCode).toBe(30);
  expect(existsSync(join(world.home, 'boards', id, 'env.json'))).toBe(false);
  await (await world.temporal()).workflow.getHandle(stopped.workflowId).result();

  gate.open();
  expect((await theirs.result()).outcome.status).toBe('shipped');
  expect(gate.pids()).toHaveLength(2);
});

test('a dry run prints the order and what preflight finds done, and leaves nothing behind', async () => {
  const front = (fields) => `---\n${fields}\n---\nDo it.\n`;
  const repo = await world.repo({
    config: { agent: script(LEAVE_FILE), checks: [check('test -e week.js')] },
    files: {
      'week.js': 'exports.parseIsoWeek = () => 1;\n',
      'tasks/1-month.md': front('needs: [2-week]\ndone_when: { files: [month.js] }'),
      'tasks/2-week.md': front('done_when: { symbols: [parseIsoWeek] }'),
      'tasks/3-year.md': front('done_when: { files: [week.js], command: "false" }'),
      'tasks/4-day.md': front('done_when: { symbols: [parseDay] }'),
      'tasks/5-hour.md': 'Use parseDay, which is only mentioned here.',
    },
  });

  const TMPDIR = world.path('tmp');
  mkdirSync(TMPDIR);
  const { tasks } = await world.json(['board', 'tasks', '--dry-run'], { cwd: repo.dir, env: { TMPDIR } });
  expect(tasks.map(({ id, status }) => `${id} ${status}`)).toEqual([
    '2-week already_done',
    '1-month pending',
    '3-year pending',
    '4-day pending',
    '5-hour pending',
  ]);
  expect(tasks[0].message).toContain('Check "test" passed');
  expect(readdirSync(TMPDIR)).toEqual([]);
  await expect(world.client.get('2-week')).rejects.toMatchObject({ code: 'not_found' });
});
