import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { REPLY, result, standIn } from '../agents/stand-in.js';
import { useDashboard } from '../web/scene.js';
import { answers, connect, eventsOf, eventually, isAlive, reviewer, script } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { byRound, examiner, folderOf, PROMPT, repoWith, testsOf, WORK, writes } from './scene.js';

const scene = useDashboard();
const { world } = scene;
const task = { prompt: PROMPT };
const coders = ([agent, ...others]) => ({
  agent,
  rivals: others.map((rival, index) => ({ name: `rival${index + 2}`, ...rival })),
});
const reasonsOf = ({ rivals }) => rivals.map(({ outcome }) => outcome.reason);
const linesIn = (file) => readFileSync(file, 'utf8').trim().split('\n');

test('the right rival among overfit and broken ones lands, once, and is announced as the one run of the task', async () => {
  const announced = world.path('announced');
  const repo = await repoWith(world, {
    ...coders([WORK.overfit, WORK.broken, WORK.right, WORK.half].map((work) => byRound(work))),
    ...{ rounds: 1, deliver: 'merge', check_jobs: 2, on_outcome: `(cat; echo) | grep . >> ${announced}` },
  });
  const run = await repo.json('run', PROMPT, '--id', 'T');

  expect(run).toMatchObject({ state: 'landed', outcome: { reason: 'verified' } });
  expect(reasonsOf(run)).toEqual(['not_chosen', 'checks_failed', 'verified', 'not_chosen']);
  expect(run.rivals.filter(({ chosen }) => chosen)).toMatchObject([{ name: 'rival3', runId: run.id }]);
  expect(run.choice).toBe(
    '"rival3" was chosen, as it passes the tests of "coder", "rival4", which each fail one of its own.',
  );
  expect(await repo.git('rev-list', '--count', 'main')).toBe('2');
  expect(`${await repo.git('show', 'main:sum.js')}\n`).toBe(WORK.right['sum.js']);
  expect(linesIn(announced).map((line) => JSON.parse(line).id)).toEqual([run.id]);
  expect((await world.client.list({ repo: repo.dir })).map(({ id }) => id)).toEqual([run.id]);
  expect(await eventsOf(world, run, 'command.started')).not.toContainEqual(expect.objectContaining({ round: 0 }));
  expect((await repo.gaffer('choose', run.rivals[0].runId)).stderr).toContain('has landed');

  await world.client.gc({ olderThan: 0 });
  expect(await repo.git('branch', '--format=%(refname:short)')).toBe('main');
}, 400_000);

