import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { packageFile } from '../../dist/files/package.js';

const PROGRAM = packageFile('.tools/bin/chromium');

/** A real browser, which reaches nothing but loopback, and a page in it. */
export async function openBrowser(world) {
  if (!existsSync(PROGRAM)) {
    throw new Error(
      'This test needs Chromium. Install it (on Debian: sudo apt-get install chromium) or Google Chrome, ' +
        'and run "npm test" again.',
    );
  }
  const browser = await chromium.launch({
    executablePath: PROGRAM,
    env: world.env,
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  const context = await browser.newContext({
    viewport: { width: 1440, height: 980 },
    timezoneId: 'UTC',
    locale: 'en-US',
  });
  context.setDefaultTimeout(90_000);
  return { browser, page: await context.newPage() };
}

export async function withPage(world, use) {
  const { browser, page } = await openBrowser(world);
  try {
    return await use(page);
  } finally {
    await browser.close();
  }
}
