// Each job that the dashboard is for, done in Chromium by what is on the screen.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { result, sends, standIn } from '../agents/stand-in.js';
import { PROJECTS } from '../proof/projects.js';
import { making } from '../proof/scene.js';
import { answers, check, eventsOf, eventually, reviewer, script } from '../world/index.js';
import { useDashboard } from './scene.js';

const scene = useDashboard();
const { world, sees, press, region, open, card, verdict, shownRun, link, comeBack, expectAccessible } = scene;

test('the inbox fills by itself, and is emptied by answering, retrying, discarding and merging', async () => {
  const { page } = scene;
  await open('/');
  await sees('Nothing needs you');
  await expectAccessible();

  const coder = `case $GAFFER_TASK_ID:$(cat) in
    *:*Zanzibar*|READY:*) touch "$GAFFER_TASK_ID" ;;
    ASK:*) echo "Which zone?" > "$GAFFER_QUESTION_FILE" ;;
  esac`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('true')], rounds: 1 } });
  const ids = ['ASK', 'FAIL', 'DROP', 'READY'];
  const [, , dropped, ready] = await Promise.all(ids.map((id) => repo.run({ task: { id, prompt: `Do ${id}.` } })));
  await sees('4 tasks need you');
  await sees('Which zone?', region('Questions'));
  await sees('4 runs', region('Spend'));
  await expectAccessible();
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  await page.setViewportSize({ width: 1440, height: 980 });

  await card('ASK').getByLabel('Your answer').fill('That of Zanzibar');
  await page.keyboard.press('Control+Enter');
  await card('FAIL').getByLabel('Guidance').fill('Think of Zanzibar');
  await press('Retry', card('FAIL'));
  await press('Discard', card('READY'));
  await expectAccessible();
  await press('Keep it');
  await press('Discard', card('DROP'));
  await press('Discard', page.getByRole('dialog'));
  await press(`Merge ${ready.commit.slice(0, 7)}`, card('READY'));
  await sees(/^Merged READY\.$/);
  // Until the inbox is read again, the two could be READY and one of the retries.
  await card('READY').waitFor({ state: 'detached' });
  await press('Merge these 2');
  await sees('Nothing needs you');
  expect(await repo.filesAt('main')).toEqual(expect.arrayContaining(['ASK', 'FAIL', 'READY']));
  expect((await (await world.client.get(dropped.id)).status()).settlement.result).toBe('discarded');
}, 300_000);

test('a run shows its evidence, takes comments as one piece of feedback, and merges only the commit shown', async () => {
  const { page } = scene;
  const prompt = world.path('prompt');
  const finding = { finding: 'Two is a magic number.', severity: 'minor', file: 'sum.js', line: 2 };
  const repo = await world.repo({
    files: { 'sum.js': 'const one = 1;\nconst old = 0;\n' },
    config: {
      agent: script(`cat > ${prompt}; sed -i.bak 's/old = 0/two = 2/' sum.js; rm sum.js.bak; echo $$ >> notes.txt`),
      checks: [check('echo "the first line"; seq 60000; echo "the last line"')],
      reviewers: [reviewer('style', answers({ findings: [finding] }))],
    },
  });
  const first = await repo.run({ task: { id: 'SUM', title: 'Name the two', prompt: 'Two needs a name.' } });
  await open('/');
  await card('SUM').waitFor();
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await verdict('Ready');
  await sees(first.proof.summary, region('Verdict'));
  await sees('Two needs a name.', region('What was asked'));
  await sees('style: 1 finding', region('Timeline'));
  const temporal = await page.getByRole('link', { name: 'Temporal UI' }).getAttribute('href');
  expect(temporal).toBe(await (await shownRun()).url());

  const file = card('sum.js');
  await sees(finding.finding, file);
  expect(await file.innerText()).toMatch(/const two = 2;\s+minor\s+from style\s+Two is a magic number/);
  const colourOf = (text) =>
    file
      .getByRole('insertion')
      .getByText(text)
      .evaluate((it) => getComputedStyle(it).color);
  expect(await colourOf('const')).not.toBe(await colourOf('two'));

  const checks = region('Checks');
  const log = checks.getByRole('log');
  await sees('the last line', log);
  expect(await log.innerText()).not.toContain('the first line');
  await press('Start', checks);
  await sees('the first line', log);

  await press('Comment on line 2 of sum.js');
  await page.keyboard.type('Call it a pair.');
  await expectAccessible();
  await press('Add comment');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('Enter');
  await page.keyboard.type('Keep this one.');
  await page.reload();
  await sees('2 comments');
  await press('Send feedback');
  await page.waitForURL((url) => !url.pathname.includes(first.id));
  await verdict('Ready');
  const told = readFileSync(prompt, 'utf8');
  expect(told).toContain('sum.js:2\n  > const two = 2;\n  Call it a pair.');
  expect(told).toContain('sum.js:2 (a line that you removed)\n  > const old = 0;\n  Keep this one.');

  const { commit, branch } = await (await shownRun()).status();
  const merge = `Merge ${commit.slice(0, 7)}`;
  await page.getByRole('button', { name: merge }).waitFor();
  const unseen = await repo.git('commit-tree', '-p', commit, '-m', 'Unseen', `${first.commit}^{tree}`);
  await repo.git('update-ref', `refs/heads/${branch}`, unseen);
  await press(merge);
  await sees('SUM was not merged');
  expect(await repo.filesAt('main')).not.toContain('notes.txt');
  await repo.git('update-ref', `refs/heads/${branch}`, commit);
  await press(merge);
  await sees('Merged SUM.');
  expect(await repo.filesAt('main')).toContain('notes.txt');
}, 300_000);