test("a reviewer dismisses a rival's wrong test and chooses among equals, and a person chooses again", async () => {
  const fussy = {
    'sum.js': WORK.right['sum.js'].replace('n / 2', 'Math.floor(n / 2)'),
    'test/floor.test.js': testsOf({ floors: ['half(5)', 2] }),
  };
  const prompt = world.path('prompt');
  const plain = `awk '/^### attempt-[0-9]$/ { name = $2 } /=> n \\/ 2/ { print name; exit }' ${prompt}`;
  const opinion = `{"exam": [{"file": "test/floor.test.js", "upheld": false}], "ranking": ["%s"], "reason": "%s is exact."}`;
  const judge = `if grep -q '^### attempt' $GAFFER_PROMPT_FILE; then cat > ${prompt}; best=$(${plain}); printf '${opinion}' $best $best; else ${answers({ findings: [] })}; fi`;
  const exam = examiner({ 'test/exam.test.js': ['divides by three', testsOf({ 'exam: thirds': ['third(6)', 2] })] });
  const repo = await repoWith(world, {
    ...coders([fussy, WORK.right].map((work) => byRound(work))),
    ...{ proof: 'off', reviewers: [reviewer('first', judge)], examiner: exam },
  });
  const handle = await repo.start({ task });
  const run = await handle.result();
  expect(run.choice).toBe('"rival2" was chosen by a reviewer, among equals: rival2 is exact.');
  expect(readFileSync(prompt, 'utf8')).toMatch(/### attempt-\d\/test\/floor\.test\.js.*half\(5\)/s);
  expect(readFileSync(prompt, 'utf8')).not.toContain('rival2');
  expect(await (await world.client.get(handle.id)).status()).toMatchObject({
    id: run.id,
    exam: [{ result: 'passed' }],
  });
  const inbox = async () => (await world.client.inbox()).filter((item) => item.repo === repo.dir);
  expect(await inbox()).toMatchObject([{ kind: 'ready', runId: run.id }]);

  await scene.open(`/runs/${run.id}`);
  await scene.sees('among equals', scene.region('Rivals'));
  await scene.region("The examiner's tests").getByText('test/exam.test.js').click();
  await scene.sees('third(6)');
  await scene.expectAccessible();
  await scene.press('Choose this one', scene.card('coder'));
  await scene.sees('"coder" was chosen by a person.');
  const other = await (await scene.shownRun()).result();
  expect(other).toMatchObject({ commit: run.rivals[0].commit, state: 'ready', rivals: [{ chosen: true }, {}] });
  expect((await eventsOf(world, other, 'agent.started')).map(({ role }) => role)).toEqual(['reviewer']);
  expect(await inbox()).toMatchObject([{ runId: other.id }]);
  expect((await repo.json('merge', run.id)).merged).toEqual([]);
  expect((await repo.json('merge', 'T-1')).merged).toEqual(['T-1']);
  expect(await repo.filesAt('main')).toContain('test/floor.test.js');
}, 400_000);

test('a steer reaches every rival, they outlive the worker and a Reset, and a stop of one stops all', async () => {
  const gate = world.gate();
  const agent = script(
    `echo $GAFFER_RUN_ID > mine; until grep -qs Hurry $GAFFER_INBOX; do sleep 0.05; done; ${gate.wait}`,
  );
  const repo = await repoWith(world, { agent });
  const handle = await repo.start({ task, rivals: 2 });
  const coding = async ({ runId }) => (await eventsOf(world, { id: runId }, 'agent.started')).length > 0;
  const rivals = await eventually(async () => {
    const { rivals = [] } = await handle.status();
    return rivals.length === 2 && (await Promise.all(rivals.map(coding))).every(Boolean) && rivals;
  });
  expect((await repo.start({ task, rivals: 2 })).id).toBe(handle.id);
  await world.killWorker();
  await world.client.up();
  expect((await repo.gaffer('steer', 'T-1', 'Hurry')).exitCode).toBe(0);
  await gate.reached(2);
  const temporal = await world.temporal();
  for (const id of [handle.id, rivals[0].runId]) {
    const workflow = temporal.workflow.getHandle(`gaffer-T-1-${id}`);
    await reset(temporal, (await resetPoints(temporal, workflow.workflowId))[0]);
    // It answers no query until it has checked its input again.
    const status = () => workflow.query('status').catch(() => ({}));
    await eventually(async () => (await status()).phase === 'coding', { everyMs: 250 });
  }

  await (await world.client.get(rivals[1].runId)).stop();
  const run = await handle.result();
  expect(run.rivals.map(({ name }) => name)).toEqual(['coder', 'coder-2']);
  expect([reasonsOf(run), gate.pids().map(isAlive)]).toEqual([
    ['requested', 'requested'],
    [false, false],
  ]);
  for (const { runId, commit } of run.rivals) expect(await repo.git('show', `${commit}:mine`)).toBe(runId);
}, 300_000);

test('on a board, a question ends no other rival, and its answer goes to the one that asked', async () => {
  const asks = script(
    `if grep -q 'Go on' $GAFFER_PROMPT_FILE; then ${writes(WORK.right)}; else echo 'Which way?' > $GAFFER_QUESTION_FILE; fi`,
  );
  const overfit = script(`[ $GAFFER_TASK_ID = B ] && touch b || { ${writes(WORK.overfit)}; }`);
  const repo = await repoWith(world, { ...coders([overfit, asks]), rounds: 1, proof: 'off', deliver: 'merge' });
  const hidden_tests = folderOf(world.path('hidden'), { 'test/hidden.test.js': testsOf({ big: ['half(64)', 32] }) });
  const tasks = [
    { id: 'A', ...task, hidden_tests },
    { id: 'B', prompt: 'Add b.', needs: ['A'] },
  ];
  const board = await world.client.board({ repo: repo.dir, tasks });
  expect((await board.result()).tasks.map(({ state }) => state)).toEqual(['question', 'blocked']);
  const first = await repo.json('show', 'A');
  expect(reasonsOf(first)).toEqual(['hidden_tests_failed', 'needs_input']);
  expect((await world.client.inbox()).filter(({ boardId }) => boardId === board.id)).toMatchObject([
    { kind: 'question', runId: first.id, message: 'Which way?', blocks: ['B'] },
  ]);

  const answered = await repo.json('retry', 'A', 'Go on.');
  expect(await eventsOf(world, answered, 'agent.started')).toHaveLength(1);
  expect((await board.result()).tasks.map(({ state }) => state)).toEqual(['landed', 'landed']);
  expect(reasonsOf(await repo.json('show', 'B'))).toEqual(['checked', 'needs_input']);
}, 400_000);

test('rivals spend one budget, which ready work outlasts, and other hosts see them as one run', async () => {
  const gate = world.gate();
  const bill = result({ modelUsage: { model: { inputTokens: 1, outputTokens: 1, costUSD: 2 } } });
  const costly = (name, line) => standIn(world.path(name), REPLY, line, 'touch work', bill);
  const repo = await repoWith(world, {
    ...coders([await costly('slow', gate.wait), await costly('quick', ':')]),
    ...{ budget_usd: 3, proof: 'off' },
  });
  const handle = await repo.start({ task: { id: 'SPEND', ...task } });
  await eventually(async () => (await eventsOf(world, handle, 'rival.finished'))[0]);
  gate.open();
  const run = await handle.result();
  expect([reasonsOf(run), run.usage.costUsd, run.rivals[1].usage.costUsd]).toEqual([['budget', 'checked'], 4, 2]);

  // Another host knows only what Temporal does.
  const { address } = (await world.client.status()).temporal;
  const other = await connect({ env: { ...world.env, GAFFER_HOME: world.path('other'), TEMPORAL_ADDRESS: address } });
  const listed = async () => (await other.list({ limit: 100 })).filter((it) => it.repo === repo.dir);
  await eventually(async () => (await listed()).every(({ outcome }) => outcome), { everyMs: 500 });
  const found = [
    await listed().then((runs) => runs.map(({ id }) => id)),
    (await (await other.get('SPEND')).result()).id,
  ];
  await other.close();
  expect(found).toEqual([[run.id], run.id]);
}, 300_000);

test("through Temporal, the workflow's result is the chosen run, and a slow rival does not cost it its delivery", async () => {
  const never = world.gate();
  const repo = await repoWith(world, { ...coders([script(never.wait), byRound(WORK.right)]), proof: 'off' });
  await world.client.up({ repos: [repo.dir] });
  const run = await (await world.temporal()).workflow.execute('runTask', {
    ...{ taskQueue: 'gaffer', workflowId: 'rivals-by-hand' },
    args: [{ repo: repo.dir, task: { id: 'T', ...task }, overrides: { timeout: '100s' } }],
  });
  expect(reasonsOf(run)).toEqual(['not_chosen', 'checked']);
  expect([run.id, isAlive(never.pids()[0])]).toEqual([run.rivals[1].runId, false]);
  expect(readFileSync(join(run.dir, 'summary.md'), 'utf8')).toContain('the only rival that passed every gate');
}, 300_000);
