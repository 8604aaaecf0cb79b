import { statSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { check, reviewer, script, useWorld } from '../world/index.js';

// The command, the worker, keepers and drivers all get a heap that is smaller than what is thrown at them.
const world = useWorld({ env: { NODE_OPTIONS: '--max-old-space-size=192' } });

const MiB = 2 ** 20;
const flood = (mebibytes) => `head -c ${mebibytes * MiB} /dev/zero | tr '\\0' x`;

test('a task, a configuration or a board past its limit is refused, even if it never ends', async () => {
  const repo = await world.repo({ config: { agent: script('true') } });
  const endless = async (name) => {
    await world.exec('ln', ['-s', '/dev/zero', name], { cwd: repo.dir, reject: true });
    return name;
  };
  const tasks = Array.from({ length: 10_001 }, (_, i) => `  - { id: t${i}, prompt: Do it }\n`);
  writeFileSync(`${repo.dir}/many.yaml`, `tasks:\n${tasks.join('')}`);
  for (const [args, limit] of [
    [['run', '-f', await endless('task.md')], '1 MiB'],
    [['run', 'Do it', '--config', await endless('config.toml')], '1 MiB'],
    [['board', await endless('board.yaml')], '32 MiB'],
    [['board', 'many.yaml'], '10,000'],
  ]) {
    expect(await repo.gaffer(...args)).toMatchObject({ stderr: expect.stringContaining(limit), exitCode: 2 });
  }
});

test('a task just within its limit ships', async () => {
  const repo = await world.repo({ config: { agent: script('wc -c > size'), reviewers: [reviewer('r')] } });
  const run = await repo.run({ task: { prompt: 'word '.repeat(MiB / 5) } });
  expect(run.outcome.status).toBe('shipped');
  expect(Number(await repo.git('show', `${run.branch}:size`))).toBeGreaterThan(MiB - 5);
});

test("an answer past its limit is no review, and a line past its limit is the agent's failure", async () => {
  const reviewers = [reviewer('r', flood(256))];
  const reviewed = await (await world.repo({ config: { agent: script('touch a'), reviewers } })).run();
  expect(reviewed.outcome).toMatchObject({ status: 'errored', message: expect.stringContaining('4 MiB') });

  const program = world.path('claude');
  writeFileSync(program, `#!/bin/sh\n[ "$1" = --version ] && exit\n${flood(256)}\n`, { mode: 0o755 });
  const coded = await (await world.repo({ config: { agent: { kind: 'claude', command: program } } })).run();
  expect(coded.outcome).toMatchObject({ reason: 'agent_failed', message: expect.stringContaining('32 MiB') });
});

test('a report past its limit gives no counts, and output past its limit ends the check', async () => {
  const checks = [
    check('truncate -s 65M junit.xml', { report: 'junit.xml' }),
    { name: 'loud', command: "echo '=== 1 passed in 0.1s ==='; yes", severity: 'advisory' },
  ];
  const run = await (await world.repo({ config: { agent: script('touch a'), checks } })).run();

  expect(run.checks).toMatchObject([
    { result: 'passed', counts: null },
    { error: { kind: 'output_limit' }, counts: null },
  ]);
  expect(run.warnings).toMatchObject([{ message: expect.stringContaining('64 MiB') }]);
  expect(statSync(run.checks[1].log).size).toBeLessThanOrEqual(1024 * MiB);
});
