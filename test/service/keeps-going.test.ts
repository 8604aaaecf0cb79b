// The system's own programs are stood in for, so that no test changes this machine's login or its sleep.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { loginItem } from '../../dist/service/at-login.js';
import { eventually, isAlive, script, useWorld } from '../world/index.js';

const world = useWorld({ env: { ANTHROPIC_API_KEY: 'not-for-the-unit' } });
const onLinux = process.platform === 'linux' ? test : test.skip;

/** Puts a program on PATH, and answers with a function that gives its calls: its pid, then its arguments. */
function install(name, then = '') {
  const log = world.path(name);
  writeFileSync(join(world.dir, 'bin', name), `#!/bin/sh\necho "$$ $*" >> '${log}'\n${then}`, { mode: 0o755 });
  return () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
}

onLinux('the machine stays awake for a live run, and the unit alone takes it up after a reboot', async () => {
  const [systemctl, inhibit] = [install('systemctl'), install('systemd-inhibit', 'exec cat')];
  const holder = (count) => eventually(() => Number.parseInt(inhibit()[count - 1], 10));
  const { name, file } = loginItem(world.home, world.env);
  expect((await world.gaffer(['up', '--at-login'])).stderr).toContain(file);
  const unit = readFileSync(file, 'utf8');
  expect(unit).not.toContain('not-for-the-unit');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(inhibit()).toEqual([]);

  const gate = world.gate();
  const run = await (await world.repo({ config: { agent: script(`${gate.wait}; touch a`) } })).start();
  const [first] = await Promise.all([holder(1), gate.reached()]);
  expect(inhibit()[0]).toContain('--what=idle');
  await world.killWorker();
  await world.killTemporal();
  await eventually(() => !isAlive(first));

  const [, start] = /^ExecStart=(.*)/m.exec(unit);
  const variables = [...unit.matchAll(/^Environment=(.*)/gm)].map(([, quoted]) => JSON.parse(quoted));
  await world.exec('env', ['-i', `HOME=${world.env.HOME}`, ...variables, 'sh', '-c', start], { reject: true });
  const second = await holder(2);
  gate.open();
  await eventually(async () => (await run.status()).outcome?.status === 'shipped');
  await eventually(() => !isAlive(second));

  await world.gaffer(['down', '--at-login']);
  expect(existsSync(file)).toBe(false);
  expect(systemctl().map((call) => call.replace(/^\d+ /, ''))).toEqual([
    `--user enable ${name}`,
    `--user disable ${name}`,
  ]);
});

onLinux('a unit that systemd does not take is not left behind', async () => {
  install('systemctl', 'echo "Failed to connect to bus" >&2; exit 1');
  const { exitCode, stderr } = await world.gaffer(['up', '--at-login']);
  expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining('Failed to connect to bus') });
  expect(existsSync(loginItem(world.home, world.env).file)).toBe(false);
});

test("a home's name stays text in the unit and in the launchd agent", () => {
  const home = '/homes/100% "R&D"';
  expect(loginItem(home, {}, 'linux').text).toContain(String.raw`Environment="GAFFER_HOME=/homes/100%% \"R&D\""`);
  expect(loginItem(home, { HOME: '/Users/a' }, 'darwin')).toMatchObject({
    file: expect.stringMatching(/^\/Users\/a\/Library\/LaunchAgents\/gaffer-\w+\.plist$/),
    text: expect.stringContaining('<key>GAFFER_HOME</key><string>/homes/100% "R&#38;D"</string>'),
  });
});
