import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { until } from '../../src/files/watch.js';

// The coder runs the script that its test left under the task's id.
const CONFIG = `grace = "60s"\n[agent]\nkind = "command"\ncommand = 'exec bash "$SCRIPTS/$GAFFER_TASK_ID.sh"'\n`;
const WAITS = 'echo a > a.txt; touch "$0.started"; until [ -e "$0.go" ]; do sleep 0.05; done';

let dir;
let inRepo;
const gaffer = (...args) => inRepo(process.execPath, [packageFile('dist/bin/gaffer.js'), ...args]);
const json = async (...args) => JSON.parse((await gaffer(...args, '--json')).stdout);

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'gaffer-test-'));
  const { PATH, HOME, XDG_CACHE_HOME, GAFFER_TEMPORAL_CLI } = process.env;
  const env = {
    ...{ PATH, HOME, XDG_CACHE_HOME, GAFFER_TEMPORAL_CLI },
    SCRIPTS: dir,
    GAFFER_HOME: join(dir, 'home'),
    TEMPORAL_CONFIG_FILE: join(dir, 'none'),
    GIT_CONFIG_GLOBAL: devNull,
  };
  await execa('git', ['init', '-b', 'main', 'repo'], { cwd: dir });
  inRepo = execa({ cwd: join(dir, 'repo'), env, extendEnv: false, reject: false });
  await writeFile(join(dir, 'repo/gaffer.toml'), CONFIG);
  await inRepo`git add .`;
  await inRepo`git -c user.name=Test -c user.email=test@example.com commit -m Start`;
});

afterAll(async () => {
  for (const { id } of await json('list', '--status', 'active')) await gaffer('stop', '--force', id);
  await gaffer('down');
  await rm(dir, { recursive: true, force: true });
});

const script = (id, text) => writeFile(join(dir, `${id}.sh`), text);
const started = (id) => until(dir, () => existsSync(join(dir, `${id}.sh.started`)) || undefined);
const release = (id) => writeFile(join(dir, `${id}.sh.go`), '');

async function said(command, text) {
  for await (const line of command.iterable({ from: 'stderr' })) if (line.includes(text)) return;
  throw new Error(`The command never said "${text}".`);
}

test('Ctrl-C while a run is still starting stops it', async () => {
  await script('early', WAITS);
  const command = gaffer('run', 'Wait', '--id', 'early', '--json');
  await until(dir, () => existsSync(join(dir, 'home/service')) || undefined);
  command.kill('SIGINT');
  const { stdout, exitCode } = await command;
  expect(JSON.parse(stdout).outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
  expect(exitCode).toBe(130);
});

test('a run prints one JSON document, and its logs and patch come whole through a pipe', async () => {
  await script('big', String.raw`seq 200000 | tee big.txt; printf 'caf\351 \033[2J\n' | tee odd.txt`);
  const { stdout, stderr, exitCode } = await gaffer(
    'run',
    'Count',
    '--id',
    'big',
    '--check',
    'test -s big.txt',
    '--json',
  );
  expect(JSON.parse(stdout).outcome.status).toBe('shipped');
  expect(stderr).toMatch(/Temporal UI: http.*round 1: coding.*ended: shipped/s);
  expect(exitCode).toBe(0);

  const logs = await gaffer('logs', 'big');
  expect(logs.stdout).toMatch(/── coder, round 1 ──\n1\n2\n.*\n200000\n/s);
  expect(logs.stdout).not.toContain('\u001b');

  const shell = (line) =>
    inRepo('bash', ['-o', 'pipefail', '-c', `"$0" "$1" ${line}`, process.execPath, packageFile('dist/bin/gaffer.js')]);
  expect(await shell('diff big | head -1')).toMatchObject({ stderr: '', exitCode: 0 });
  expect(await shell('diff big | git -C .. apply')).toMatchObject({ exitCode: 0 });
  expect(await readFile(join(dir, 'odd.txt'), 'latin1')).toBe('café \u001b[2J\n');
  expect(await readFile(join(dir, 'big.txt'), 'utf8')).toMatch(/\n200000\n$/);
});

test("a coder's question ends the command with its code, and retry answers it", async () => {
  await script('ask', 'if grep -q Mondays; then echo a > a.txt; else echo "Which day?" > "$GAFFER_QUESTION_FILE"; fi');
  const asked = await gaffer('run', 'Pick a day', '--id', 'ask');
  expect(asked.stdout).toMatch(/The coder asks: Which day\?.*gaffer retry \S+ 'your answer'/s);
  expect(asked.exitCode).toBe(50);
  expect((await json('retry', 'ask', 'Mondays')).outcome.status).toBe('shipped');
});

test('the second Ctrl-C forces the stop', async () => {
  await script('deaf', `trap 'touch "$0.asked"' TERM; ${WAITS}`);
  const command = gaffer('run', 'Wait', '--id', 'deaf', '--json');
  await started('deaf');
  command.kill('SIGINT');
  await until(dir, () => existsSync(join(dir, 'deaf.sh.asked')) || undefined);
  const forcing = said(command, 'Forcing the stop.');
  command.kill('SIGINT');
  await forcing;
  await release('deaf');
  const { stdout, exitCode } = await command;
  expect(JSON.parse(stdout)).toMatchObject({ outcome: { status: 'stopped' }, diff: { files: 1 } });
  expect(exitCode).toBe(130);
});

test('a run outlives a closed terminal, a killed command and Ctrl-C in attach', async () => {
  await script('lives', WAITS);
  const run = ['run', 'Wait', '--id', 'lives'];
  for (const [args, signal] of [
    [run, 'SIGHUP'],
    [run, 'SIGTERM'],
    [['attach', 'lives'], 'SIGINT'],
  ]) {
    const command = gaffer(...args, '--json');
    await said(command, 'coder started');
    command.kill(signal);
    expect((await command).stderr.includes('joined its run')).toBe(signal === 'SIGTERM');
  }
  await release('lives');
  expect((await json('attach', 'lives')).outcome.status).toBe('shipped');
});

test('a detached run is steered and stopped, and then refuses a steer', async () => {
  await script('away', WAITS);
  const { stdout: id } = await gaffer('run', 'Wait', '--id', 'away', '--detach');
  await started('away');
  expect(await gaffer('steer', id, 'Hurry')).toMatchObject({ exitCode: 0 });
  expect(await gaffer('stop', id)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('stopped (requested)'),
  });
  expect(await json('show', id)).toMatchObject({ custody: 'released' });
  expect(await gaffer('steer', id, 'Hurry')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('ended') });
  expect(await gaffer('attach', id)).toMatchObject({ exitCode: 130 });
});
