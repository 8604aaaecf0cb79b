import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { awaitExit, endLaunch } from '../../src/process/custody.js';
import { probe, signal } from '../../src/process/identity.js';
import { readExit } from '../../src/process/launch.js';
import { custodyDir, notedResult, readJournal } from '../../src/process/records.js';
import { systemTable } from '../../src/process/table.js';
import { eventually, gate, kill, LONG, STUBBORN, scene, soon, tableWith, WAITS } from './scene.js';

const real = systemTable();
const REQUESTED = { kind: 'ended', cause: 'requested' };
const acknowledged = (s) => eventually(() => readJournal(s.dir).some(({ main }) => main));
const cannotTell = () => {
  throw new Error('too many open files');
};

async function running(script = WAITS, more = {}) {
  const s = scene();
  await s.start(script, more);
  await acknowledged(s);
  return { s, main: await s.process('main') };
}

async function orphaned(script = WAITS) {
  const { s, main } = await running(script);
  await kill(s.keeper());
  return { s, main };
}

/** Opening a pipe that nobody writes to holds the keeper between its claim and its spawn. */
async function heldBeforeSpawn() {
  const s = scene();
  execFileSync('mkfifo', [s.path('pipe')]);
  await s.start('touch ran', { stdin: s.path('pipe'), fence: s.path('ending') });
  return s;
}

