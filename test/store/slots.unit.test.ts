import { mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { withLock } from '../../src/process/lock.js';
import { Home } from '../../src/store/home.js';
import { RunFolder } from '../../src/store/run-folder.js';
import { reclaimSlots, Slot } from '../../src/store/slots.js';

const home = new Home({}, mkdtempSync(join(tmpdir(), 'gaffer-slots-')));
afterAll(() => rmSync(home.dir, { recursive: true }));

test("a pass that has found a gone run's slot leaves it to the live run that is given it meanwhile", async () => {
  const [gone, live] = [new RunFolder(home, 'gone'), new RunFolder(home, 'live')];
  await live.keepFirst('spec', { format: 1 });
  const link = home.path('slots', 'coders', '1');
  new Slot(gone, 'coders').tryTake(1);

  // The test plays another process that frees the slot, and holds the pass between its look and its removal.
  const { pass } = await withLock(home.path('locks', 'slots'), async () => {
    const pass = reclaimSlots(home);
    expect(readlinkSync(link)).toBe('gone');
    rmSync(link);
    expect(new Slot(live, 'coders').tryTake(1)).toBe(1);
    return { pass };
  });
  expect(await pass).toEqual([]);
  expect(readlinkSync(link)).toBe('live');
});
