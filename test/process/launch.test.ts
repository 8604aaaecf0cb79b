import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { awaitExit, endLaunch } from '../../src/process/custody.js';
import { probe } from '../../src/process/identity.js';
import { claimLaunch, keep } from '../../src/process/keep.js';
import { isClaimed, launch, launchFiles, readExit } from '../../src/process/launch.js';
import { systemTable } from '../../src/process/table.js';
import { refuseSpawns } from '../world/shortage.cjs';
import { eventually, gate, LONG, scene, soon, WAITS } from './scene.js';

test('a process gets its input, folder and environment, and its output and exit code are kept', async () => {
  const s = scene();
  writeFileSync(s.path('prompt'), 'héllo\n');
  const env = { PATH: process.env.PATH, WORD: 'two words' };
  await s.start('cat; pwd; test -f launch/inbox && echo "$WORD" >&2; exit 3', { stdin: s.path('prompt'), env });
  const exit = await awaitExit(s.dir);
  expect(exit).toEqual({ kind: 'exited', code: 3, at: expect.any(String), durationMs: expect.any(Number) });
  expect([s.output(), s.output('stderr')]).toEqual([`héllo\n${s.cwd}\n`, 'two words\n']);
  await eventually(() => probe(s.keeper()) === 'absent');
});

test('a keeper waits for a machine that is out of processes, and then starts its one', async () => {
  const [s, table] = [scene(), systemTable()];
  const order = { dir: s.dir, plan: s.plan('echo started'), marker: { variable: `GAFFER_LAUNCH_${process.pid}` } };
  let tries = 0;
  const restore = refuseSpawns((program) => program === 'bash' && ++tries === 1);
  await keep(order, await claimLaunch(order, table), table, new AbortController().signal).finally(restore);
  expect([tries, s.output(), readExit(s.dir).code]).toEqual([2, 'started\n', 0]);
});

test('joined output keeps its order, and a signal is not mistaken for an exit code', async () => {
  const s = scene();
  await s.start('echo 1; echo 2 >&2; echo 3; kill -KILL $$', { joinOutput: true });
  expect(await awaitExit(s.dir)).toMatchObject({ kind: 'signalled', signal: 'SIGKILL' });
  expect([s.output(), s.output('stderr')]).toEqual(['1\n2\n3\n', '']);
});

test('joined output survives a script that opens /dev/stderr, and is whole however much there is', async () => {
  const s = scene();
  await s.start('echo first; echo second > /dev/stderr; seq 100000', { joinOutput: true });
  await awaitExit(s.dir);
  const numbers = Array.from({ length: 100_000 }, (_, index) => index + 1);
  expect(s.output().split('\n', 2)).toEqual(['first', 'second']);
  expect(s.output().length).toBe('first second '.length + numbers.join(' ').length + 1);
});

test('one launch starts one process, however often and however simultaneously it is asked for', async () => {
  const s = scene();
  const start = () => s.start('echo started >> starts');
  await Promise.all([start(), start(), start(), start()]);
  const exit = await awaitExit(s.dir);
  await start();
  expect(await awaitExit(s.dir)).toEqual(exit);
  expect(s.read('starts')).toBe('started\n');
});

test('the environment reaches the process, but neither the disk, nor argv, nor the keeper', async () => {
  const s = scene();
  await s.start(`echo "\${#TOKEN}"; ${WAITS}`, { env: { PATH: process.env.PATH, TOKEN: 'dummy-secret' } });
  await s.process('main');
  expect(s.output()).toBe('12\n');
  const keeper = execFileSync('ps', ['eww', '-p', String(s.keeper().pid)], { encoding: 'utf8' });
  expect(keeper).toContain('GAFFER_LAUNCH_');
  expect(keeper).not.toMatch(/dummy-secret|HOME=/);
  expect(() => execFileSync('grep', ['-r', 'dummy-secret', s.dir])).toThrow(expect.objectContaining({ status: 1 }));
});

test.each([
  ['a missing program', { argv: ['no-such-program'] }, 'ENOENT', /no-such-program.*not found/],
  ['a file that cannot be run', { argv: ['/etc/passwd'] }, 'EACCES', /passwd could not start/],
  ['an overlong command', { argv: ['true', 'x'.repeat(2 ** 22)] }, 'E2BIG', /E2BIG/],
  ['a deleted worktree', { cwd: '/no/such/worktree' }, undefined, /worktree does not exist/],
])('%s is recorded as unstarted, with the cause', async (_, more, code, message) => {
  const s = scene();
  await s.start('true', more);
  const exit = await awaitExit(s.dir);
  expect([exit.kind, exit.code, exit.message]).toEqual(['unstarted', code, expect.stringMatching(message)]);
});

