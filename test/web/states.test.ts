// Each screen shows where work stands now, and offers what moves it on.
import { expect, test } from '@jest/globals';
import { costing, REPLY, standIn } from '../agents/stand-in.js';
import { planOf } from '../plans/scene.js';
import { answers, check, reviewer, script } from '../world/index.js';
import { useDashboard } from './scene.js';

const scene = useDashboard();
const { world, sees, press, region, open, card, link, verdict, expectAccessible } = scene;

const tasksOf = (needs) => Object.entries(needs).map(([id, needs]) => ({ id, prompt: `Do ${id}.`, needs }));
const row = (id, state) => scene.page.getByRole('row', { name: new RegExp(`^${id} .* ${state}`) });

async function openTable(board) {
  await open(`/boards/${board.id}`);
  await link('Table').click();
}

test("a round's evidence is not shown beside the next round's change", async () => {
  const gate = world.gate();
  const coder = `if [ $GAFFER_ROUND = 1 ]; then echo first > a.txt; else echo second > a.txt; ${gate.wait}; fi`;
  const reviewers = [reviewer('r', answers({ findings: [{ finding: 'Too early.', severity: 'blocker' }] }))];
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('true')], reviewers } });
  const { id } = await repo.start();
  await gate.reached();
  await open(`/runs/${id}`);
  const expectNoEvidence = async () => {
    await sees('second', region('Changes'));
    const evidence = [region('Checks'), scene.page.getByRole('note'), region('Verdict').getByText('Proof')];
    expect(await Promise.all(evidence.map((it) => it.count()))).toEqual([0, 0, 0]);
  };
  await expectNoEvidence();
  await press('Stop');
  await verdict('Stopped');
  await expectNoEvidence();
  await world.client.settle(id, { action: 'discard' });
  await verdict('Discarded');
  expect(await scene.page.getByRole('button', { name: /^Comment on/ }).count()).toBe(0);
  await press('Start over');
  await sees('this starts from scratch', region('Notices'));
  await press('Stop');
  await verdict('Stopped');
}, 300_000);

test("another host's item names that host, and offers no Discard", async () => {
  const repo = await world.repo({ config: { agent: script('touch new') } });
  const { runId } = (await (await world.client.board({ repo: repo.dir, tasks: tasksOf({ FAR: [] }) })).result())
    .tasks[0];
  await open('/');
  const discard = card('FAR').getByRole('button', { name: 'Discard' });
  await discard.waitFor();
  const inbox = await (await fetch(scene.web.at('/api/inbox'))).json();
  const json = { ...inbox, items: inbox.items.map((item) => ({ ...item, host: 'alpha' })) };
  await scene.page.route(/api\/inbox/, (route) => route.fulfill({ json }));
  await scene.page.reload();
  await sees('as it ended on alpha', card('FAR'));
  expect(await discard.count()).toBe(0);
  await scene.page.unrouteAll({ behavior: 'ignoreErrors' });
  await world.client.settle(runId, { action: 'discard' });
});

test("a board's tasks are landed, being merged, left, stale or discarded, and can be carried on", async () => {
  const gate = world.gate();
  const coder = `case $GAFFER_TASK_ID in CLASH) echo ours > shared.txt ;; *) touch $GAFFER_TASK_ID ;; esac`;
  const command = `if [ -e theirs ]; then ${gate.wait}; if [ -e RED ]; then echo "red meets theirs"; exit 1; fi; fi`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check(command)], rounds: 1 } });
  const tasks = tasksOf({ FINE: [], CLASH: [], ABOVE: ['CLASH'], RED: [], DROP: [] });
  const board = await (await world.client.board({ repo: repo.dir, tasks })).result();
  await repo.commit({ 'shared.txt': 'theirs\n', theirs: '' });
  await openTable(board);
  await press('Discard', card('DROP'));
  await press('Discard', scene.page.getByRole('dialog'));
  await press('Merge 4 ready tasks');
  await row('FINE', 'Being merged').waitFor();
  await expectAccessible();
  gate.open();
  const states = { FINE: 'Landed', CLASH: 'Not merged', ABOVE: 'Stale', RED: 'Not merged', DROP: 'Discarded' };
  for (const [id, state] of Object.entries(states)) await row(id, state).waitFor();
  await link('RED failed', region('Notices')).waitFor();
  await link('Graph').click();
  await expectAccessible();

  await link('The log', card('RED')).click();
  await verdict('Partly merged');
  await sees('red meets theirs', region('Transcript'));
  await link('RED', region('Verdict')).click();
  await verdict('Not merged');
  await link('The log', region('Verdict')).waitFor();
  await expectAccessible();
  await world.client.settle('RED', { action: 'discard' });

  await openTable(board);
  await press('Retry board', region('Progress'));
  await sees(/CLASH.*up to date/, region('Notices'));
  await row('CLASH', 'Ready').waitFor();
  await row('ABOVE', 'Ready').waitFor();
  await sees('Ended');

  // From here on the page is a stale one, which hears of no change.
  await scene.page.route(/api\/(inbox|board|activity)/, (route) => route.abort());
  await repo.gaffer('merge', board.id);
  await press('Merge 2 ready tasks');
  await sees('CLASH, ABOVE have landed already.', region('Notices'));
  await scene.page.unrouteAll();
}, 300_000);