test('a task is started, watched as it works, steered and stopped', async () => {
  const { page } = scene;
  const [first, second] = [world.gate(), world.gate()];
  const says = (...content) => sends({ type: 'assistant', message: { content } });
  const agent = await standIn(
    world.path('claude'),
    'case $prompt in *Warm*) ;; *)',
    says({ type: 'tool_use', id: '1', name: 'Bash', input: { command: 'ls src' } }),
    first.wait,
    'echo "let draft;" > draft.js',
    says({ type: 'text', text: 'Half way there.' }),
    second.wait,
    'esac',
    result(),
  );
  const repo = await world.repo({ config: { agent, checks: [check('true')], rounds: 1 } });
  await repo.run({ task: { prompt: 'Warm up.' } });

  await open('/');
  await page.getByRole('link', { name: 'New task' }).click();
  await page.getByLabel('Repository').selectOption(repo.dir);
  await page.getByLabel('Task', { exact: true }).fill('Draft the parser');
  await expectAccessible();
  await press('Start task');
  await sees('ls src', region('Transcript'));
  first.open();
  await sees('Half way there.', region('Transcript'));
  await sees('let draft;', region('Changes'));
  await expectAccessible();

  const run = await shownRun();
  await page.getByLabel('Steer the coder').fill('Use UTC.');
  await press('Steer');
  await sees('Use UTC.', region('Transcript'));
  await press('Comment on line 1 of draft.js');
  await page.keyboard.type('Use const.');
  await press('Send feedback');
  await sees('Use const.', region('Transcript'));
  const steers = await eventsOf(world, run, 'steer.delivered');
  expect(steers.map(({ text }) => text)).toEqual(['Use UTC.', expect.stringContaining('draft.js:1\n> let draft;')]);

  await page.getByRole('link', { name: 'Inbox' }).click();
  await region('Running').getByRole('link', { name: 'Draft the parser' }).click();
  await press('Stop');
  await verdict('Stopped');
  expect((await run.result()).outcome.reason).toBe('requested');
}, 300_000);

