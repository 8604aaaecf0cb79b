import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { journal, LEAVE_FILE } from '../board/scene.js';
import { answers, script, useWorld } from '../world/index.js';
import { planOf, read } from './scene.js';

const world = useWorld();

/** A planner that gives `first`, and `then` once its prompt holds `cue`. */
const planner = (first, cue, then, prompt = world.path('prompt')) =>
  script(`cat > ${prompt}; if grep -q '${cue}' ${prompt}; then ${answers(then)}; else ${answers(first)}; fi`);

test('a goal becomes task files, after one correction, and no file is ever overwritten', async () => {
  const prompt = world.path('prompt');
  const bad = planOf({ A: ['B'], B: ['A'] });
  bad.tasks[0].done_when = { files: ['README.md'] };
  const good = planOf({ B: ['A'], A: [] }, ['Does a week begin on Monday?']);
  const { command } = planner(bad, 'was refused', good, prompt);
  const asked = journal(world);
  const repo = await world.repo({
    config: { planner: script(`${asked.note('$GAFFER_ROLE')}; rm -f README.md; ${command}`) },
  });
  const { stdout, exitCode } = await repo.gaffer('plan', 'Support ISO weeks.');

  expect([exitCode, asked.lines()]).toEqual([0, ['planner', 'planner']]);
  expect(read(prompt)).toMatch(/cycle: A → B → A.*README\.md\) already holds on the base/s);
  expect(stdout).toMatch(/A +Add A\n +B +Add B \(needs A\)\n.*Monday.*gaffer board \S*plans\/support-iso-weeks/s);
  expect(await repo.git('status', '--porcelain')).toBe('?? plans/');
  const dir = join(repo.dir, 'plans/support-iso-weeks');
  expect(readdirSync(dir).sort()).toEqual(['A.md', 'B.md', 'README.md']);
  expect(read(dir, 'README.md')).toMatch(/^Support ISO weeks\..*Monday/s);

  await repo.write({ 'plans/support-iso-weeks/A.md': 'My own words.' });
  const again = await repo.gaffer('plan', 'Support ISO weeks.');
  expect(again).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('already holds') });
  expect([read(dir, 'A.md'), asked.lines().length]).toEqual(['My own words.', 2]);
});

test('goals that begin alike, or have no Latin letter, each get a folder of their own', async () => {
  const repo = await world.repo({ config: { agent: script(answers(planOf({ A: [] }))) } });
  const alike = ['parser', 'printer'].map((part) => `Support the weeks of ISO 8601 all over the ${part}`);
  const goals = [...alike, '週を数える', '月を数える'];
  const plans = await Promise.all(goals.map((goal) => repo.json('plan', goal)));
  expect(plans.map(({ dir }) => read(dir, 'README.md').trim())).toEqual(goals);
});

test('--run starts the board, and refuses one that could not start before the planner is paid', async () => {
  const asked = journal(world);
  const planner = script(`${asked.note('planner')}; ${answers(planOf({ A: [], B: ['A'] }))}`);
  const repo = await world.repo({ config: { planner, agent: script(LEAVE_FILE) } });

  expect([(await repo.gaffer('plan', 'Do it.', '--run', '--one-pr')).exitCode, asked.lines()]).toEqual([2, []]);
  expect((await repo.gaffer('plan', 'Do it.', '--run', '--deliver', 'merge')).exitCode).toBe(0);
  expect(await repo.filesAt('main')).toEqual(expect.arrayContaining(['A.txt', 'B.txt']));
});

test("a symbol in the goal's own file closes no task of its plan", async () => {
  const plan = planOf({ A: [] });
  plan.tasks[0].done_when = { symbols: ['parseWeek'] };
  // In gaffer.toml, the answer would itself hold the symbol.
  const answer = world.path('answer');
  writeFileSync(answer, answers(plan));
  const repo = await world.repo({ config: { agent: script(`bash ${answer}`) } });
  await repo.write({ 'GOAL.md': 'Add parseWeek.' });
  await repo.json('plan', '-f', 'GOAL.md', '-o', 'weeks');
  const status = async () => (await repo.json('board', 'weeks', '--dry-run')).tasks[0].status;

  await repo.commit({});
  expect(await status()).toBe('pending');
  await repo.commit({ 'week.js': 'function parseWeek() {}' });
  expect(await status()).toBe('already_done');
});

test('a plan that stays invalid writes nothing', async () => {
  const plan = planOf({ A: [] });
  plan.tasks[0].done_when.command = 'true';
  const repo = await world.repo({ config: { agent: script(answers(plan)) } });
  const { stdout, exitCode } = await repo.gaffer('plan', 'Do it.', '-o', 'out', '--run', '--json');

  expect(exitCode).toBe(70);
  expect(JSON.parse(stdout)).toMatchObject({ tasks: [], outcome: { message: expect.stringContaining('no command') } });
  expect(existsSync(join(repo.dir, 'out'))).toBe(false);
});

test('a planner that has only a question is answered by a retry, and the answer joins the goal', async () => {
  const agent = planner(planOf({}, ['Which calendar?']), 'The Julian', planOf({ A: [] }));
  const repo = await world.repo({ config: { agent } });
  const asking = await (await world.client.plan({ repo: repo.dir, goal: 'Do it.' })).result();
  expect(asking).toMatchObject({ outcome: { reason: 'needs_input' }, plan: { questions: ['Which calendar?'] } });

  const { plan } = await (await (await world.client.get(asking.id)).retry({ text: 'The Julian.' })).result();
  expect(plan.tasks).toEqual([{ id: 'A', title: 'Add A', needs: [], file: join(plan.dir, 'A.md') }]);
  expect(read(plan.dir, 'README.md')).toMatch(/Which calendar\?.*The Julian\./s);
});
