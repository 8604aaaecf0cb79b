import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import axe from 'axe-core';
import { openBrowser } from '../operators/browser.js';
import { useWorld } from '../world/index.js';
import { serve } from './dashboard.js';

/** A world, its dashboard, and a page in Chromium. A test fails if the page throws, or breaks its security policy. */
export function useDashboard() {
  // Before the world's own ending, which fails if a process is left.
  afterAll(() => Promise.all([scene.browser?.close(), scene.web?.stop()]));
  const world = useWorld();
  const scene = {
    world,
    /** Waits until the text is on the screen. */
    sees: (text, within = scene.page) => within.getByText(text).first().waitFor(),
    press: (name, within = scene.page) => within.getByRole('button', { name, exact: true }).click(),
    region: (name) => scene.page.getByRole('region', { name, exact: true }),
    open: (path) => scene.page.goto(scene.web.at(path)),

    /** Has axe look at the screen, in light and in dark. */
    async expectAccessible() {
      const { page } = scene;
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
