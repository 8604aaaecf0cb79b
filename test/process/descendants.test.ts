import { writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { awaitExit, endLaunch } from '../../src/process/custody.js';
import { Descendants } from '../../src/process/descendants.js';
import { probe, self } from '../../src/process/identity.js';
import { claimLaunch, keep } from '../../src/process/keep.js';
import { psTable } from '../../src/process/ps-table.js';
import { readClaim, readExit, readJournal } from '../../src/process/records.js';
import { systemTable } from '../../src/process/table.js';
import { bystander, eventually, gate, kill, scene, soon, tableWith, WAITS } from './scene.js';

const waits = (name, first = '') => `/bin/sh -c '${first} echo $$ > ${name}; exec /bin/sleep 600'`;
// macOS has no setsid program.
const SETSID = `perl -MPOSIX -e 'setsid; exec @ARGV'`;
const DEAF = 'trap "" TERM;';

const ESCAPES = {
  setsid: `${SETSID} ${waits('setsid')} &`,
  twice: `(${waits('twice')} &)`,
  bare: `env -i ${waits('bare')} &`,
  deaf: `${waits('deaf', DEAF)} &`,
  daemon: `(${SETSID} ${waits('daemon')} &)`,
  orphan: `(env -i ${waits('orphan')} &)`,
};
// Only the marker in the resource limits finds this one.
const ALL_AT_ONCE = process.platform === 'linux' ? { all: `(${SETSID} env -i ${waits('all', DEAF)} &)` } : {};

const scriptOf = (escapes) => `${Object.values(escapes).join('\n')}\n${gate('finish')}; exit 7`;
const processesOf = (s, escapes) => Promise.all(Object.keys(escapes).map(s.process));
const states = (processes) => [...new Set(processes.map((identity) => probe(identity)))];

describe('descendants that call setsid, fork twice, clear their environment or ignore SIGTERM', () => {
  const escapes = { ...ESCAPES, ...ALL_AT_ONCE };

  test.each([
    ['a normal finish', (s) => writeFileSync(s.path('finish'), ''), { kind: 'exited', code: 7 }],
    ['a stop', (s) => endLaunch(s.dir, soon()), { kind: 'ended', cause: 'requested' }],
    ["the keeper's death", (s) => kill(s.keeper()), { kind: 'lost' }],
  ])('are gone after %s, and others are left alone', async (_, end, exit) => {
    const [s, neighbour] = [scene(), scene()];
    await s.start(scriptOf(escapes));
    await neighbour.start(WAITS);
    const [processes, others] = [await processesOf(s, escapes), [bystander(), await neighbour.process('main')]];
    expect(states(processes)).toEqual(['present']);
    await end(s);
    expect(await awaitExit(s.dir)).toMatchObject(exit);
    expect([states(processes), states(others)]).toEqual([['absent'], ['present']]);
  });

  test('are gone after a deadline and after a timeout', async () => {
    const limits = { deadline: { deadline: Date.now() + 6000 }, timeout: { timeoutMs: 5000 } };
    const ends = Object.entries(limits).map(async ([cause, limit]) => {
      const s = scene();
      await s.start(scriptOf(escapes), limit);
      const processes = await processesOf(s, escapes);
      expect(await awaitExit(s.dir)).toMatchObject({ kind: 'ended', cause });
      expect(states(processes)).toEqual(['absent']);
    });
    await Promise.all(ends);
  });
});

test('a descendant that is born while the processes are being listed is not missed', async () => {
  const marker = { variable: `GAFFER_LAUNCH_${process.pid}` };
  let newborn;
  const table = tableWith({
    entries(wanted) {
      const listed = systemTable().entries(wanted);
      newborn ??= bystander(['/bin/sleep', '600'], { env: { [marker.variable]: '1' } });
      // Its environment shows only once the program is loaded.
      while (systemTable().marked([newborn], marker).length === 0);
      return listed;
    },
  });
  expect(new Descendants(self(), marker, table).alive()).toEqual([newborn]);
});

test('a launch inside a launch ends with the outer one', async () => {
  const [outer, inner] = [scene(), scene()];
  await outer.start(WAITS);
  await inner.start(WAITS, { env: { PATH: process.env.PATH, [readClaim(outer.dir).marker.variable]: '1' } });
  const main = await inner.process('main');
  await endLaunch(outer.dir, soon());
  expect(probe(main)).toBe('absent');
});

test('a descendant that sheds every marker is still known by its recorded ancestry', async () => {
  const s = scene();
  const shed = `ulimit -S -x hard 2>/dev/null; ${SETSID} env -i ${waits('shed')} &`;
  await s.start(`(${shed} ${gate('orphan')}); ${WAITS}`);
  const child = await s.process('shed');
  await eventually(() => readJournal(s.dir).some(({ descendant }) => descendant?.pid === child.pid));
  writeFileSync(s.path('orphan'), '');
  await s.process('main');
  await kill(s.keeper());
  await awaitExit(s.dir);
  expect(probe(child)).toBe('absent');
});

test.each([
  ['a normal finish', (s) => writeFileSync(s.path('finish'), ''), { kind: 'exited', code: 7 }],
  ['a stop', (_, request) => request.abort(), { kind: 'ended', cause: 'requested' }],
])('a keeper that has only ps, as on macOS, leaves nothing after %s', async (_, end, exit) => {
  const [s, table, request] = [scene(), psTable('this-boot'), new AbortController()];
  const order = { dir: s.dir, plan: s.plan(scriptOf(ESCAPES)), marker: { variable: `GAFFER_LAUNCH_${process.pid}` } };
  const kept = keep(order, await claimLaunch(order, table), table, request.signal);
  const [processes, other] = [await processesOf(s, ESCAPES), bystander()];
  end(s, request);
  await kept;
  expect(readExit(s.dir)).toMatchObject(exit);
  expect([states(processes), probe(other)]).toEqual([['absent'], 'present']);
});
