// What a run does when nobody has set anything.
import { existsSync, readFileSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { costing, REPLY, standIn } from '../agents/stand-in.js';
import { writeFiles } from '../sandbox/scene.js';
import { check, eventsOf, script, useWorld } from '../world/index.js';
import { gafferInTerminal } from '../world/terminal.js';

const world = useWorld({ sandbox: true });
const repoWith = (coder, config, files) =>
  world.repo({ files, config: { agent: script(coder), checks: [check('true')], ...config } });
const runsIn = (repo) => world.client.list({ repo: repo.dir });

test('a coder can neither read a key in the home nor delete a file there, unless the sandbox is turned off', async () => {
  const { HOME } = world.env;
  await writeFiles(HOME, { '.aws/credentials': 'a key', notes: 'mine' });
  const repo = await repoWith(`cat ${HOME}/.aws/credentials > found; rm -f ${HOME}/notes; true`);
  const found = async (...flags) => {
    const { sandboxed, branch } = await repo.json('run', 'Look around.', ...flags);
    return [sandboxed, await repo.git('show', `${branch}:found`), existsSync(join(HOME, 'notes'))];
  };
  expect(await found()).toEqual([true, '', true]);
  expect(await found('--no-sandbox')).toEqual([false, 'a key', false]);
});

test('a start through Temporal is sandboxed too, and cannot undo a sandbox that a file asks for', async () => {
  const [silent, asking] = [await repoWith('touch a'), await repoWith('touch a', { sandbox: true })];
  await world.client.up({ repos: [silent.dir, asking.dir] });
  const isSandboxed = async ({ dir: repo }, overrides) => {
    const workflowId = world.path('raw');
    const start = { taskQueue: 'gaffer', workflowId, args: [{ repo, task: { prompt: workflowId }, overrides }] };
    return (await (await world.temporal()).workflow.execute('runTask', start)).sandboxed;
  };
  const off = { sandbox: false };
  expect(await Promise.all([isSandboxed(silent), isSandboxed(silent, off), isSandboxed(asking, off)])).toEqual([
    true,
    false,
    true,
  ]);
});

describe('where the sandbox cannot work', () => {
  async function withoutNamespaces() {
    const bin = world.path('bin');
    await writeFiles(bin, { bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' });
    await chmod(join(bin, 'bwrap'), 0o755);
    return { PATH: `${bin}:${world.env.PATH}`, XDG_CONFIG_HOME: world.path('settings') };
  }

  test('nothing starts, and the error has the cause, the fix and the way round', async () => {
    const [repo, env] = [await repoWith('touch a', {}, { 'tasks/a.md': 'Do it.' }), await withoutNamespaces()];
    for (const args of [
      ['run', 'Do it.'],
      ['board', 'tasks'],
    ]) {
      const { exitCode, stderr } = await world.gaffer(args, { cwd: repo.dir, env });
      expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/uid map.*AppArmor.*--no-sandbox/s)]);
    }
    expect(await runsIn(repo)).toEqual([]);
  });

  test('a person is asked once, and their answer is kept beside their other settings', async () => {
    const [repo, env] = [await repoWith('touch a'), await withoutNamespaces()];
    await writeFiles(env.XDG_CONFIG_HOME, { 'gaffer/config.toml': '[instructions]\ncoder = "Be brief."\n' });
    const answering = async (answer) => {
      const terminal = gafferInTerminal(repo, ['run', 'Do it.'], env);
      await terminal.shows(/from now on\? \[y\/N\]/);
      terminal.type(`${answer}\r`);
      return (await terminal.exited).exitCode;
    };
    expect([await answering(''), await answering('y')]).toEqual([2, 0]);
    expect(readFileSync(join(env.XDG_CONFIG_HOME, 'gaffer/config.toml'), 'utf8')).toMatch(/^sandbox = false\n\[instr/);
    expect(await world.json(['run', 'Again.'], { cwd: repo.dir, env })).toMatchObject({ sandboxed: false });
  });
});

test('with no check to be found nothing starts, unless the task has its own', async () => {
  const files = { 'app/package.json': '{"scripts":{"test":"true"}}', 'tasks/a.md': 'Do it.' };
  const repo = await repoWith('touch a', { checks: undefined }, files);
  for (const args of [
    ['run', 'Do it.'],
    ['board', 'tasks'],
    ['review', '--base', 'main'],
    ['watch', '--label', 'agent'],
  ]) {
    const { exitCode, stderr } = await repo.gaffer(...args);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('To do without, write checks = []')]);
  }
  expect(await runsIn(repo)).toEqual([]);
  expect((await repo.run({ task: { done_when: { command: 'test -e a' } } })).outcome.reason).toBe('checked');
});

test('a coder that costs $400 a turn gets one turn, and a board stops at $250', async () => {
  const agent = await standIn(world.path('agent'), 'touch "$GAFFER_TASK_ID"', REPLY, costing(400));
  const repo = await repoWith('', { agent, checks: [check('! ls T-*')], sandbox: false });
  const run = await repo.run();
  expect(run).toMatchObject({ outcome: { reason: 'budget', message: expect.stringContaining('$25.') }, warnings: [] });
  expect(await eventsOf(world, run, 'agent.started')).toHaveLength(1);

  const tasks = [
    { id: 'A', prompt: 'First.' },
    { id: 'B', prompt: 'Second.' },
  ];
  const board = await (await world.client.board({ repo: repo.dir, tasks, jobs: 1, budget: 'none' })).result();
  expect(board).toMatchObject({ totalBudget: 250, usage: { costUsd: 400 } });
  const unbounded = await repo.json('retry', board.id, '--total-budget', 'none');
  expect([unbounded.totalBudget, ...unbounded.tasks.map(({ status }) => status)]).toEqual([null, 'shipped', 'shipped']);
});

test('a task lands as one commit, without what a round took back, and its text gives no order', async () => {
  const coder = 'if [ $GAFFER_ROUND = 1 ]; then echo big > blob; else rm blob; fi; touch a';
  const repo = await repoWith(coder, { checks: [check('! test -e blob')], deliver: 'merge', sandbox: false });
  const task = { prompt: 'Tidy up [skip ci]\n\nThis fixes #7, says @name.' };
  expect(await repo.run({ task })).toMatchObject({ round: 2, state: 'landed' });
  expect(await repo.git('log', '--format=', '--name-only', 'main')).not.toContain('blob');
  expect(await repo.git('rev-list', '--count', 'main')).toBe('2');
  const message = await repo.git('log', '-1', '--format=%B', 'main');
  expect(message).not.toMatch(/\[skip ci\]|#7|@name/);
  expect(message.replaceAll('\u200b', '')).toContain(task.prompt);
});
