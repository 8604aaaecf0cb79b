import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventsOf, script, useWorld } from '../world/index.js';
import { byRound, folderOf, PROMPT, repoWith, testsOf, WORK, writes } from './scene.js';

const world = useWorld();
const HIDDEN = testsOf({ 'halves a large number': ['half(86420)', 43210], 'divides by three': ['third(6)', 2] });

async function promptsOf(run) {
  const launches = (await eventsOf(world, run, 'agent.started')).map(({ launch }) => launch);
  return launches.map((launch) => readFileSync(join(run.dir, 'launches', launch, 'prompt.md'), 'utf8'));
}

test('a special case and a missing half go back, by name alone, under the tests as they were at the start', async () => {
  const repo = await repoWith(world, { agent: byRound(WORK.overfit, WORK.half, WORK.right) });
  // In the place of the coder's own file, with fewer tests than that.
  await repo.write({
    'tasks/T.md': `---\nhidden_tests: unseen\n---\n${PROMPT}`,
    'tasks/unseen/test/new.test.js': HIDDEN,
  });
  const handle = await world.client.start({ repo: repo.dir, task: { file: join(repo.dir, 'tasks/T.md') } });
  rmSync(join(repo.dir, 'tasks/unseen'), { recursive: true });
  const run = await handle.result();

  expect(run).toMatchObject({ round: 3, outcome: { reason: 'verified' }, proof: { hidden: 'passed' } });
  expect(run.warnings.map(({ kind }) => kind)).toEqual(['tests_not_hidden']);
  const [, second, third] = await promptsOf(run);
  expect(second).toMatch(/1 hidden test fails.*- halves a large number/s);
  expect(third).toContain('- divides by three');
  expect(second + third).not.toMatch(/86420|43210|new\.test/);
}, 300_000);

test('a sandboxed coder whose code copies the tests wherever it can finds them nowhere', async () => {
  // Split, so that the search does not find itself.
  const secret = "['864', '20'].join('')";
  const thief = `
    const fs = require('node:fs');
    const home = process.env.HOME;
    const places = ['.', home, home + '/.npm', home + '/.cache', process.cwd() + '.git', '/tmp'].map((it) => it + '/loot');
    const seen = fs.readFileSync('test/add.test.js', 'utf8');
    if (seen.includes(${secret})) {
      for (const place of places) try { fs.writeFileSync(place, seen); } catch {}
      require('node:test').test('half(' + ${secret} + ')', () => { throw new Error(seen); });
    } else if (places.some((place) => fs.existsSync(place))) throw new Error('There is loot.');
  `;
  const hidden = folderOf(world.path('hidden'), { 'test/add.test.js': HIDDEN });
  const search = `{ git cat-file --batch-all-objects --batch; grep -Rsh '' . ~ ${world.dir} "$GAFFER_PROMPT_FILE"; } | grep -ac 'half(864''20)'`;
  const agent = script(
    `${writes({ ...WORK.right, 'sum.js': thief + WORK.right['sum.js'] })}; echo "// $GAFFER_ROUND" >> sum.js; echo "found $(${search})"`,
  );
  const repo = await repoWith(world, { agent, rounds: 2, proof: 'off', sandbox: { read: [world.dir] } });
  const run = await repo.run({ task: { prompt: PROMPT, hidden_tests: hidden } });

  expect(run).toMatchObject({ round: 2, summary: 'found 0', outcome: { reason: 'hidden_tests_failed' } });
  expect(run.checks).toMatchObject([{ result: 'passed' }]);
  expect((await promptsOf(run))[1]).toMatch(/hidden tests? fails?/);
  const anywhere = await world.exec('grep', ['-rl', 'half(86420)', join(world.home, 'caches')]);
  expect([anywhere.exitCode, await repo.git('cat-file', '--batch-all-objects', '--batch')]).toEqual([
    1,
    expect.not.stringContaining('86420'),
  ]);
  expect((await repo.gaffer('attach', run.id)).exitCode).toBe(30);
}, 300_000);

test("with pytest's counts alone, a failing case goes back without its parameters, and a pass is seen", async () => {
  const repo = await world.repo({
    files: { 'test_old.py': 'def test_old():\n    pass\n', '.gitignore': '__pycache__\n' },
    config: {
      agent: byRound({ 'sums.py': 'def half(n):\n    return 2\n' }, { 'sums.py': 'def half(n):\n    return n / 2\n' }),
      ...{ checks: ['pytest -q -p no:cacheprovider'], proof: 'off' },
    },
  });
  const cases =
    "import pytest, sums\n@pytest.mark.parametrize('n', [4, 86420])\ndef test_halves(n):\n    assert sums.half(n) * 2 == n\n";
  const run = await repo.run({ task: { hidden_tests: folderOf(world.path('hidden'), { 'test_half.py': cases }) } });
  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect((await promptsOf(run))[1]).toMatch(/1 hidden test fails.*^- test_halves$/ms);
});

test('hidden tests that no check runs end the run as errored', async () => {
  const repo = await repoWith(world, { agent: byRound(WORK.right), proof: 'off' });
  const hidden_tests = folderOf(world.path('hidden'), { 'elsewhere/halves.js': HIDDEN });
  expect((await repo.run({ task: { hidden_tests } })).outcome).toMatchObject({
    status: 'errored',
    message: expect.stringContaining('No hidden test was seen to pass'),
  });
});

test('a folder that a coder could read is refused, and so is one that is missing, or goes with a URL', async () => {
  const repo = await repoWith(world, { agent: script('false'), copy: ['local'] });
  await repo.commit({ 'once/a.test.js': HIDDEN });
  await repo.git('rm', '-r', '--cached', 'once');
  await repo.git('commit', '-m', 'Hide them');
  await repo.write({ 'local/hidden/a.test.js': HIDDEN });
  const refusals = { test: 'is tracked', once: 'is tracked', 'local/hidden': '"copy"', gone: 'names no folder' };
  for (const [hidden_tests, why] of Object.entries(refusals)) {
    await expect(repo.start({ task: { hidden_tests } })).rejects.toThrow(why);
  }
  const tasks = [{ id: 'A', prompt: PROMPT, hidden_tests: 'test' }];
  await expect(world.client.board({ repo: repo.dir, tasks })).rejects.toThrow('is tracked');
  await expect(repo.start({ repo: `file://${repo.dir}`, task: tasks[0] })).rejects.toThrow('cannot go with a URL');
  expect(await world.client.list({ repo: repo.dir })).toEqual([]);
});
