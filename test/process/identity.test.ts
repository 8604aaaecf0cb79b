import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { build } from 'esbuild';
import { packageFile } from '../../src/files/package.js';
import { identify, probe, self, signal } from '../../src/process/identity.js';
import { psTable } from '../../src/process/ps-table.js';
import { systemTable, tableFor } from '../../src/process/table.js';
import { bystander, eventually, scene, tableWith } from './scene.js';

describe.each([
  ["this system's table", systemTable()],
  ['ps', psTable('this-boot')],
])('through %s', (_, table) => {
  test('a process is present until it ends, whatever its name', async () => {
    const program = scene().path('a) Z (b');
    symlinkSync('/bin/sleep', program);
    const { pid } = bystander([program, '600'], { argv0: 'sleep', detached: true });
    const identity = identify(pid, table);
    expect(table.entries().find((entry) => entry.pid === pid)).toEqual({
      pid,
      parent: process.pid,
      session: pid,
      start: identity.start,
      zombie: false,
    });
    expect([probe(identity, table), signal(identity, 'SIGKILL', table)]).toEqual(['present', true]);
    await eventually(() => table.entry(pid) === undefined);
    expect([probe(identity, table), signal(identity, 'SIGKILL', table)]).toEqual(['absent', false]);
  });

  test('the same pid with another start or boot is another process', () => {
    const identity = identify(bystander().pid, table);
    for (const other of [{ start: identity.start - 1 }, { boot: 'an-earlier-boot' }]) {
      expect(probe({ ...identity, ...other }, table)).toBe('absent');
      expect(signal({ ...identity, ...other }, 'SIGKILL', table)).toBe(false);
    }
    expect(probe(identity, table)).toBe('present');
  });

  test('a zombie is absent', async () => {
    const parent = bystander(['perl', '-e', 'fork or exit; sleep 600']);
    const zombie = await eventually(() => table.entries().find((entry) => entry.parent === parent.pid && entry.zombie));
    expect(probe({ pid: zombie.pid, start: zombie.start, boot: table.boot() }, table)).toBe('absent');
  });
});

test('ps gives the same start time in every time zone and language', async () => {
  const { pid } = bystander();
  const contents = `import { psTable } from './ps-table.ts'; console.log(psTable('this-boot').entry(${pid}).start);`;
  const stdin = { contents, resolveDir: packageFile('src/process') };
  const input = (await build({ stdin, bundle: true, platform: 'node', write: false })).outputFiles[0].text;
  const startIn = (env) => execFileSync(process.execPath, [], { input, env, encoding: 'utf8' });
  expect(startIn({ TZ: 'KIR-14', LC_ALL: 'de_DE.UTF-8' })).toBe(startIn({ TZ: 'UTC0' }));
});

test('a table that cannot tell answers unknown, and nothing is signalled', () => {
  const table = tableWith({ entry: () => JSON.parse('') });
  expect([probe(self(), table), signal(self(), 'SIGCONT', table), table.sent]).toEqual(['unknown', false, []]);
});

test('Windows is pointed to WSL', () => {
  expect(() => tableFor('win32')).toThrow(/WSL/);
});
