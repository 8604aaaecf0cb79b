import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import axe from 'axe-core';
import { openBrowser } from '../operators/browser.js';
import { useWorld } from '../world/index.js';
import { serve } from './dashboard.js';

/** A world, its dashboard, and a page in Chromium. A test fails if the page throws, or breaks its security policy. */
export function useDashboard(makeWorld = useWorld) {
  // Before the world's own ending, which fails if a process is left.
  afterAll(() => Promise.all([scene.browser?.close(), scene.web?.stop()]));
  const world = makeWorld();
  const scene = {
    world,
    /** Waits until the text is on the screen. */
    sees: (text, within = scene.page) => within.getByText(text).first().waitFor(),
    press: (name, within = scene.page) => within.getByRole('button', { name, exact: true }).click(),
    region: (name) => scene.page.getByRole('region', { name, exact: true }),
    open: (path) => scene.page.goto(scene.web.at(path)),
    card: (name) => scene.page.getByRole('article', { name }),
    link: (name, within = scene.page) => within.getByRole('link', { name }),
    verdict: (name) => scene.region('Verdict').getByRole('heading', { name }).waitFor(),
    shownRun: () => world.client.get(new URL(scene.page.url()).pathname.replace('/runs/', '')),
    /** As when the user is back from another window. */
    comeBack: () => scene.page.evaluate(() => dispatchEvent(new Event('focus'))),

    /** Has axe look at the screen, in light and in dark. With SCREENSHOTS set to a folder, keeps a picture there. */
    async expectAccessible() {
      const { page } = scene;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${Date.now()}.png` });
      await page.evaluate(axe.source);
      for (const [colorScheme, runOnly] of [['dark', ['color-contrast']], ['light']]) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate((runOnly) => axe.run(runOnly ? { runOnly } : {}), runOnly);
        const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        expect(grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
      }
    },
  };
  const faults = [];
  beforeAll(async () => {
    [scene.web, { browser: scene.browser, page: scene.page }] = await Promise.all([serve(world), openBrowser(world)]);
    scene.page.on('pageerror', (error) => faults.push(error.message));
    scene.page.on('console', (line) => /Content.Security|Trusted/i.test(line.text()) && faults.push(line.text()));
    scene.page.on('request', (request) => {
      if (new URL(request.url()).port !== scene.web.port) faults.push(`It asked for ${request.url()}`);
    });
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  return scene;
}
