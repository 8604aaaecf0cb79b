import { expect, test } from '@jest/globals';
import { boardFile, journal, LEAVE_FILE, only, statuses, tasksOf } from '../board/scene.js';
import { check, eventually, isAlive, script, useWorld } from '../world/index.js';
import { gafferInTerminal } from '../world/terminal.js';

const world = useWorld();

test("a person goes on from a live coder's files in a shell, and neither a dead worker nor a closed terminal loses their work", async () => {
  const [coding, typing, coded] = [world.gate(), world.gate(), journal(world)];
  const coder = [coded.note(), LEAVE_FILE, only('FIRST', coding.wait)].join('; ');
  const repo = await world.repo({
    files: { 'tasks.yaml': boardFile(tasksOf({ FIRST: [], NEXT: ['FIRST'] })) },
    config: { agent: script(coder), checks: [check('test ! -e FIRST.txt || test -e second')] },
  });
  const board = await repo.json('board', 'tasks.yaml', '--detach');
  const pid = await coding.reached();
  const refused = await repo.gaffer('takeover', 'FIRST', '--', 'no-such-editor');
  expect([refused.exitCode, refused.stderr, isAlive(pid)]).toEqual([2, expect.stringMatching(/not on PATH/), true]);

  const first = gafferInTerminal(repo, ['takeover', 'FIRST']);
  await first.shows(/Exit with 0/);
  expect(isAlive(pid)).toBe(false);
  first.type(`cp FIRST.txt first; (${typing.wait.replace('$$', '$BASHPID')}) &\r`);
  const job = await typing.reached();
  expect((await repo.gaffer('diff', 'FIRST', '--stat')).stdout).toMatch(/^ first /m);
  await world.killWorker();
  first.close();
  const closed = await repo.json('attach', 'FIRST');
  expect(closed.outcome).toMatchObject({ status: 'stopped', message: expect.stringMatching(/terminal was closed/) });
  expect(isAlive(job)).toBe(false);

  const second = gafferInTerminal(repo, ['takeover', 'FIRST']);
  await second.shows(/Exit with 0/);
  second.type('cp first second; exit\r');
  expect((await second.exited).exitCode).toBe(0);
  const ended = await repo.json('attach', board.id);
  expect(statuses(ended)).toEqual({ FIRST: 'shipped', NEXT: 'shipped' });
  expect(await repo.filesAt(ended.tasks[1].commit)).toEqual(expect.arrayContaining(['first', 'second']));
  expect(coded.lines()).toEqual(['FIRST', 'NEXT']);
});

test("a command's work is judged like a coder's, is only saved when it fails, and Ctrl-C is for the command", async () => {
  const gate = world.gate();
  const coder = `if grep -q 'A person took this task over' "$GAFFER_PROMPT_FILE"; then rm wrong; fi; touch coded`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('test ! -e wrong')] } });
  const shipped = await repo.run();

  const failed = await repo.gaffer('takeover', 'T-1', '--json', '--', 'sh', '-c', 'touch mine; echo noise; exit 3');
  const saved = JSON.parse(failed.stdout);
  expect([failed.exitCode, saved.checks]).toEqual([130, []]);
  expect((await repo.json('show', shipped.id)).supersededBy).toBe(saved.id);

  const command = `trap 'touch wrong; exit 0' INT; ${gate.wait}`;
  const terminal = gafferInTerminal(repo, ['takeover', 'T-1', '--', 'bash', '-c', command]);
  await gate.reached();
  terminal.type('\x03');
  expect((await terminal.exited).exitCode).toBe(0);
  const mended = await repo.json('show', 'T-1');
  expect(mended).toMatchObject({ round: 2, outcome: { reason: 'checked' } });
  expect(await repo.filesAt(mended.branch)).toEqual(['README.md', 'coded', 'gaffer.toml', 'mine']);
});

test('a takeover whose command is killed, or whose caller gives up, ends its program and keeps the files', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script('touch coded') } });
  await repo.run();
  const killed = repo.gaffer('takeover', 'T-1', '--', 'bash', '-c', `touch one; ${gate.wait}`);
  const pid = await gate.reached();
  killed.kill('SIGKILL');
  await eventually(() => !isAlive(pid));

  const giveUp = new AbortController();
  const options = { command: ['bash', '-c', `touch two; ${gate.wait}`], signal: giveUp.signal };
  const latest = () => world.client.get('T-1', { repo: repo.dir });
  const taken = (await latest()).takeover(options);
  await gate.reached(2);
  giveUp.abort();
  await expect(taken).rejects.toMatchObject({ name: 'AbortError' });

  const { outcome, branch } = await (await latest()).status();
  expect([outcome.status, gate.pids().filter(isAlive)]).toEqual(['stopped', []]);
  expect(await repo.filesAt(branch)).toEqual(expect.arrayContaining(['coded', 'one', 'two']));
});
