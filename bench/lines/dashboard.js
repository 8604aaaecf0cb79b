import { openBrowser } from '../../test/operators/browser.js';
import { serve } from '../../test/web/dashboard.js';
import { check, script } from '../../test/world/scripts.js';
import { count, duration, limitRow } from '../rows.js';
import { storeCopies } from '../stored.js';
import { median, timed } from '../timing.js';

const DIFF_LINES = 20_000;
const LOG_MEGABYTES = 100;
const RUNS_IN_INBOX = 10;
const SHOWN_WITHIN_MS = 1000;
/** Up to here the web's own measure, Interaction to Next Paint, calls a page good. */
const FROZEN_AT_MOST_MS = 200;

export async function dashboard(world, { stored, tasks, repeats = 5 }) {
  const { runs, large, board } = await fillHome(world, 10 * tasks);
  storeCopies(runs[0], stored - runs.length - 2);
  const [web, { browser, page }] = await Promise.all([serve(world), openBrowser(world)]);
  // At each frame, since a locator's wait soon polls only every 500 ms.
  const seen = (text, within = 'main') => page.waitForFunction(holds, { text, within });
  const logged = (text) => seen(text, '#checks [role=log]');
  const row = (measure, samples, under) => {
    console.error(`  ${measure}: ${samples.map(Math.round).join(' ')}`);
    return limitRow({ measure: `Dashboard, ${measure}`, value: median(samples), under, format: duration });
  };

  /**
   * The time from asking for a screen to seeing `shown`, and its longest freeze, also while it is used.
   * `rest` waits for its other parts, which the server would otherwise still be reading during the next sample.
   */
  async function screen(name, path, shown, use, rest) {
    const [loads, freezes] = [[], []];
    for (let repeat = 0; repeat < repeats; repeat++) {
      await page.goto('about:blank');
      loads.push((await timed(() => page.goto(web.at(path)).then(shown))).ms);
      await use?.();
      await rest?.();
      freezes.push(await page.evaluate(() => window.longestTask));
    }
    const frozen = use ? [row(`${name}: the longest freeze`, freezes, FROZEN_AT_MOST_MS)] : [];
    return [row(`${name}: shown in`, loads, SHOWN_WITHIN_MS), ...frozen];
  }
  const scroll = async (selector, steps) => {
    for (let step = 1; step <= steps; step++) await page.locator(selector).evaluate(scrollThrough, step / steps);
  };

  try {
    await page.addInitScript(noteLongTasks);
    // A browser's first page pays for starting the browser.
    await page.goto(web.at('/assets/icon.svg'));
    return [
      ...(await screen(
        `the inbox with ${count(stored)} stored runs`,
        '/',
        () => seen('Merge these'),
        undefined,
        () => seen('in the last 24 hours'),
      )),
      ...(await screen(
        `a board of ${count(10 * tasks)} tasks`,
        `/boards/${board.id}`,
        () => seen('Task 1.'),
        async () => {
          await scroll('main', 10);
          await page.locator('[type=search]').pressSequentially(`Task ${10 * tasks - 1}.`);
          await seen(`1 of ${10 * tasks}`);
        },
      )),
      ...(await screen(
        `a diff of ${count(DIFF_LINES)} lines`,
        `/runs/${large.id}`,
        () => seen('const value1 ='),
        async () => {
          await scroll('#changes', 20);
          await page.locator(`[aria-label^="Comment on line ${DIFF_LINES} "]`).click();
          await page.keyboard.type('Is this the last?');
          await seen('1 comment');
          await page.evaluate(() => sessionStorage.clear());
        },
      )),
      ...(await screen(
        `a log of ${LOG_MEGABYTES} MB`,
        `/runs/${runs[1].id}`,
        () => logged('The end.'),
        async () => {
          for (const [button, text] of [
            ['Start', 'The start.'],
            ['End', 'The end.'],
          ]) {
            await page.locator('#checks').getByRole('button', { name: button }).click();
            await logged(text);
          }
        },
      )),
    ];
  } finally {
    await Promise.all([browser.close(), web.stop(), board.stop()]);
  }
}

/** Shipped runs, of which the second has the huge log; one with the huge diff; and a board whose first coder waits. */
async function fillHome(world, boardTasks) {
  const coder = `case $GAFFER_TASK_ID in
    LARGE) seq ${DIFF_LINES} | sed 's/.*/export const value& = (a, b) => a + b * &; \\/\\/ "&"/' > large.js ;;
    B-0) ${world.gate().wait} ;;
    *) touch "$GAFFER_TASK_ID" ;;
  esac`;
  const flood = `yes 'ok: one more line of what a talkative test runner prints' | head -c ${LOG_MEGABYTES * 1e6}`;
  const test = `if [ -e T-1 ]; then echo 'The start.'; ${flood}; echo 'The end.'; fi`;
  const repo = await world.repo({ config: { agent: script(coder), checks: [check(test)] } });
  const runs = [];
  for (let n = 0; n < RUNS_IN_INBOX; n++) runs.push(await repo.run({ task: { id: `T-${n}` } }));
  const large = await repo.run({ task: { id: 'LARGE' } });
  const tasks = Array.from({ length: boardTasks }, (_, n) => ({
    id: `B-${n}`,
    prompt: `Task ${n}.`,
    needs: n > 0 ? [`B-${n >> 1}`] : [],
  }));
  return { runs, large, board: await world.client.board({ repo: repo.dir, tasks }) };
}

// These run in the page.

function holds({ text, within }) {
  return [...document.querySelectorAll(within)].some(({ textContent }) => textContent.includes(text));
}

function noteLongTasks() {
  window.longestTask = 0;
  new PerformanceObserver((tasks) => {
    window.longestTask = Math.max(window.longestTask, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: 'longtask', buffered: true });
}

function scrollThrough(element, share) {
  const { top, height } = element.getBoundingClientRect();
  scrollBy(0, top + share * height - innerHeight);
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}
