import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { StallWatch } from '../../../src/run/agent/stall.js';

const STALL = 60_000;
let dir;
let now;
let watch;

const output = () => join(dir, 'stdout');
const built = () => join(dir, 'work/target/deep/built');

beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), 'gaffer-stall-'));
  mkdirSync(join(built(), '..'), { recursive: true });
  appendFileSync(built(), '');
  now = Date.now() + 1;
  watch = new StallWatch({ stallMs: STALL, outputs: [output()], folders: [join(dir, 'work')] }, () => now);
});
afterEach(() => rmSync(dir, { recursive: true }));

/** Looks once a second, and answers with the seconds that passed until a stall, if there was one. */
async function stallWithin(seconds, { openTools = 0 } = {}) {
  for (let passed = 1; passed <= seconds; passed++) {
    now += 1000;
    if (await watch.isStalled(openTools)) return passed;
  }
}

test('silence is a stall once it has lasted long enough, and output starts the count again', async () => {
  expect(await stallWithin(59)).toBeUndefined();
  appendFileSync(output(), '.');
  expect(await stallWithin(100)).toBe(61);
});

test('a tool call may take as long as it likes', async () => {
  expect(await stallWithin(200, { openTools: 1 })).toBeUndefined();
  expect(await stallWithin(100)).toBe(60);
});

test('a change to any file in the worktree starts the count again', async () => {
  // No file's time of change can be set, so this waits for the real clock.
  while (statSync(built()).ctimeMs <= now) appendFileSync(built(), '.');
  expect(await stallWithin(100)).toBeGreaterThan(60);
});

test('time that the machine spent asleep is no stall', async () => {
  expect(await stallWithin(59)).toBeUndefined();
  now += 8 * 3600_000;
  expect(await stallWithin(100)).toBe(61);
});
