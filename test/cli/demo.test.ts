import { once } from 'node:events';
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { eventually, printed } from '../world/index.js';

let dir;
beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'gaffer-test-'));
});
afterEach(() => rm(dir, { recursive: true, force: true }));

const demo = (env = {}, ...args) =>
  execa(process.execPath, [packageFile('demo/demo.js'), ...args], {
    env: { TMPDIR: dir, ...env },
    reject: false,
    all: true,
  });

const scratchFolders = async () => (await readdir(dir)).filter((name) => name.startsWith('gaffer-demo-'));

/** Reads the demo's output until its coder is at work, and answers with the pids of its service. */
async function serviceOf(running) {
  await printed(running.stdout, 'coder started');
  const [scratch] = await scratchFolders();
  const env = { GAFFER_HOME: join(dir, scratch, 'home'), TEMPORAL_CONFIG_FILE: join(dir, 'none') };
  const status = await execa(process.execPath, [packageFile('dist/bin/gaffer.js'), 'status', '--json'], {
    env,
    extendEnv: false,
  });
  const { temporal, worker } = JSON.parse(status.stdout);
  expect([temporal.pid, worker.pid]).toEqual([expect.any(Number), expect.any(Number)]);
  return [temporal.pid, worker.pid];
}

async function expectNothingLeft(pids) {
  const { stdout } = await execa('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { lines: true });
  const ours = stdout.filter((line) => line.includes(dir) || pids.includes(Number.parseInt(line, 10)));
  expect(ours.filter((line) => !/^\s*\d+\s+Z/.test(line))).toEqual([]);
  expect(await scratchFolders()).toEqual([]);
}

test("the demo ships one task, finds another done and clears a morning, away from the user's own cluster and home", async () => {
  let connections = 0;
  const cluster = createServer((socket) => {
    connections++;
    socket.destroy();
  }).listen(0, '127.0.0.1');
  await once(cluster.unref(), 'listening');
  const address = `127.0.0.1:${cluster.address().port}`;
  const config = join(dir, 'temporal.toml');
  await writeFile(config, `[profile.default]\naddress = "${address}"\n`);

  const running = demo({ TEMPORAL_ADDRESS: address, TEMPORAL_CONFIG_FILE: config, GAFFER_HOME: join(dir, 'home') });
  const pids = await serviceOf(running);
  const { all, exitCode } = await running;
  cluster.close();

  expect(all).toMatch(
    /are scripts.*No test runs src\/parse.js:5.*sent back to the coder: The change has code that no test runs.*round 2.*shipped \(verified\).*already_done/s,
  );
  expect(all).toMatch(
    /TIME-4 +Describe.*needs TIME-3.*1 blocked.*?\n +gaffer retry \w+ 'your answer'\n\n.*Merged 1 task: TIME-2.*Questions.*continues with TIME-4.*Merged 2 tasks.*Nothing needs you/s,
  );
  expect(exitCode).toBe(0);
  expect(connections).toBe(0);
  expect(await readdir(dir)).not.toContain('home');
  await expectNothingLeft(pids);
});

test('Ctrl-C in the demo leaves nothing running', async () => {
  const running = demo();
  const pids = await serviceOf(running);
  running.kill('SIGINT');
  const { all, exitCode } = await running;
  expect(all).toContain('The demo was interrupted.');
  expect(exitCode).toBe(130);
  await expectNothingLeft(pids);
});

test('with --web the demo serves its morning, until Ctrl-C', async () => {
  const running = demo({}, '--web');
  let output = '';
  running.all.on('data', (chunk) => {
    output += chunk;
  });
  const pids = await serviceOf(running);
  const [url] = await eventually(() => /http:\S+token=\w+(?=\n)/.exec(output), { withinMs: 280_000 });
  const { items } = await (await fetch(url.replace('/?', '/api/inbox?'))).json();
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(0);
  expect(items.map(({ kind, taskId }) => `${kind} ${taskId}`)).toEqual(['question TIME-3', 'ready TIME-2']);
  await expectNothingLeft(pids);
}, 300_000);
