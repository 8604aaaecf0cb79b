import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { boardFile, journal, LEAVE_FILE, only, tasksOf } from '../board/scene.js';
import { script, useWorld } from '../world/index.js';

const world = useWorld();

test("a task's own coder beats the configuration and a board's flags, and a run's flags beat the task", async () => {
  const coded = journal(world);
  const XDG_CONFIG_HOME = world.path('config');
  await mkdir(join(XDG_CONFIG_HOME, 'gaffer'), { recursive: true });
  const coder = `echo "$GAFFER_TASK_ID $GAFFER_MODEL" >> '${coded.path}'; date +%s%N > "$GAFFER_TASK_ID"`;
  const mine = `sandbox = false\n[agent]\nmodel = "mine"\ncommand = """${coder}"""\n`;
  await writeFile(join(XDG_CONFIG_HOME, 'gaffer/config.toml'), mine);
  const task = (id, more) => ({ id, prompt: id, agent: 'command', ...more });
  const repo = await world.repo({
    config: { agent: { kind: 'acp', command: 'false' }, checks: [] },
    files: {
      'tasks.yaml': boardFile([task('A'), task('B', { model: 'big' })]),
      'missing.yaml': boardFile([task('A'), task('C', { agent: 'codex' })]),
      'D.md': '---\nagent: command\nmodel: big\n---\nDo it.',
    },
  });
  const gaffer = (...args) => world.gaffer(args, { cwd: repo.dir, env: { XDG_CONFIG_HOME } });

  expect(await gaffer('board', 'missing.yaml')).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/codex/) });
  await gaffer('board', 'tasks.yaml', '--model', 'for-acp', '--jobs', '1');
  await gaffer('retry', 'B', 'Again.');
  await gaffer('run', '-f', 'D.md', '--model', 'flag');
  const retried = JSON.parse((await gaffer('retry', 'D', 'Again.', '--budget', '$2', '--json')).stdout);

  expect(coded.lines()).toEqual(['A mine', 'B big', 'B big', 'D flag', 'D flag']);
  expect(retried.warnings).toMatchObject([{ kind: 'budget_unenforced' }]);
});

test("notify is told once of each thing that enters the inbox and of the board's end, though the worker dies meanwhile", async () => {
  const [told, gate] = [journal(world), world.gate()];
  const coder = [
    LEAVE_FILE,
    only('ASK', 'echo "Which zone?" > "$GAFFER_QUESTION_FILE"'),
    only('BAD', 'exit 1'),
    only('BASE', 'date +%s%N > stamp'),
    only('TWIN', 'echo other > stamp'),
  ];
  const repo = await world.repo({
    files: { 'tasks.yaml': boardFile(tasksOf({ ASK: [], BAD: [], BASE: [], BUILT: ['BASE'], TWIN: [] })) },
    config: { agent: script(coder.join('; ')), notify: `echo "$(cat)" >> '${told.path}'; ${gate.wait}` },
  });
  let seen = 0;
  const news = () => {
    const fresh = told.lines().slice(seen);
    seen += fresh.length;
    return fresh.map((line) => JSON.parse(line));
  };
  const names = (notices) => notices.map(({ kind, taskId }) => `${kind} ${taskId}`).sort();

  const { id } = await repo.json('board', 'tasks.yaml', '--detach');
  await gate.reached();
  await world.killWorker();
  gate.open();
  await repo.gaffer('attach', id);
  const night = news();
  const message = 'tasks.yaml has ended: 3 shipped, 1 errored, 1 unresolved.';
  expect(night.pop()).toMatchObject({ kind: 'board_ended', message, next: 'gaffer inbox' });
  const inbox = (await repo.json('inbox')).filter(({ boardId }) => boardId === id);
  expect([night.length, night]).toEqual([5, expect.arrayContaining(inbox)]);

  await repo.gaffer('retry', 'BASE', 'Again.');
  expect(names(news())).toEqual(['ready BASE', 'stale BUILT']);
  await repo.gaffer('merge', 'BASE', 'TWIN');
  expect(names(news())).toEqual(['failed TWIN']);
});

test("the desktop gets a coder's words as plain text, and a notice that fails is only a warning", async () => {
  const [bin, shown] = [world.path('bin'), journal(world)];
  await mkdir(bin);
  for (const name of ['notify-send', 'osascript']) {
    await writeFile(join(bin, name), `#!/bin/sh\nprintf '%s\\n' "$@" >> '${shown.path}'; exit 1`, { mode: 0o755 });
  }
  const coder = script(`echo '--help or $(this)?' > "$GAFFER_QUESTION_FILE"`);
  const repo = await world.repo({ config: { agent: coder, notify: true } });
  const run = await world.json(['run', 'Ask', '--id', 'Q'], {
    cwd: repo.dir,
    env: { PATH: `${bin}:${world.env.PATH}` },
  });

  expect(shown.lines().slice(-3)).toEqual([
    'Gaffer: Q has a question',
    '--help or $(this)?',
    `gaffer retry ${run.id} 'your answer'`,
  ]);
  expect(run).toMatchObject({ outcome: { reason: 'needs_input' }, warnings: [{ kind: 'notify_failed' }] });
});
