import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually, printed, script, useWorld } from '../world/index.js';
import { GAFFER } from '../world/world.js';

const world = useWorld();

const repoWith = (coder) => world.repo({ config: { grace: '60s', agent: script(coder) } });

test('Ctrl-C while a run is still starting stops it', async () => {
  const repo = await repoWith(world.gate().wait);
  const command = repo.gaffer('run', 'Wait', '--json');
  await eventually(() => existsSync(join(world.home, 'service')));
  command.kill('SIGINT');
  const { stdout, exitCode } = await command;
  expect(JSON.parse(stdout).outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
  expect(exitCode).toBe(130);
});

test('a run prints one JSON document, and its logs and patch come whole through a pipe', async () => {
  const repo = await repoWith(String.raw`seq 200000 | tee big.txt; printf 'caf\351 \033[2J\n' | tee odd.txt`);
  const { stdout, stderr, exitCode } = await repo.gaffer('run', 'Count', '--id', 'big', '--json');
  expect(JSON.parse(stdout).outcome.status).toBe('shipped');
  expect(stderr).toMatch(/round 1: coding.*ended: shipped/s);
  expect(stderr).not.toMatch(/Temporal UI|The checks (pass|run) on/);
  expect(exitCode).toBe(0);

  const logs = await repo.gaffer('logs', 'big');
  expect(logs.stdout).toMatch(/── coder, round 1 ──\n1\n2\n.*\n200000\n/s);
  expect(logs.stdout).not.toContain('\u001b');

  const shell = (line) => world.exec('bash', ['-o', 'pipefail', '-c', `node "$0" ${line}`, GAFFER], { cwd: repo.dir });
  expect(await shell('diff big | head -1')).toMatchObject({ stderr: '', exitCode: 0 });
  expect(await shell('diff big | git apply')).toMatchObject({ exitCode: 0 });
  expect(await readFile(join(repo.dir, 'odd.txt'), 'latin1')).toBe('café \u001b[2J\n');
  expect(await readFile(join(repo.dir, 'big.txt'), 'utf8')).toMatch(/\n200000\n$/);
});

test("a coder's question ends the command with its code, and retry answers it", async () => {
  const repo = await repoWith('if grep -q Mondays; then touch a; else echo "Which day?" > "$GAFFER_QUESTION_FILE"; fi');
  const asked = await repo.gaffer('run', 'Pick a day', '--id', 'ask');
  expect(asked.stdout).toMatch(/The coder asks: Which day\?.*gaffer retry \S+ 'your answer'/s);
  expect(asked.exitCode).toBe(50);
  for (const command of ['merge', 'settle'])
    expect((await repo.gaffer(command, 'ask')).stdout).toMatch(/\n {2}gaffer retry \S+ 'your answer'$/);
  expect((await repo.json('retry', 'ask', 'Mondays')).outcome.status).toBe('shipped');
});

test('the second Ctrl-C forces the stop', async () => {
  const [gate, asked] = [world.gate(), world.path('asked')];
  const repo = await repoWith(`trap 'touch ${asked}' TERM; touch a; ${gate.wait}`);
  const command = repo.gaffer('run', 'Wait', '--json');
  await gate.reached();
  command.kill('SIGINT');
  await eventually(() => existsSync(asked));
  const forcing = printed(command.stderr, 'Forcing the stop.');
  command.kill('SIGINT');
  await forcing;
  gate.open();
  const { stdout, exitCode } = await command;
  expect(JSON.parse(stdout)).toMatchObject({ outcome: { status: 'stopped' }, diff: { files: 1 } });
  expect(exitCode).toBe(130);
});

test('a run outlives a closed terminal, a killed command and Ctrl-C in attach', async () => {
  const gate = world.gate();
  const repo = await repoWith(`touch a; ${gate.wait}`);
  const run = ['run', 'Wait', '--id', 'lives'];
  for (const [args, signal] of [
    [run, 'SIGHUP'],
    [run, 'SIGTERM'],
    [['attach', 'lives'], 'SIGINT'],
  ]) {
    const command = repo.gaffer(...args, '--json');
    await printed(command.stderr, 'coder started');
    command.kill(signal);
    expect((await command).stderr.includes('joined its run')).toBe(signal === 'SIGTERM');
  }
  gate.open();
  expect((await repo.json('attach', 'lives')).outcome.status).toBe('shipped');
});

test('a detached run is steered and stopped, and then refuses a steer', async () => {
  const gate = world.gate();
  const repo = await repoWith(gate.wait);
  const { stdout: id } = await repo.gaffer('run', 'Wait', '--detach');
  await gate.reached();
  expect(await repo.gaffer('steer', id, 'Hurry')).toMatchObject({ exitCode: 0 });
  expect(await repo.gaffer('stop', id)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('stopped (requested)'),
  });
  expect(await repo.json('show', id)).toMatchObject({ custody: 'released' });
  expect(await repo.gaffer('steer', id, 'Hurry')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('ended'),
  });
  expect(await repo.gaffer('attach', id)).toMatchObject({ exitCode: 130 });
});
