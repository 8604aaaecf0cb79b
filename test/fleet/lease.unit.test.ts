import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { willPass } from '../../src/forge/errors.js';
import { Connection } from '../../src/forge/http/connection.js';
import { TaskRef } from '../../src/git/checkpoint.js';
import { scratchCommit } from '../../src/git/commit.js';
import { Git } from '../../src/git/git.js';
import { assertInContact, noteContact } from '../../src/run/failover/contact.js';

const root = mkdtempSync(join(tmpdir(), 'gaffer-lease-'));
afterAll(() => rmSync(root, { recursive: true }));

/** A clone of a remote of its own, and a maker of refs for one task by the time of their lease. */
async function scene() {
  const dir = mkdtempSync(join(root, 'scene-'));
  const git = new Git(dir, { PATH: process.env.PATH, HOME: dir, GIT_CONFIG_NOSYSTEM: '1' });
  await git.run(['init', '-q', '--bare', 'origin.git']);
  await git.run(['init', '-q']);
  await git.run(['remote', 'add', 'origin', join(dir, 'origin.git')]);
  const commit = await scratchCommit(git, await git.text(['write-tree']), []);
  const progress = { base: { ref: 'main', commit }, commit, retry: { guidance: ['Two\nlines, and ü.'] } };
  return { git, progress, refAt: (granted) => new TaskRef(git, 'T 1', { key: 'key', granted }) };
}

test('a later lease takes the ref with its checkpoint, and an earlier one can neither take, move nor remove it', async () => {
  const { progress, refAt } = await scene();
  const first = await refAt(1).take(() => progress);
  const second = await refAt(2).take((found) => found);
  expect(second.checkpoint).toEqual({ ...progress, granted: 2 });

  expect(await refAt(1).take(() => progress)).toBeUndefined();
  expect(await refAt(1).swap(first, await refAt(1).commit({ ...progress, rounds: 1 }))).toBe(false);
  await refAt(1).remove();
  expect(await refAt(2).take(() => Promise.reject(new Error('It has the ref already.')))).toEqual(second);
  await refAt(2).remove();
  expect(await refAt(2).read()).toBeUndefined();
});

test('a checkpoint that someone without the key has edited is no checkpoint', async () => {
  const { git, progress, refAt } = await scene();
  const ref = refAt(1);
  const { tip } = await ref.take(() => ({ ...progress, rounds: 1 }));
  const message = (await git.text(['log', '-1', '--format=%B', tip])).replace('"rounds":1', '"rounds":9');
  const forged = await scratchCommit(git, tip, progress.commit, message);
  await git.run(['push', '-q', '--force', 'origin', `${forged}:${ref.name}`]);

  expect(await ref.read()).toEqual({ tip: forged, checkpoint: undefined });
});

test('a host that has not reached Temporal for host_timeout sends a forge nothing, until it does', async () => {
  const run = { spec: { id: 'run', host: 'alpha', lease: {} }, config: { host_timeout: 60_000 } };
  const api = 'http://127.0.0.1';
  const forge = new Connection(
    { name: 'Forge', api, token: '' },
    { env: {}, beforeRequest: () => assertInContact(run) },
  );
  let sent = 0;
  const send = () => forge.send('POST', api, async () => ({ status: 200, headers: {}, number: ++sent }));

  noteContact('run', Date.now() - 60_001);
  expect(willPass(await send().catch((error) => error))).toBe(true);
  noteContact('run');
  expect(await send()).toMatchObject({ number: 1 });
});
