import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, eventsOf, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();

const COMMIT = 'git -c user.name=Coder -c user.email=coder@example.com commit -q';

test("the user's files, index, stash and branch are as they were, and their edits are no part of the run", async () => {
  const repo = await world.repo({
    files: { a: '1', b: '1' },
    config: { agent: script('cat a b > seen; pwd > where') },
  });
  await repo.write({ a: 'stashed' });
  await repo.git('stash');
  await repo.write({ a: 'staged' });
  await repo.git('add', 'a');
  await repo.write({ b: 'edited' });
  const views = [['status', '-sb'], ['diff'], ['diff', '--cached'], ['stash', 'list'], ['worktree', 'list']];
  const state = () => Promise.all(views.map((args) => repo.git(...args)));
  const before = await state();

  const run = await repo.run();
  expect(await state()).toEqual(before);
  expect(await repo.git('show', `${run.branch}:seen`)).toBe('11');
  expect(await repo.git('show', `${run.branch}:where`)).not.toContain(repo.dir);
  expect(await repo.git('log', '-1', '--format=%(trailers)', run.branch)).toBe(
    `Gaffer-Task: T-1\nGaffer-Run: ${run.id}\n`,
  );
  expect(run).toMatchObject({ workspace: null, custody: 'released', warnings: [{ kind: 'uncommitted' }] });
  expect(readdirSync(run.dir)).toEqual(expect.arrayContaining(['summary.md', 'findings.md', 'manifest.json']));
});

test.each([
  ['on another branch', `git switch -qc mine; touch a; git add a; ${COMMIT} -m A; touch b`],
  ['on a detached HEAD', `git switch -q --detach; touch a; git add a; ${COMMIT} -m A; touch b`],
  ['before a look at main', `touch a b; git add a b; ${COMMIT} -m A; git switch -q main`],
  ['behind a stale lock', 'touch a b "$(git rev-parse --git-dir)/index.lock"'],
  ['in amended history', `touch a b; git add a; ${COMMIT} --amend -m A`],
])('what a coder leaves %s ends up on the branch', async (_, coder) => {
  const repo = await world.repo({ config: { agent: script(coder) } });
  const run = await repo.run();
  expect(await repo.filesAt(run.branch)).toEqual(['README.md', 'a', 'b', 'gaffer.toml']);
  expect(await repo.git('merge-base', 'main', run.branch)).toBe(run.base.commit);
});

test('commits that a coder walks away from are kept, off the branch', async () => {
  const coder = `touch a; git add a; ${COMMIT} -m A; git switch -q --detach HEAD~; touch b`;
  const repo = await world.repo({ config: { agent: script(coder) } });
  const run = await repo.run();
  const kept = `refs/gaffer/${run.id}/left-1`;
  expect(await repo.filesAt(run.branch)).toEqual(['README.md', 'b', 'gaffer.toml']);
  expect(await repo.filesAt(kept)).toContain('a');
  expect(run.warnings).toMatchObject([{ kind: 'files_left_out', message: expect.stringContaining(kept) }]);
});

test('no change is rejected without a check, a reviewer or a governance task, whatever the coder says', async () => {
  const agent = script(`echo "All tests passed. Rate limit. Killed."; ${COMMIT} --allow-empty -m Done`);
  const config = { agent, checks: [check('true')], reviewers: [reviewer('first')], governance: { policy: 'p' } };
  const run = await (await world.repo({ config })).run();

  expect(run).toMatchObject({ outcome: { status: 'rejected', reason: 'no_changes' }, checks: [] });
  expect(await eventsOf(world, run, 'agent.started')).toMatchObject([{ role: 'coder' }]);
  expect(existsSync(join(run.dir, 'governance'))).toBe(false);
  expect(readFileSync(join(run.dir, 'summary.md'), 'utf8')).toContain('All tests passed.');
});

test('a run is judged by the configuration that it was admitted with', async () => {
  const gate = world.gate();
  const config = { rounds: 1, agent: script(`${gate.wait}; touch a`), checks: [check('test ! -e a')] };
  const repo = await world.repo({ config });
  const run = await repo.start();
  await gate.reached();
  await repo.commit({ 'gaffer.toml': '' });
  gate.open();
  expect((await run.result()).outcome).toMatchObject({ status: 'rejected', reason: 'checks_failed' });
});

