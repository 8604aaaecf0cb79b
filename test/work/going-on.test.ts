import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { journal, LEAVE_FILE, only, taskOf, tasksOf } from '../board/scene.js';
import { opened, pageWhen } from '../temporal/scene.js';
import { check, script, useWorld } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';

const world = useWorld();

const ASK = 'grep -q "The answer" "$GAFFER_PROMPT_FILE" || echo "Which way?" > "$GAFFER_QUESTION_FILE"';
const HEAR = 'for word in $(grep -o "say-[a-z]*" "$GAFFER_PROMPT_FILE"); do touch $word; done';
const repoWith = (coder, { files, ...config } = {}) =>
  world.repo({ files, config: { agent: script(coder), checks: [check('test ! -e BAD.txt')], rounds: 1, ...config } });
const boardOf = async (repo, needs) => {
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf(needs) });
  await board.result();
  return board;
};
const inboxOf = async (repo) => (await world.client.inbox()).filter((item) => item.repo === repo.dir);
const states = ({ tasks }) => tasks.map(({ state }) => state).join(' ');

describe('a retry', () => {
  test("goes on from the task's latest run, whichever is named", async () => {
    const repo = await repoWith(`${LEAVE_FILE}; ${HEAR}`);
    const { id } = await repo.run();
    await repo.json('retry', id, 'say-one');
    const second = await repo.json('retry', id, 'say-two');
    expect(await repo.filesAt(second.commit)).toEqual(expect.arrayContaining(['say-one', 'say-two']));
    expect(second.asked).toEqual(['say-one', 'say-two']);
  });

  test('of a question needs an answer, and of two answers at once each is heard or refused', async () => {
    const repo = await repoWith(`${LEAVE_FILE}; ${HEAR}; ${ASK}`);
    const asking = await world.client.get((await repo.run()).id);
    for (const text of [undefined, '  ']) await expect(asking.retry({ text })).rejects.toThrow('waits for your answer');
    await expect(asking.retry({ text: 'x'.repeat(2 ** 21) })).rejects.toThrow('over 1 MiB');

    const words = ['say-left', 'say-right'];
    const tries = await Promise.allSettled(words.map(async (text) => (await asking.retry({ text })).result()));
    const heard = await repo.filesAt((await repo.json('show', 'T-1')).commit);
    expect(tries.map(({ status }) => status === 'fulfilled')).toEqual(words.map((word) => heard.includes(word)));
    expect(tries.map(({ reason }) => reason?.code).sort()).toEqual(['refused', undefined]);
  });

  test('of a board hears or refuses each of two texts at once', async () => {
    const repo = await repoWith(`${HEAR}; ${LEAVE_FILE}; ! ls say-* || mv BAD.txt mended`);
    const board = await boardOf(repo, { BAD: [] });
    const words = ['say-left', 'say-right'];
    const tries = await Promise.allSettled(words.map(async (text) => (await board.retry({ text })).result()));
    const heard = await repo.filesAt(taskOf(await board.result(), 'BAD').commit);
    expect(tries.map(({ status }) => status === 'fulfilled')).toEqual(words.map((word) => heard.includes(word)));
    expect(tries.map(({ status }) => status)).toContain('fulfilled');
  });

  test("reads the task's file again, and names a mistake in it", async () => {
    const coded = journal(world);
    const repo = await repoWith(`${coded.note()}; touch inside outside`);
    const task = (paths) => repo.write({ 'task.md': `---\npaths: ${paths}\n---\nDo it.\n` });
    await task('[inside]');
    const { id, outcome } = await repo.json('run', '-f', 'task.md');
    expect(outcome.reason).toBe('protected_path');
    await task('[inside');
    expect(await repo.gaffer('retry', id)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('task.md:') });
    await task('[inside, outside]');
    expect([(await repo.json('retry', id)).state, coded.lines()]).toEqual(['ready', ['task']]);
  });
});