test('a plan becomes a board, which is stopped, carried on and merged', async () => {
  const { page } = scene;
  const gate = world.gate();
  const tasks = [
    { id: 'BASE', title: 'Lay the base', prompt: 'Lay the base.' },
    { id: 'WALL', title: 'Raise the wall', prompt: 'Raise the wall.', needs: ['BASE'] },
  ];
  const coder = `touch "$GAFFER_TASK_ID"; if [ "$GAFFER_TASK_ID" = WALL ]; then ${gate.wait}; fi`;
  const config = { agent: script(coder), planner: script(answers({ tasks })), checks: [check('true')] };
  const repo = await world.repo({ config });
  await world.client.up({ repos: [repo.dir] });

  await open('/new/plan');
  await page.getByLabel('Repository').selectOption(repo.dir);
  await page.getByLabel('Goal').fill('Build a house');
  await press('Start plan');
  await sees('Raise the wall', region('Plan'));
  const planned = await (await shownRun()).status();
  const [, { file }] = planned.plan.tasks;
  writeFileSync(file, '---\nneeds: [ROOF]\n---\nRaise it.');
  await comeBack();
  await sees('needs the unknown id "ROOF"', region('Plan'));
  writeFileSync(file, '---\nid: WALL\ntitle: Raise a brick wall\nneeds: [BASE]\n---\nUse red bricks.');
  await comeBack();
  await sees(/Raise a brick wall.*Use red bricks\./, region('Plan'));
  await expectAccessible();
  await press('Run as a board');

  const graph = page.getByRole('figure', { name: 'Dependency graph' });
  const node = (name) => graph.getByRole('link', { name });
  await gate.reached();
  const [base, wall] = [await node('BASE Ready').boundingBox(), await node('WALL Coding').boundingBox()];
  expect(wall.x).toBeGreaterThan(base.x + base.width);
  await expectAccessible();
  await node('BASE Ready').click();
  await verdict('Ready');
  await page.goBack();

  await press('Stop');
  await node('WALL Stopped').waitFor();
  gate.open();
  await page.getByRole('link', { name: 'Table' }).click();
  await page.getByLabel('Filter the tasks').fill('wall');
  await sees('1 of 2');
  await expectAccessible();
  await press('Retry board');
  await page.getByRole('row', { name: /WALL.*Ready/ }).waitFor();
  await press('Merge 2 ready tasks');
  await eventually(async () => (await repo.filesAt('main')).includes('WALL'));
  await sees('Merged BASE, WALL.');

  const { pathname } = new URL(page.url());
  await open(`/runs/${planned.id}`);
  await link('Open its board').click();
  await page.waitForURL((url) => url.pathname === pathname);
}, 300_000);

test('the verdict on a weakened test names it, and links to the log in which it fails', async () => {
  const { files, broken, cheats, command } = PROJECTS['node:test'];
  const agent = script(making(world, files, broken, Object.values(cheats)[0]));
  const repo = await world.repo({ files, config: { agent, checks: [check(command)], proof: 'strict', rounds: 1 } });
  const { id, proof } = await repo.run();
  await open(`/runs/${id}`);
  await sees(proof.lost[0], region('Verdict'));
  await expectAccessible();
  await link('log', region('Verdict')).click();
  const failure = region('Transcript').getByRole('log').filter({ hasText: 'AssertionError' });
  await failure.waitFor();
  expect((await failure.boundingBox()).y).toBeLessThan(scene.page.viewportSize().height);
  await expectAccessible();
}, 300_000);

test('what no test ran stands on its line, and what the task asked for in vain stands first', async () => {
  const { files, honest, uncalled, command } = PROJECTS['node:test'];
  const requirements = [
    { task_quote: 'Halve a number', code: 'sum.js:3', test: 'test/sums.test.js:7' },
    { task_quote: 'round it down', code: null, test: null },
  ];
  const config = {
    agent: script(making(world, files, honest, uncalled)),
    checks: [check(command)],
    reviewers: [reviewer('r', answers({ findings: [], requirements }))],
    rounds: 1,
    mutants: 0,
  };
  const repo = await world.repo({ files, config });
  const { id } = await repo.run({ task: { id: 'HALF', prompt: 'Halve a number, and round it down.' } });
  await open('/');
  await sees('"round it down" has no code.', card('HALF'));
  await open(`/runs/${id}`);
  await sees('No test runs this code.', card('sum.js'));
  expect(await card('sum.js').innerText()).toMatch(/a \/ 3;\s+untested/);
  expect(await region('Requirements').innerText()).toMatch(/round it down\s+none\s+none\s+Halve a number\s+sum\.js:3/);
  await expectAccessible();
}, 300_000);