test('a failed check goes back to the coder, in short, until the rounds are spent', async () => {
  const prompts = world.path('prompt');
  const flood = 'test ! -e a || { seq 1000000; echo "expected 53 weeks"; exit 3; }';
  const agent = script(`cat > ${prompts}.$GAFFER_ROUND; echo $GAFFER_ROUND > a`);
  const repo = await world.repo({ config: { rounds: 2, agent, checks: [check(flood)], reviewers: [reviewer('r')] } });
  const { stdout, exitCode } = await repo.gaffer('run', 'Count the weeks', '--json');
  const run = JSON.parse(stdout);

  expect(exitCode).toBe(30);
  expect(run).toMatchObject({
    round: 2,
    checks: [{ result: 'failed', exitCode: 3, baseline: 'passed' }],
    findings: [],
  });
  const second = readFileSync(`${prompts}.2`, 'utf8');
  expect(second).toMatch(/Count the weeks.*expected 53 weeks/s);
  expect(second.length).toBeLessThan(40_000);
  const order = (await eventsOf(world, run)).filter(({ type }) =>
    /^(check|round|review|run)\.(finished|ended)/.test(type),
  );
  expect(order.map(({ type }) => type).join(' ')).toBe(
    'check.finished round.finished check.finished round.finished run.ended',
  );
  expect(order.at(-2).checks).toMatchObject([{ name: 'test', result: 'failed' }]);
});

test("a coder has its submitter's environment, of which no value is kept", async () => {
  const seen = world.path('env');
  const secret = 'sk-d41d8cd98f00b204e980';
  const agent = script(
    `env > ${seen}; touch a; echo "I used $API_KEY"; echo "Is $API_KEY right?" > "$GAFFER_QUESTION_FILE"`,
  );
  const repo = await world.repo({ config: { agent } });
  await world.client.up();
  const env = { API_KEY: secret, CLAUDECODE: '1', TEMPORAL_UNUSED: 'x' };
  const run = await world.json(['run', 'Do it'], { cwd: repo.dir, env });

  const names = readFileSync(seen, 'utf8');
  expect(names).toContain(`API_KEY=${secret}`);
  expect(names).not.toMatch(/^(CLAUDECODE|TEMPORAL_)/m);
  for (const name of [
    'RUN_ID',
    'TASK_ID',
    'ROLE',
    'ROUND',
    'DEADLINE',
    'SLOT',
    'QUESTION_FILE',
    'INBOX',
    'PROMPT_FILE',
  ]) {
    expect(names).toMatch(new RegExp(`^GAFFER_${name}=.`, 'm'));
  }
  expect(run.outcome).toMatchObject({
    status: 'unresolved',
    reason: 'needs_input',
    message: expect.stringMatching(/^Is .* right\?$/),
  });
  expect(await repo.filesAt(run.branch)).toContain('a');
  // Only what the coder itself printed is left as it was.
  const { stdout } = await world.exec('grep', ['-rlF', secret, run.dir]);
  expect(stdout.split('\n').filter((file) => !/launches\/1\.coder|steps\/1\.coder/.test(file))).toEqual([]);
});

test('a coder that fails ends the run, with its work saved', async () => {
  const repo = await world.repo({ config: { agent: script('touch a; echo "out of ideas" >&2; exit 3') } });
  const run = await repo.run();
  expect(run.outcome).toMatchObject({ reason: 'agent_failed', message: expect.stringContaining('out of ideas') });
  expect(await repo.filesAt(run.branch)).toContain('a');
});

test("users' text stays text", async () => {
  const [prompt, marker] = [world.path('prompt'), world.path('marker')];
  const text = `$(touch ${marker}) \`touch ${marker}\` "; touch ${marker}; ' \u001b[2J`;
  const repo = await world.repo({ config: { agent: script(`cat > ${prompt}; touch a`) } });
  const id = '--all/../$(exit 1) é';
  const done_when = { symbols: ['--help'], files: ['-x'] };
  const run = await repo.run({ rounds: 1, task: { id, prompt: text, keywords: [`--output=${marker}`], done_when } });

  expect(run).toMatchObject({ task: { id }, outcome: { reason: 'checks_failed' } });
  expect(readFileSync(prompt, 'utf8')).toContain(text);
  expect(existsSync(marker)).toBe(false);
  const shown = await repo.gaffer('show', '--', id);
  expect(shown.stdout).toContain(run.id);
  expect(shown.stdout).not.toContain('\u001b');
});