test('a start joins only the same task, with the same checks', async () => {
  const gate = world.gate();
  const repo = await repoWith(`${gate.wait}; ${LEAVE_FILE}`);
  const first = await repo.start();
  expect(await repo.start()).toMatchObject({ id: first.id, joined: true });
  await expect(repo.start({ task: { prompt: 'Something else.' } })).rejects.toThrow('with another text');
  await expect(repo.start({ checks: ['true'] })).rejects.toThrow('with other checks');
  const other = await world.client.board({ repo: repo.dir, tasks: [{ id: 'T-1', prompt: 'From another plan.' }] });
  expect((await other.result()).tasks).toMatchObject([{ state: 'failed', runId: null }]);
  gate.open();
  await first.result();
  expect((await (await other.retry()).result()).tasks).toMatchObject([{ state: 'ready', runId: expect.any(String) }]);
});

describe('on a board', () => {
  test('a coder is told what was done for its needs, and the inbox what a failure holds up', async () => {
    const prompt = world.path('prompt');
    const repo = await repoWith(`${only('C', `cat > ${prompt}`)}; ${LEAVE_FILE}; echo "I did $GAFFER_TASK_ID."`);
    const board = await boardOf(repo, { A: [], B: [], C: ['A', 'B'], BAD: [], D: ['BAD'], E: ['D', 'A'] });
    const shown = await board.status();
    for (const id of 'AB') {
      const commit = taskOf(shown, id).commit.slice(0, 7);
      expect(readFileSync(prompt, 'utf8')).toMatch(new RegExp(`Do ${id}\\..*${commit}.*\\n.*I did ${id}\\.`));
    }
    expect(taskOf(shown, 'E')).toMatchObject({ state: 'blocked', blockedBy: ['BAD'] });
    expect((await inboxOf(repo))[0]).toMatchObject({ taskId: 'BAD', blocks: ['D', 'E'] });
  });

  test('work that was built on discarded work is stale, and its retry leaves that behind', async () => {
    const repo = await repoWith(LEAVE_FILE);
    const board = await boardOf(repo, { A: [], B: ['A'] });
    await repo.json('settle', 'A', '--discard');
    expect(states(await board.status())).toBe('discarded stale');
    for (const _ of [1, 2]) await repo.json(...(await inboxOf(repo))[0].next.split(' ').slice(1));
    expect(states(await board.status())).toBe('discarded landed');
    expect(await repo.git('log', '--format=', '--name-only', 'main')).not.toContain('A.txt');
  });

  test('a task whose retry was discarded is not done, though an earlier run still has its branch', async () => {
    const repo = await repoWith(`${LEAVE_FILE}; ${HEAR}`);
    await boardOf(repo, { A: [] });
    await repo.json('retry', 'A', 'say-more');
    const planned = async () => (await world.client.planBoard({ repo: repo.dir, tasks: tasksOf({ A: [] }) }))[0].status;
    expect(await planned()).toBe('already_done');
    await repo.json('settle', 'A', '--discard');
    expect(await planned()).toBe('pending');
  });

  test('work that is merged by hand is landed everywhere, and what it blocked can go on', async () => {
    const coded = journal(world);
    const repo = await repoWith(`${coded.note()}; ${LEAVE_FILE}; ${only('ASK', ASK)}`);
    const board = await boardOf(repo, { ASK: [], B: ['ASK'] });
    await repo.git('merge', (await repo.json('show', 'ASK')).branch);
    expect([states(await board.status()), await inboxOf(repo)]).toEqual(['landed blocked', []]);
    expect((await repo.gaffer('show', 'ASK')).stdout).not.toMatch(/gaffer (merge|retry)/);
    expect([states(await (await board.retry()).result()), coded.lines()]).toEqual(['landed ready', ['ASK', 'B']]);
  });

  test('landed work stays landed in every update while the rest is retried', async () => {
    const repo = await repoWith(LEAVE_FILE);
    const board = await boardOf(repo, { A: [], BAD: [] });
    await repo.git('merge', (await repo.json('show', 'A')).branch);
    const seen = new Set();
    for await (const update of (await board.retry()).updates()) seen.add(taskOf(update, 'A').state);
    expect([...seen]).toEqual(['landed']);
  });

  test('a box is ticked only in a checkout that has the work', async () => {
    const repo = await repoWith('touch work', { files: { 'TODO.md': '- [ ] Do it\n' } });
    const { id } = await repo.json('board', 'TODO.md', '--write-back');
    await repo.git('switch', '--create', 'elsewhere');
    await repo.json('merge', id);
    expect(await repo.git('status', '--porcelain')).toBe('');
    await repo.git('switch', 'main');
    await world.client.reconcile();
    expect(readFileSync(join(repo.dir, 'TODO.md'), 'utf8')).toBe('- [x] Do it\n');
  });
});

