import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { telemetrySettings } from '../../src/service/telemetry-settings.js';
import { logLine, openLog } from '../../src/worker/log.js';

test('the log keeps its latest five files, and no line is lost or split between them', async () => {
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-log-'));
  try {
    const log = openLog(dir);
    const padding = 'x'.repeat(2 ** 20);
    for (let number = 1; number <= 65; number++) log.write(`${JSON.stringify({ number, padding })}\n`);
    await log.close();

    const names = (await readdir(dir)).sort().reverse();
    expect(names).toEqual(['worker.log.4', 'worker.log.3', 'worker.log.2', 'worker.log.1', 'worker.log']);
    const lines = (await Promise.all(names.map((name) => readFile(join(dir, name), 'utf8')))).join('').split('\n');
    const numbers = lines.slice(0, -1).map((line) => JSON.parse(line).number);
    expect(numbers).toEqual(Array.from({ length: 45 }, (_, index) => 21 + index));
  } finally {
    await rm(dir, { recursive: true });
  }
});

test('an entry is one line of JSON, with its error spelt out and no task token', () => {
  const meta = { taskToken: 'secret', message: 'two\nlines', size: 1n, error: new Error('outer', { cause: 'inner' }) };
  const line = logLine({ level: 'WARN', message: 'A phase failed', timestampNanos: 1_000_000_000n, meta });
  expect(line.split('\n')).toHaveLength(2);
  expect(JSON.parse(line)).toEqual({
    time: '1970-01-01T00:00:01.000Z',
    level: 'warn',
    message: 'A phase failed',
    detail: 'two\nlines',
    size: '1',
    error: { name: 'Error', message: 'outer', cause: 'inner', stack: expect.stringContaining('log.test.ts') },
  });
});

test('metrics are on loopback unless an address is named, and a bad setting is refused by name', () => {
  expect(telemetrySettings({})).toEqual({ level: 'INFO' });
  expect(telemetrySettings({ GAFFER_METRICS: '9464' }).metrics).toBe('127.0.0.1:9464');
  expect(telemetrySettings({ GAFFER_METRICS: '[::1]:9464' }).metrics).toBe('[::1]:9464');
  for (const GAFFER_METRICS of ['yes', '0', '70000', 'localhost:9464']) {
    expect(() => telemetrySettings({ GAFFER_METRICS })).toThrow(/GAFFER_METRICS .* a port such as 9464/);
  }
  expect(() => telemetrySettings({ GAFFER_LOG_LEVEL: 'loud' })).toThrow(/GAFFER_LOG_LEVEL .* debug, info/);
});
