// The sandbox must neither hold honest work up nor make broken work look good.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { readJournal } from '../../src/process/records.js';
import { check, eventsOf, eventually, kill, script, useWorld } from '../world/index.js';

const world = useWorld({ sandbox: true, env: { TEST_DATABASE: 'postgres://localhost/a', UNRELATED: 'a' } });

test('a variable that a test reads and does not get is named, and the advice works as it is given', async () => {
  const repo = await world.repo({
    files: {
      'test/a.test.js': "require('node:test')('stores', { skip: !process.env.TEST_DATABASE }, () => {});",
      'main.js': 'process.env.UNRELATED;',
      'gaffer.toml': 'sandbox = true\n[agent]\ncommand = "touch a"\n[[checks]]\ncommand = "node --test"\n',
    },
  });
  const denials = ({ warnings }) => warnings.filter(({ kind }) => kind === 'sandbox_denied').map((it) => it.message);
  const [advice, ...others] = denials(await repo.run());
  expect([advice, others]).toEqual([expect.stringMatching(/refused TEST_DATABASE, which the tests read/), []]);

  const [, table, line] = /(\[sandbox\]): (.*)/.exec(advice);
  await repo.commit({ 'gaffer.toml': `${readFileSync(join(repo.dir, 'gaffer.toml'))}\n${table}\n${line}\n` });
  const run = await repo.run({ task: { id: 'T-2' } });
  expect([denials(run), run.sandboxed, run.checks[0].counts.passed]).toEqual([[], true, 1]);
});

test('a check whose warden is killed is run again, and costs the coder no round', async () => {
  const out = (await world.repo()).dir;
  const waits = `test ! -e a || test -e ${out}/again || { touch ${out}/again; sleep 600; }`;
  const repo = await world.repo({
    config: { sandbox: { write: [out] }, agent: script('touch a'), checks: [check(waits)] },
  });
  const handle = await repo.start();
  await eventually(async () => (await world.exec('test', ['-e', `${out}/again`])).exitCode === 0);
  const { launch } = (await eventsOf(world, handle, 'command.started')).findLast(({ purpose }) => purpose === 'check');
  await kill(readJournal(join(world.home, 'runs', handle.id, 'launches', launch)).find(({ main }) => main).main.pid);

  expect(await handle.result()).toMatchObject({ outcome: { status: 'shipped' }, round: 1 });
});

test('the coder reads the log that its feedback names', async () => {
  const reads = `log=$(grep -o '/.*/stdout' "$GAFFER_PROMPT_FILE") && cat "$log" > seen; touch a`;
  const fails = check('test ! -e a || test -e seen || { echo The reason.; false; }');
  const repo = await world.repo({ config: { sandbox: true, agent: script(reads), checks: [fails] } });
  const run = await repo.run();

  expect(await repo.git('show', `${run.branch}:seen`)).toBe('The reason.');
});

test('init and doctor find a test that skips only inside, and doctor is content once it has its grant', async () => {
  const repo = await world.repo({
    files: {
      'package.json': '{"scripts": {"test": "node --test"}}',
      'test/a.test.js': "require('node:test')('stores', { skip: !process.env.TEST_DATABASE }, () => {});",
    },
  });
  const env = { PATH: `${world.env.PATH}:${dirname(process.execPath)}` };
  const { stderr } = await world.gaffer(['init'], { cwd: repo.dir, env });
  expect(stderr).toMatch(
    /\(1 passed\) outside the sandbox, but passed \(1 skipped\) inside. Skipped: stores.*env = \["TEST_DATABASE"\]/s,
  );

  const suite = async (sandbox) => {
    await repo.write({ 'gaffer.toml': stringify({ sandbox, agent: script('true'), checks: [check('node --test')] }) });
    return (await repo.json('doctor')).diagnoses.find(({ subject }) => subject === 'Suite');
  };
  expect(await suite(true)).toMatchObject({ status: 'warning', fix: expect.stringContaining('TEST_DATABASE') });
  expect(await suite({ env: ['TEST_DATABASE'] })).toMatchObject({ status: 'ok' });
  expect(await repo.git('status', '--porcelain')).toBe('?? gaffer.toml');

  await repo.commit({ 'test/a.test.js': "require('node:test')('connects', () => process.env.TEST_DATABASE.length);" });
  expect((await suite(true)).message).toContain('Failed: connects.');
});