test('a folder that cannot be written gives the cause, and nothing starts', async () => {
  const s = scene();
  writeFileSync(s.path('file'), '');
  await expect(launch(s.path('file/launch'), s.plan('touch ran'))).rejects.toThrow(/Could not start.*ENOTDIR/);
  expect([isClaimed(s.path('file/launch')), existsSync(s.path('ran'))]).toEqual([false, false]);
});

test('nothing starts behind a fence, or after the deadline', async () => {
  const [fenced, late] = [scene(), scene()];
  writeFileSync(fenced.path('ending'), '');
  await fenced.start('true', { argv: ['no-such-program'], fence: fenced.path('ending') });
  await late.start('true', { argv: ['no-such-program'], deadline: Date.now() });
  // An attempt to start that program would have been recorded as unstarted.
  expect(await awaitExit(fenced.dir)).toMatchObject({ kind: 'ended', cause: 'requested' });
  expect(await awaitExit(late.dir)).toMatchObject({ kind: 'ended', cause: 'deadline' });
});

test('the deadline ends a process with nobody watching', async () => {
  const s = scene();
  const deadline = Date.now() + 1500;
  await s.start(WAITS, { deadline, timeoutMs: LONG });
  const exit = await eventually(() => readExit(s.dir));
  expect(exit).toMatchObject({ kind: 'ended', cause: 'deadline' });
  expect(Date.parse(exit.at)).toBeGreaterThanOrEqual(deadline);
});

test('a deadline beyond the range of a timer does not come early', async () => {
  const s = scene();
  await s.start('sleep 0.3', { deadline: Date.now() + 2 ** 32, timeoutMs: 2 ** 31 + 1 });
  expect(await awaitExit(s.dir)).toMatchObject({ kind: 'exited', code: 0 });
});

test('a flood is ended and cut back to the limit, and leaves room for the other stream', async () => {
  const s = scene();
  await s.start('echo why >&2; while :; do printf "%1000s" .; sleep 0.01; done', { outputLimit: 5000 });
  expect(await awaitExit(s.dir)).toMatchObject({ kind: 'ended', cause: 'output_limit' });
  expect(s.output('stderr')).toMatch(/^why\n/);
  expect(s.output().length + s.output('stderr').length).toBe(5000);
});

test('an endless flood of joined output is ended too', async () => {
  const s = scene();
  await s.start('yes', { outputLimit: 5000, joinOutput: true });
  expect(await awaitExit(s.dir)).toMatchObject({ kind: 'ended', cause: 'output_limit' });
  expect(s.output()).toBe('y\n'.repeat(2500));
});

test.each([
  [10, { kind: 'exited', code: 0 }, '1234567890'],
  [9, { kind: 'ended', cause: 'output_limit' }, '123456789'],
])('an output limit of %i also holds for a process that exits at once', async (outputLimit, exit, kept) => {
  const s = scene();
  await s.start('printf 1234567890', { outputLimit });
  expect(await awaitExit(s.dir)).toMatchObject(exit);
  expect(s.output()).toBe(kept);
});

test('a process that honours the cancel in its inbox gets no signal', async () => {
  const s = scene();
  const script = 'trap "echo TERM" TERM; echo $$ > main; until [ -s launch/inbox ]; do sleep 0.02; done; echo bye';
  await s.start(script, { cancelThroughInbox: true, graceMs: LONG });
  await s.process('main');
  expect(await endLaunch(s.dir, soon())).toMatchObject({ kind: 'ended', cause: 'requested' });
  expect([s.output(), readFileSync(launchFiles(s.dir).inbox, 'utf8')]).toEqual(['bye\n', '{"cancel":true}\n']);
});

test('a process that does not is sent SIGTERM after the cancel, and SIGKILL after that', async () => {
  const s = scene();
  const script = `trap 'read line < launch/inbox; echo "TERM after $line"' TERM; echo $$ > main; ${gate('never')}`;
  await s.start(script, { cancelThroughInbox: true, graceMs: 1500 });
  const main = await s.process('main');
  const exit = await endLaunch(s.dir, soon());
  expect([s.output(), probe(main)]).toEqual(['TERM after {"cancel":true}\n', 'absent']);
  expect(exit.durationMs).toBeGreaterThanOrEqual(3000);
});

test('the commands of a SIGTERM handler are left to finish', async () => {
  const s = scene();
  await s.start(`trap 'sleep 0.3 && echo tidy; exit' TERM; echo $$ > main; while :; do :; done`, {
    graceMs: LONG,
    joinOutput: true,
  });
  await s.process('main');
  await endLaunch(s.dir, soon());
  expect(s.output()).toBe('tidy\n');
});
