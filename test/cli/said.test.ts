import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readClaim } from '../../dist/process/records.js';
import { LEAVE_FILE, taskOf, tasksOf } from '../board/scene.js';
import { eventsOf, kill, script, useWorld } from '../world/index.js';

const world = useWorld();

const repoWith = (coder, files?) => world.repo({ files, config: { agent: script(coder) } });
const kindsOf = ({ warnings }) => warnings.map(({ kind }) => kind);

test('after a restart of the machine, list, show and steer say that the service is down, and the steer is kept', async () => {
  const [gate, prompts] = [world.gate(), world.path('prompts')];
  const repo = await repoWith(`cat - "$GAFFER_INBOX" >> ${prompts}; ${gate.wait}; touch a`);
  const run = await repo.start();
  const coder = await gate.reached();
  await world.client.down();
  const [{ launch }] = await eventsOf(world, run, 'agent.started');
  await kill(readClaim(join((await run.status()).dir, 'launches', launch)).keeper.pid);
  await kill(coder);

  for (const args of [['list'], ['show', run.id], ['steer', run.id, 'Use tabs.']]) {
    const { stdout, exitCode } = await repo.gaffer(...args);
    expect(stdout).toMatch(/The service is down.*gaffer up/);
    expect(stdout).not.toContain('Sent to the coder');
    expect(exitCode).toBe(0);
  }
  await repo.gaffer('up');
  await gate.reached(2);
  expect((await run.status()).waiting).toBeNull();
  gate.open();
  expect((await run.result()).outcome.status).toBe('shipped');
  expect(readFileSync(prompts, 'utf8')).toContain('Use tabs.');
});

test("a retry's own commits are no hint, and a task is said to have landed only once it has", async () => {
  const repo = await repoWith('echo more >> a; git add a; git -c user.name=C -c user.email=c@c commit -qm "T-1: more"');
  const first = await repo.start();
  await first.result();
  const retried = await (await first.retry({ text: 'More.' })).result();
  expect(retried.preflight.note).not.toContain('mentions');
  expect(kindsOf(retried)).not.toContain('delivered_before');

  await repo.git('merge', retried.branch);
  const { stderr, stdout } = await repo.gaffer('run', 'Do the task.', '--id', 'T-1', '--detach', '--json');
  expect(stderr).toContain(`Warning: Run ${retried.id} delivered this task before, and its work is in main.`);
  expect(kindsOf(JSON.parse(stdout))).toContain('delivered_before');
});

test('a task that starts from the work of others names their branches as its base', async () => {
  const repo = await repoWith(LEAVE_FILE);
  const tasks = tasksOf({ a: [], b: [], after: ['a'], both: ['a', 'b'] });
  const board = await (await world.client.board({ repo: repo.dir, tasks })).result();
  const [a, b, after, both] = await Promise.all(
    tasks.map(async ({ id }) => (await world.client.get(taskOf(board, id).runId)).status()),
  );
  expect(a.base.ref).toBe('main');
  expect(after.base).toEqual({ ref: a.branch, commit: a.commit });
  expect(both.base.ref).toBe(`${a.branch} + ${b.branch}`);
  expect((await repo.gaffer('show', 'after')).stdout).toContain(`from ${a.branch} at ${a.commit.slice(0, 7)}`);
});

test('a path given as the task is not taken for its text, and "-f -" reads standard input', async () => {
  const repo = await repoWith('cat > prompt.txt', { 'TASK.md': 'Do it.', 'tasks/a b.txt': 'Do it.' });
  for (const [text, advice] of [
    ['TASK.md', 'gaffer run -f TASK.md'],
    ['tasks/a b.txt', "gaffer run -f 'tasks/a b.txt'"],
    ['misspelt.yaml', 'gaffer run -f misspelt.yaml'],
    ['tasks/', 'gaffer board tasks/'],
  ]) {
    expect(await repo.gaffer('run', text)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(advice) });
  }
  const input = '\uFEFF---\r\nid: piped\r\n---\r\nMend TASK.md\r\n';
  const { task, branch } = await world.json(['run', '-f', '-'], { cwd: repo.dir, input });
  expect(task).toEqual({ id: 'piped', title: 'Mend TASK.md' });
  expect(await repo.git('show', `${branch}:prompt.txt`)).toContain('Mend TASK.md');
});
