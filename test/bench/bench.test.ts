import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { report } from '../../bench/report.js';
import { limitRow, megabytes, ratioRow } from '../../bench/rows.js';
import { interleaved } from '../../bench/timing.js';
import { packageFile } from '../../src/files/package.js';

test('the benchmark does a task with Gaffer and with the script, and prints their row', async () => {
  const args = ['task', '--repeats', '1', '--seconds', '1'];
  const { stdout } = await execa(process.execPath, [packageFile('bench/cli.js'), ...args]);
  expect(stdout).toMatch(/^\| One task with a 1 s coder and one check \| [\d.]+ s \| the script: [\d.]+ s \| [\d.]+x/m);
  expect(stdout).toMatch(/^Measured on \d+ cores .* Temporal \d/m);
}, 300_000);

test('the sides take turns to go first, and each gets its median', async () => {
  const samples = [9, 1, 2, 70, 8, 3];
  const next = () => samples.shift();
  expect(await interleaved(3, { a: next, b: next })).toEqual({ a: 9, b: 2 });
});

test('the report names the targets that were missed, and the lines that failed', async () => {
  const rows = [
    ratioRow({ measure: 'Quick', gaffer: 120, against: 'it', baseline: 100, atMost: 1.2 }),
    ratioRow({ measure: 'Slow', gaffer: 121, against: 'it', baseline: 100, atMost: 1.2 }),
    limitRow({ measure: 'Large', value: 500, under: 500, format: megabytes }),
  ];
  expect(await report(rows, ['idle'])).toMatch(/\nMissed: Slow; Large\.\nCould not be measured: idle\.$/);
});