test('a blocked task links to the cause, and an answer on a stopped board says that nothing else starts', async () => {
  const gate = world.gate();
  const coder = `case $GAFFER_TASK_ID:$(cat) in
    SLOW:*) ${gate.wait} ;;
    ROOT:*Zanzibar*) ;;
    ROOT:*) echo "Which zone?" > "$GAFFER_QUESTION_FILE" ;;
  esac; touch $GAFFER_TASK_ID`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('true')] } });
  const tasks = tasksOf({ ROOT: [], NEAR: ['ROOT'], FAR: ['NEAR'], SLOW: [] });
  const board = await world.client.board({ repo: repo.dir, tasks });
  await openTable(board);
  await sees('It blocks 2 tasks: NEAR, FAR.', card('ROOT'));
  await press('Stop');
  await row('SLOW', 'Stopped').waitFor();
  await expectAccessible();
  await link('ROOT', row('FAR', 'Blocked')).click();
  await scene.page.getByLabel('Your answer').fill('That of Zanzibar');
  await press('Answer');
  await sees('Nothing else starts.', region('Notices'));
  await verdict('Ready');
}, 300_000);

test('the tasks that a budget never started are one row, and are carried on or discarded together', async () => {
  const agent = await standIn(world.path('claude'), REPLY, 'touch $GAFFER_TASK_ID', costing(1));
  const gate = world.gate();
  const repo = await world.repo({ config: { agent, checks: [check(`if test -e N-1; then ${gate.wait}; fi`)] } });
  const tasks = Array.from({ length: 41 }, (_, n) => ({ id: `N-${n}`, prompt: `Do number ${n}.` }));
  await (await world.client.board({ repo: repo.dir, tasks, jobs: 1, totalBudget: 1 })).result();
  await open('/');
  await card('40 tasks that never started').getByLabel('New total budget').fill('2');
  await expectAccessible();
  await press('Retry board', card('40 tasks'));
  // The budget is spent again, but the board runs until N-1 is checked, and would refuse to discard.
  await card('39 tasks that never started').getByLabel('New total budget').waitFor();
  expect(await card('39 tasks').getByRole('button').allInnerTexts()).toEqual(['Retry board']);
  gate.open();
  await press('Discard', card('39 tasks'));
  await press('Discard', scene.page.getByRole('dialog'));
  await card('39 tasks').waitFor({ state: 'detached' });
  for (const id of ['N-0', 'N-1']) await card(id).getByRole('button', { name: 'Merge' }).waitFor();
}, 300_000);

test("a planner's question and its plan are in the inbox, until a board has run the plan", async () => {
  const [asks, plans] = [planOf({}, ['Which calendar?']), planOf({ A: [] })].map(answers);
  const planner = script(`if grep -q Julian; then ${plans}; else ${asks}; fi`);
  const repo = await world.repo({ config: { agent: script('touch A.txt'), planner, checks: [check('true')] } });
  await world.client.plan({ repo: repo.dir, goal: 'Count the weeks' });
  await open('/');
  const item = card('Count the weeks');
  await item.getByLabel('Your answer').fill('The Julian');
  await press('Answer', item);
  await link('Read the plan', item).waitFor();
  await expectAccessible();
  await link('Read the plan', item).click();
  await press('Run as a board');
  await sees('Ended');
  await link('Inbox').click();
  await card('Add A').waitFor();
  await item.waitFor({ state: 'detached' });
}, 300_000);
