// A button is there only while what it does can be done, and its action outlasts it.
import { expect, test } from '@jest/globals';
import { tasksOf } from '../board/scene.js';
import { byRound, examiner, PROMPT, repoWith, testsOf, WORK } from '../exam/scene.js';
import { script } from '../world/index.js';
import { useDashboard } from './scene.js';

const scene = useDashboard();
const { world, sees, press, open, card, verdict } = scene;

test('a steer is not offered while the worktree is being set up, and takes only what was sent', async () => {
  const [settingUp, coding] = [world.gate(), world.gate()];
  const repo = await world.repo({ config: { setup: settingUp.wait, agent: script(coding.wait) } });
  const run = await repo.start();
  await open(`/runs/${run.id}`);
  await verdict('Coding');
  await scene.page.getByLabel('Steer the coder').fill('Be brief.');
  expect(await scene.page.getByRole('button', { name: 'Steer' }).isDisabled()).toBe(true);

  await scene.page.route(/api\/steer/, async (route) => {
    await scene.page.getByLabel('Steer the coder').fill('Be brief. Use UTC.');
    await route.continue();
  });
  settingUp.open();
  await press('Steer');
  await sees('Sent to $GAFFER_INBOX');
  await scene.page.unrouteAll();
  expect(await scene.page.getByLabel('Steer the coder').inputValue()).toBe('Use UTC.');
  await run.stop();
}, 300_000);

test('an acceptance leads to its run, though the page has heard of that run first', async () => {
  const repo = await world.repo({ config: { agent: script('touch outside'), rounds: 1 } });
  const { id } = await repo.run({ task: { paths: ['inside'] } });
  await open(`/runs/${id}`);
  await scene.page.route(/api\/accept/, async (route) => {
    const response = await route.fetch();
    await verdict('Retried');
    await route.fulfill({ response });
  });
  await press('Accept as it is');
  await verdict('Ready');
  await scene.page.unrouteAll();
}, 300_000);

test("the examiner's tests are not offered once the work has them, or is discarded", async () => {
  const exam = examiner({ 'test/exam.test.js': ['halves any number', testsOf({ halves: ['half(8)', 4] })] });
  const repo = await repoWith(world, { agent: byRound(WORK.right), examiner: exam, proof: 'off' });
  const [kept, dropped] = await Promise.all(
    ['KEPT', 'DROPPED'].map((id) => repo.run({ task: { id, prompt: PROMPT } })),
  );
  expect(kept.exam).toMatchObject([{ result: 'passed' }]);
  const expectNoOffer = async () => {
    await sees('passed', scene.region("The examiner's tests"));
    expect(await scene.page.getByRole('button', { name: 'Take those that pass' }).count()).toBe(0);
  };
  await open(`/runs/${kept.id}`);
  await press('Take those that pass');
  await scene.page.waitForURL((url) => !url.pathname.includes(kept.id));
  await (await scene.shownRun()).result();
  await scene.page.reload();
  await verdict('Ready');
  await expectNoOffer();

  await world.client.settle(dropped.id, { action: 'discard' });
  await open(`/runs/${dropped.id}`);
  await expectNoOffer();
}, 300_000);

test('a board is not offered for a retry while it is stopping', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`trap '' TERM; ${gate.wait}`), grace: '1m' } });
  // A board cannot start a task that is running with another text.
  const other = await repo.start({ task: { id: 'TAKEN' } });
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ TAKEN: [], SLOW: [] }) });
  await gate.reached(2);
  await open(`/boards/${board.id}`);
  await card('TAKEN').getByRole('button', { name: 'Retry board' }).waitFor();
  await press('Stop');
  await sees('Stopping');
  const offered = await scene.page.getByRole('button', { name: 'Retry board' }).count();
  gate.open();

  expect(offered).toBe(0);
  await card('TAKEN').getByRole('button', { name: 'Retry board' }).waitFor();
  await other.result();
}, 300_000);
