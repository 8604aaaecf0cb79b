// What the user wrote is all sent, and nothing is done that they did not mean.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, eventsOf, script } from '../world/index.js';
import { Repo } from '../world/repo.js';
import { useDashboard } from './scene.js';

const scene = useDashboard();
const { world, sees, press, region, open, card, link, verdict, shownRun, expectAccessible } = scene;

const runsOf = (repo) => world.client.list({ repo: repo.dir });

async function comment(line, text) {
  await press(`Comment on ${line}`);
  await scene.page.keyboard.type(text);
  await press('Add comment');
}

test('an answer or a text goes together with the comments, whichever button sends them', async () => {
  const { page } = scene;
  const prompt = world.path('prompt');
  const coder = `cat > ${prompt}; echo "let zone;" > zone.js; echo $$ >> notes.txt
    grep -q Zanzibar ${prompt} || echo "Which zone?" > "$GAFFER_QUESTION_FILE"`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check('true')] } });
  const asking = await repo.run({ task: { id: 'ZONE' } });
  await open(`/runs/${asking.id}`);
  await comment('line 1 of zone.js', 'Use const.');
  await page.getByLabel('Your answer').fill('That of Zanzibar');
  await sees('1 comment and your answer');
  await expectAccessible();

  await press('Clear');
  await sees('0 comments');
  await press('Undo clear');
  await press('Send feedback');
  await page.waitForURL((url) => !url.pathname.includes(asking.id));
  await verdict('Ready');
  expect(readFileSync(prompt, 'utf8')).toMatch(/That of Zanzibar.*zone\.js:1\s+> let zone;\s+Use const\./s);

  await press('Show all', region('What was asked'));
  await sees(/That of Zanzibar.*Use const\./s, region('What was asked'));

  const second = await shownRun();
  await comment('line 1 of zone.js', 'Export it.');
  await page.getByLabel('Guidance').fill('And add a test.');
  await press('Retry');
  await page.waitForURL((url) => !url.pathname.includes(second.id));
  await verdict('Ready');
  expect(readFileSync(prompt, 'utf8')).toMatch(/And add a test\..*Export it\./s);
}, 300_000);

test('comments follow a live diff, and the end of the run turns no key and no click into another action', async () => {
  const { page } = scene;
  const [moves, ends, checks] = [world.gate(), world.gate(), world.gate()];
  const coder = `printf 'one\\ntwo\\n' > a.txt; echo draft > b.txt; ${moves.wait}
    printf 'new\\nnewer\\none\\ntwo\\n' > a.txt; rm b.txt; ${ends.wait}`;
  const config = { agent: script(coder), checks: [check(`if [ -e a.txt ]; then ${checks.wait}; fi`)] };
  const repo = await world.repo({ config });
  const run = await repo.start({ task: { id: 'LIVE' } });
  await open(`/runs/${run.id}`);
  await comment('line 1 of b.txt', 'No drafts.');
  await press('Comment on line 2 of a.txt');
  await page.keyboard.type('Not ');
  moves.open();
  await sees('newer', card('a.txt'));
  await page.keyboard.type('two.');
  await press('Add comment');
  expect(await card('a.txt').innerText()).toMatch(/one\s+two\s+your comment.*Not two\./s);
  await sees(/outdated.*b\.txt:1 was draft/, region('Changes'));
  await expectAccessible();
  await press('Send feedback');
  await sees('may never read');
  const [{ text }] = await eventsOf(world, run, 'steer.delivered');
  expect(text).toContain('a.txt:4\n> two\nNot two.\n\nb.txt:1 (a line that has changed since)\n> draft\nNo drafts.');

  const stop = await page.getByRole('button', { name: 'Stop' }).boundingBox();
  await page.getByLabel('Steer the coder').click();
  await page.keyboard.type('Keep ');
  ends.open();
  await sees('No coder is running now');
  await page.keyboard.type('it ');
  checks.open();
  await page.getByRole('button', { name: /^Merge/ }).waitFor();
  await page.keyboard.type('plain');
  expect(await page.getByLabel('Guidance').inputValue()).toBe('Keep it plain');
  await page.keyboard.press('Control+Enter');
  await sees('Start a new run?');
  await expectAccessible();
  await press('Not now');

  await page.evaluate(() => scrollTo(0, 0));
  const buttons = await page.getByRole('button', { name: /^(Merge|Discard|Retry)/ }).all();
  expect(buttons).toHaveLength(3);
  for (const button of buttons) expect((await button.boundingBox()).y).toBeGreaterThan(stop.y + stop.height);
  expect(await runsOf(repo)).toHaveLength(1);
}, 300_000);

test('keys in a dialog, or for a field that has gone, start nothing', async () => {
  const { page } = scene;
  const repo = await world.repo({ config: { agent: script('true'), checks: [check('true')], rounds: 1 } });
  const { id } = await repo.run({ task: { id: 'IDLE' } });
  const posted = [];
  page.on('request', (request) => request.method() === 'POST' && posted.push(request.url()));
  await open('/');
  await press('Discard', card('IDLE'));
  await page.keyboard.press('n');
  await page.keyboard.press('Control+Enter');
  await page.keyboard.press('Escape');

  await card('IDLE').getByLabel('Guidance').click();
  await page.keyboard.type('Try ');
  await world.client.settle(id, { action: 'discard' });
  await card('IDLE').waitFor({ state: 'detached' });
  await page.keyboard.type('again, please');
  expect([new URL(page.url()).pathname, posted]).toEqual(['/', []]);
  await page.keyboard.press('Escape');
  await page.keyboard.press('n');
  await page.getByRole('heading', { name: 'New task' }).waitFor();
}, 300_000);

test('the form outlives a reload and names its branch, and the history tells its work from the like', async () => {
  const { page } = scene;
  const config = { agent: script('touch new'), checks: [check('true')] };
  const [first, second] = await Promise.all(
    ['work', 'home'].map((place) => Repo.create(world, join(world.dir, place, 'app'), { config })),
  );
  await second.git('switch', '--create', 'release');
  await second.run({ task: { id: 'PAY-1234567', title: 'Pay the bills' } });
  for (const n of [1, 2, 3, 4, 5]) {
    const tasks = [{ id: `DONE-${n}`, prompt: 'Do it.', done_when: { files: ['README.md'] } }];
    await (await world.client.board({ repo: first.dir, tasks })).result();
  }

  await open('/new');
  await page.getByLabel('Repository').selectOption(second.dir);
  await page.getByLabel('Task', { exact: true }).fill('Count the coins');
  await page.getByLabel('Check').fill('test -e README.md');
  await page.reload();
  await sees('Starts from release, and waits for you to merge it into release.');
  await expectAccessible();
  await press('Start task');
  await verdict('Ready');
  const { repo, base, checks } = await (await shownRun()).status();
  expect([repo, base.ref, checks.map(({ command }) => command)]).toEqual([
    second.dir,
    'release',
    ['test -e README.md'],
  ]);

  await link('History').click();
  await sees('work/app', region('Boards'));
  expect(await region('Boards').getByRole('link').count()).toBe(5);
  await expectAccessible();
  await page.getByLabel('Search the history').pressSequentially('bills pay-123');
  await page.reload();
  await sees('PAY-1234567 · home/app', region('Runs'));
  expect(await page.getByRole('main').getByRole('link').count()).toBe(1);
}, 300_000);
