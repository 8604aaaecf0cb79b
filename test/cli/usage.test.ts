import { mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { explain } from '../../src/cli/failure.js';
import { packageFile } from '../../src/files/package.js';

const dir = mkdtempSync(join(tmpdir(), 'gaffer-test-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const gaffer = (args, options = {}) =>
  execa(process.execPath, [packageFile('dist/bin/gaffer.js'), ...args], {
    cwd: dir,
    env: { PATH: process.env.PATH, GAFFER_HOME: join(dir, 'home'), TEMPORAL_CONFIG_FILE: join(dir, 'none') },
    extendEnv: false,
    reject: false,
    ...options,
  });

test.each([
  [['rnu'], 2, 'Did you mean run?'],
  [['run'], 2, 'exactly one way'],
  [['run', 'text', '-f', 'task.md'], 2, 'exactly one way'],
  [['run', '--issue', '1.5'], 2, 'whole number'],
  [['run', 'fix', 'it'], 2, 'in quotes'],
  [['run', 'fix it', '--json'], 2, 'repository'],
  [['run', '--quiet is ignored'], 2, 'Put -- before'],
  [['review'], 2, '--base'],
  [['list', '--status', '\u001b[2Jdone'], 2, "'done' is invalid"],
  [['show', 'nothing', '--json'], 1, 'nothing'],
])('gaffer %j exits %i with a plain message', async (args, code, message) => {
  const { exitCode, stdout, stderr } = await gaffer(args);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at |GAFFER_DEBUG/m);
  expect({ exitCode, stdout }).toEqual({ exitCode: code, stdout: '' });
});

test('help loads no package from outside its bundle, and starts from code that this Node can use', async () => {
  const { exitCode, stdout, stderr } = await gaffer(['--help'], { env: { NODE_DEBUG: 'module' } });
  expect(stderr).toContain('dist/bin/gaffer.js');
  expect(stderr).not.toMatch(/load ".*node_modules/);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('Usage: gaffer')]);

  const [source, cachedData] = ['bundle.js', 'compiled'].map((it) => packageFile(`dist/bin/gaffer.${it}`));
  const script = `new vm.Script(fs.readFileSync(process.argv[1], 'utf8'), { cachedData: fs.readFileSync(process.argv[2]) })`;
  const used = await execa(process.execPath, ['-p', `${script}.cachedDataRejected`, source, cachedData]);
  expect(used.stdout).toBe('false');
});

test('help takes the name of a command', async () => {
  const { exitCode, stdout } = await gaffer(['help', 'merge']);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^Usage: gaffer merge/)]);
});

test('output that cannot be written is a failure', async () => {
  const file = join(dir, 'read-only');
  writeFileSync(file, '');
  const { exitCode, stderr } = await gaffer(['list', '--json'], { stdout: openSync(file, 'r') });
  expect(stderr).toMatch(/^error: Could not write/);
  expect(exitCode).toBe(1);
});

test('a system error names the file and the cause', () => {
  const error = Object.assign(new Error('ENOSPC'), { errno: -28, syscall: 'open', path: '/home/x' });
  expect(explain(error)).toContain('Could not open /home/x: no space left on device (ENOSPC).');
});