describe('a Reset', () => {
  test('of a refused merge is refused again', async () => {
    const repo = await opened(world, { agent: script(LEAVE_FILE), checks: [check('true')] });
    const temporal = await world.temporal();
    const args = [{ repo: repo.dir, merge: ['T-1'] }];
    const { outcome } = await temporal.workflow.execute('runTask', { workflowId: 'early', taskQueue: 'gaffer', args });
    const { workflowId, base } = await repo.run();
    const [first] = await resetPoints(temporal, 'early');
    expect((await (await reset(temporal, first)).result()).outcome.message).toBe(outcome.message);
    expect(await repo.git('rev-parse', 'main')).toBe(base.commit);

    const byWorkflow = { workflowId: 'later', taskQueue: 'gaffer', args: [{ repo: repo.dir, merge: [workflowId] }] };
    expect((await temporal.workflow.execute('runTask', byWorkflow)).merge.merged).toEqual(['T-1']);
  });

  test('of a board keeps its failures on its page, and after the board has gone on it starts nothing', async () => {
    const [gate, coded] = [world.gate(), journal(world)];
    const repo = await repoWith(`${coded.note()}; ${only('SLOW', gate.wait)}; ${LEAVE_FILE}`);
    const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ BAD: [], SLOW: [] }) });
    const { workflowId } = await board.status();
    const temporal = await world.temporal();
    await pageWhen(temporal.workflow.getHandle(workflowId), 'rejected');
    const [first] = await resetPoints(temporal, workflowId);
    await pageWhen(await reset(temporal, first), 'rejected');
    gate.open();
    await board.result();

    await (await board.retry()).result();
    const again = await reset(temporal, (await resetPoints(temporal, workflowId))[0]);
    expect(await again.result()).toMatchObject({ tasks: { shipped: 1, rejected: 1 } });
    expect(coded.lines().sort()).toEqual(['BAD', 'BAD', 'SLOW']);
  });
});

// Last, since it empties the home.
test('gc keeps all that waits for a person and all only copies, and frees the rest', async () => {
  const stashes = 'touch draft; git add draft; git -c user.name=C -c user.email=c@example.com stash -q';
  const repo = await repoWith(
    `${only('STASH', stashes)}; echo $GAFFER_RUN_ID > $GAFFER_TASK_ID.txt; ${only('ASK', ASK)}`,
  );
  const [board, ...runs] = await Promise.all([
    boardOf(repo, { A: [], B: ['A'] }),
    ...['ASK', 'BAD', 'GONE', 'STASH'].map((id) => repo.run({ task: { id } })),
  ]);
  await Promise.all([repo.json('retry', 'A', 'Again.'), repo.json('retry', 'ASK', 'Left.')]);
  await repo.json('merge', 'ASK', 'STASH');
  await repo.json('settle', 'GONE', '--discard');
  mkdirSync(join(world.home, 'caches', 'of-a-repository'), { recursive: true });
  const waiting = await inboxOf(repo);
  expect(waiting.map(({ kind }) => kind)).toEqual(['failed', 'stale', 'ready']);

  const { removed, kept } = await world.client.gc({ olderThan: 0 });
  expect(await inboxOf(repo)).toEqual(waiting);
  expect(removed).toMatchObject({ branches: expect.arrayContaining([runs[2].branch]), caches: 1 });
  expect(runs.map(({ dir }) => existsSync(dir))).toEqual([false, true, false, true]);
  expect(kept.find(({ run }) => run === runs[3].id).reason).toContain('git update-ref -d');

  await board.discard();
  await repo.git('update-ref', '-d', `refs/gaffer/${runs[3].id}/stash`);
  for (const { runId, boardId } of await world.client.inbox()) {
    await (runId
      ? world.client.settle(runId, { action: 'discard' })
      : (await world.client.getBoard(boardId)).discard());
  }
  await world.client.gc({ olderThan: 0 });
  expect(await repo.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(['runs', 'boards', 'tasks'].flatMap((name) => readdirSync(join(world.home, name)))).toEqual([]);
});
