import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import sqlite from 'node-sqlite3-wasm';
import { LEAVE_FILE, statuses, tasksOf } from '../board/scene.js';
import { rawStart } from '../fleet/scene.js';
import { script, useWorld } from '../world/index.js';

const world = useWorld();

const PAGE = 4096;
const file = (name = 'temporal.db') => join(world.home, 'service', name);
const brokenNow = async () =>
  (await world.client.doctor()).diagnoses.filter(
    ({ subject, status }) => subject === 'Temporal' && status === 'broken',
  );

/** Stops the service, and answers with the whole database, its write-ahead log folded in. */
async function databaseAtRest() {
  await world.client.down();
  const database = new sqlite.Database(file());
  database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA wal_checkpoint(TRUNCATE)');
  const { rootpage } = database.get("SELECT rootpage FROM sqlite_schema WHERE name = 'executions'");
  database.close();
  const bytes = readFileSync(file());
  return { bytes, withZeroedPage: Buffer.from(bytes).fill(0, (rootpage - 1) * PAGE, rootpage * PAGE) };
}

test('a damaged database is named by doctor, and set aside, and runs and boards go on with the same coders', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${gate.wait}; ${LEAVE_FILE}`) } });
  const run = await repo.start();
  const board = await world.client.board({ repo: repo.dir, tasks: tasksOf({ a: [], b: ['a'] }) });
  await world.client.up({ repos: [repo.dir] });
  await rawStart(world, { repo: repo.dir, task: { id: 'raw', prompt: 'Do it.' } });
  await gate.reached(3);
  const { bytes, withZeroedPage } = await databaseAtRest();
  expect(await brokenNow()).toEqual([]);

  for (const damaged of ['garbage'.repeat(999), '', bytes.subarray(0, bytes.length / 2), withZeroedPage]) {
    writeFileSync(file(), damaged);
    expect(await brokenNow()).toEqual([expect.objectContaining({ message: expect.stringContaining('is damaged') })]);
  }

  const { stderr, exitCode } = await world.gaffer(['reconcile']);
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining(`set aside as ${file('temporal.db.damaged')}`)]);
  expect(readFileSync(file('temporal.db.damaged')).equals(withZeroedPage)).toBe(true);
  await world.client.reconcile();
  gate.open();
  expect((await repo.json('attach', 'raw')).outcome.status).toBe('shipped');
  expect((await run.result()).outcome.status).toBe('shipped');
  expect(statuses(await board.result())).toEqual({ a: 'shipped', b: 'shipped' });
  expect(gate.pids()).toHaveLength(4);
  expect(await brokenNow()).toEqual([]);
});

test('a server that complains of its database is restarted, and keeps a database that proves sound', async () => {
  const { pid } = (await world.client.up()).temporal;
  rmSync(file('temporal.db.damaged'), { force: true });
  appendFileSync(file('temporal.log'), 'level=ERROR error="database disk image is malformed (11)"\n');
  expect(await brokenNow()).toHaveLength(1);
  expect((await world.client.up()).temporal.pid).not.toBe(pid);
  expect(existsSync(file('temporal.db.damaged'))).toBe(false);
  expect(await brokenNow()).toEqual([]);
});