describe('observing', () => {
  test('an observer that lets go leaves the process running, and the next one collects it', async () => {
    const { s, main } = await running(`echo $$ > main; ${gate('finish')}; exit 4`);
    await expect(awaitExit(s.dir, { signal: AbortSignal.timeout(50) })).rejects.toThrow(/timeout/);
    expect(probe(main)).toBe('present');
    writeFileSync(s.path('finish'), '');
    await eventually(() => probe(s.keeper()) === 'absent');
    expect(await awaitExit(s.dir)).toMatchObject({ kind: 'exited', code: 4 });
    expect(await endLaunch(s.dir, soon())).toMatchObject({ kind: 'exited', code: 4 });
  });

  test('a launch that was never claimed has nothing to end or to wait for', async () => {
    const { dir } = scene();
    expect(await endLaunch(dir, soon())).toBeUndefined();
    await expect(awaitExit(dir)).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('a keeper that dies', () => {
  test('between claim and spawn loses the launch, which is never started again', async () => {
    const s = await heldBeforeSpawn();
    await kill(s.keeper());
    await s.start('touch ran');
    expect(await awaitExit(s.dir)).toMatchObject({ kind: 'lost' });
    expect(existsSync(s.path('ran'))).toBe(false);
  });

  test('between spawn and acknowledgement leaves a process that is found by its marker', async () => {
    const { s, main } = await orphaned();
    rmSync(join(custodyDir(s.dir), 'journal.jsonl'));
    expect(await awaitExit(s.dir)).toMatchObject({ kind: 'lost' });
    expect(probe(main)).toBe('absent');
  });

  test('between the exit and its record does not lose the exit code', async () => {
    const s = scene();
    await s.start(`trap '' TERM; sleep 600 & echo $! > child; exit 5`, { graceMs: LONG });
    const child = await s.process('child');
    await eventually(() => notedResult(s.dir));
    await kill(s.keeper());
    expect(readExit(s.dir)).toBeUndefined();
    expect(await endLaunch(s.dir, { until: 0 })).toMatchObject({ kind: 'exited', code: 5 });
    expect(probe(child)).toBe('absent');
  });

  test('of SIGTERM, as at a shutdown, is a loss and not a stop', async () => {
    const { s } = await running();
    const exit = awaitExit(s.dir);
    signal(s.keeper(), 'SIGTERM');
    expect(await exit).toMatchObject({ kind: 'lost' });
  });

  test('with the machine is a loss, and whoever has its pids now is not signalled', async () => {
    const { s } = await running();
    const table = tableWith({ boot: () => 'the-next-boot' });
    expect(await awaitExit(s.dir, { table })).toMatchObject({ kind: 'lost' });
    expect(table.sent).toEqual([]);
    await kill(s.keeper());
  });
});

describe('ending', () => {
  test('a launch in flight cannot start afterwards', async () => {
    const s = await heldBeforeSpawn();
    writeFileSync(s.path('ending'), '');
    expect(await endLaunch(s.dir, soon())).toMatchObject(REQUESTED);
    await eventually(() => probe(s.keeper()) === 'absent');
    expect(existsSync(s.path('ran'))).toBe(false);
  });

  test('a frozen keeper is replaced, and all who end or watch the launch get the same record', async () => {
    const { s, main } = await running(STUBBORN);
    signal(s.keeper(), 'SIGSTOP');
    const exits = await Promise.all([awaitExit(s.dir), endLaunch(s.dir, soon()), endLaunch(s.dir, soon())]);
    expect(exits[0]).toMatchObject(REQUESTED);
    expect(exits).toEqual([exits[0], exits[0], exits[0]]);
    expect([probe(main), probe(s.keeper())]).toEqual(['absent', 'absent']);
  });

  test.each([
    ['is near', 800],
    ['has passed', -1],
  ])('a bound that %s cuts the grace short', async (_, left) => {
    const { s, main } = await running(STUBBORN, { graceMs: 10 * LONG, cancelThroughInbox: true });
    expect(await endLaunch(s.dir, { until: Date.now() + left })).toMatchObject(REQUESTED);
    expect(probe(main)).toBe('absent');
  });
});

describe('a pid that now belongs to another process', () => {
  /** Once `isReused`, the table shows a younger, unmarked process under the pid. */
  function reusing(pid, isReused) {
    const reused = (entry) => entry?.pid === pid && isReused(table);
    const seen = (entry) => (reused(entry) ? { ...entry, start: entry.start + 1 } : entry);
    const table = tableWith({
      entry: (asked) => seen(real.entry(asked)),
      entries: (wanted) => real.entries(wanted).map(seen),
      marked: (entries, marker) => real.marked(entries, marker).filter((entry) => !reused(entry)),
    });
    return table;
  }

  test('is not sent SIGTERM', async () => {
    const { s, main } = await orphaned();
    const table = reusing(main.pid, () => true);
    await endLaunch(s.dir, { ...soon(), table });
    expect([table.sent, probe(main)]).toEqual([[], 'present']);
  });

  test('is not sent SIGKILL when it changed hands after SIGTERM', async () => {
    const { s, main } = await orphaned(STUBBORN);
    const table = reusing(main.pid, ({ sent }) => sent.length > 0);
    await endLaunch(s.dir, { ...soon(), table });
    expect([table.sent, probe(main)]).toEqual([[[main.pid, 'SIGTERM']], 'present']);
  });

  test('is not sent SIGKILL when it changed hands just after the last listing', async () => {
    const { s, main } = await orphaned(STUBBORN);
    let listed = false;
    const table = reusing(main.pid, () => listed);
    const { marked } = table;
    table.marked = (entries, marker) => {
      const found = marked(entries, marker);
      listed = true;
      return found;
    };
    await endLaunch(s.dir, { until: 0, table });
    expect([table.sent, probe(main)]).toEqual([[], 'present']);
  });

  test('is not taken for the keeper', async () => {
    const { s, main } = await running();
    signal(s.keeper(), 'SIGSTOP');
    const table = reusing(s.keeper().pid, () => true);
    await endLaunch(s.dir, { ...soon(), table });
    expect(table.sent.map(([pid]) => pid)).not.toContain(s.keeper().pid);
    await kill(s.keeper());
    await kill(main);
  });
});

describe('without proof, no exit is recorded', () => {
  test('a keeper that cannot be probed is neither replaced nor signalled', async () => {
    const { s, main } = await running();
    const table = tableWith({ entry: (pid) => (pid === s.keeper().pid ? cannotTell() : real.entry(pid)) });
    await expect(awaitExit(s.dir, { table, signal: AbortSignal.timeout(100) })).rejects.toThrow(/timeout/);
    const failure = { code: 'unproven', message: expect.stringContaining(`${s.keeper().pid}`) };
    await expect(endLaunch(s.dir, { until: 0, table })).rejects.toMatchObject(failure);
    expect([table.sent, probe(main), readExit(s.dir)]).toEqual([[], 'present', undefined]);
  });

  test.each([
    ['cannot be probed', (main) => ({ entry: (pid) => (pid === main.pid ? cannotTell() : real.entry(pid)) })],
    ['refuses our signals', () => ({ kill: cannotTell })],
  ])('a process that %s is named, and a later attempt ends it', async (_, fault) => {
    const { s, main } = await orphaned();
    const failure = { code: 'unproven', message: expect.stringContaining(`${main.pid}`) };
    await expect(awaitExit(s.dir, { table: tableWith(fault(main)) })).rejects.toMatchObject(failure);
    expect([probe(main), readExit(s.dir)]).toEqual(['present', undefined]);
    await endLaunch(s.dir, soon());
    expect(probe(main)).toBe('absent');
  });

  test('a failed launch whose clean-up cannot list the processes stays open', async () => {
    const s = await heldBeforeSpawn();
    await kill(s.keeper());
    const failure = { code: 'unproven', message: expect.stringContaining('too many open files') };
    await expect(awaitExit(s.dir, { table: tableWith({ entries: cannotTell }) })).rejects.toMatchObject(failure);
    expect(readExit(s.dir)).toBeUndefined();
  });
});
