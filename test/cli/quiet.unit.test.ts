// Commands print what is news, at a length that can be read.
import { expect, test } from '@jest/globals';
import { eventLog } from '../../src/cli/render/event-line.js';
import { inboxLines } from '../../src/cli/render/inbox.js';
import { report } from '../../src/cli/render/report.js';
import { collectionLines } from '../../src/cli/render/upkeep.js';
import { isNews, ROUTINE } from '../../src/domain/preflight-note.js';
import { NO_GRANTS, noticeOfSandbox } from '../../src/domain/sandbox.js';
import { NO_USAGE } from '../../src/domain/usage.js';
import { at, ended, look, phase } from './runs.js';

const item = (kind, number, changes) => ({
  ...{ kind, taskId: `T-${number}`, runId: `r${number}`, boardId: null, repo: '/repo', title: `Title ${number}` },
  ...{
    message: 'It says\na lot. '.repeat(30),
    next: `gaffer retry r${number}`,
    blocks: [],
    usage: NO_USAGE,
    ...changes,
  },
});
const VERIFIED = { verified: true, next: 'gaffer merge r' };
const inbox = (items, all) => inboxLines({ items, boards: [], running: [], cwd: '/repo', all }, look());

test('an inbox of 200 items fits a screen, with what blocks or needs reading first', () => {
  const items = Array.from({ length: 200 }, (_, number) =>
    number < 50
      ? item('failed', number, { blocks: number === 49 ? ['A', 'B'] : [] })
      : item('ready', number, { proof: { summary: 'Proof.', lost: [] }, ...(number < 199 && VERIFIED) }),
  );
  const lines = inbox(items);
  expect(lines.length).toBeLessThan(35);
  expect(lines.filter((line) => line.length >= 100)).toEqual([]);
  expect(lines.join('\n')).toMatch(/^Failed\n✗ T-49 +r49 +repo +blocks 2 · It says a lot.*… and 40 more\n/s);
  expect(lines.join('\n')).toMatch(/Ready to land\n! T-199 +r199 +repo +Title 199\n.*140 more, 140 of them verified/s);
  expect(lines.slice(-4)).toEqual([
    '50 failed, 150 ready',
    '  gaffer merge --verified',
    '  gaffer show RUN',
    '  gaffer inbox --all',
  ]);

  const commands = (lines) => lines.filter((line) => /gaffer (retry|merge) r/.test(line)).length;
  expect([commands(inbox(items, true)), commands(inbox(items.slice(0, 10)))]).toEqual([200, 10]);
});

test('the inbox offers a merge for each repository that has verified work to merge, and says how to answer', () => {
  const items = [
    ...Array.from({ length: 10 }, (_, number) => item('question', number)),
    item('ready', 10, VERIFIED),
    ...[11, 12].map((number) => item('ready', number, { ...VERIFIED, repo: '/my app' })),
    item('ready', 13, { verified: true, repo: '/in-a-pull-request', next: 'gaffer show r13' }),
  ];
  expect(inbox(items).slice(-6, -2)).toEqual([
    '10 questions, 4 ready',
    '  gaffer merge --verified',
    "  gaffer merge --verified --repo '/my app'",
    "  gaffer retry RUN 'your answer'",
  ]);
});

test('gc names only the first of the runs that it keeps', () => {
  const removed = { runs: ['r'], branches: [], boards: [] };
  const kept = Array.from({ length: 200 }, (_, run) => ({ run: `r${run}`, reason: 'It waits.' }));
  expect(collectionLines({ removed, kept }, '30d', look()).slice(19)).toEqual([
    '! r19  Kept. It waits.',
    '  … and 180 more kept, which --json lists',
    'Removed 1 run.',
  ]);
});

test.each([
  [ROUTINE.green('release/1.2'), false],
  [ROUTINE.beside('HEAD~'), false],
  [ROUTINE.noChecks(), false],
  [`Commit abc, on main, mentions this task. ${ROUTINE.beside('main')}`, true],
  ['Check "test" fails on main.', true],
])("preflight's note is printed only as news: %s", (note, expected) => {
  expect(isNews(note)).toBe(expected);
});

test.each([
  ['branch', 'ready', false],
  ['branch', 'landed', true],
  ['branch', 'discarded', true],
  ['merge', 'landed', false],
  ['merge', 'ready', true],
])('a report names the state of work shipped by %s that is %s: %s', (deliver, state, expected) => {
  const lines = report({ ...ended('shipped', 'verified'), deliver, state }, look());
  expect(lines.some((line) => line.startsWith('  State'))).toBe(expected);
});

test('a log repeats a proof only if it has changed, or is of another round', () => {
  const lineOf = eventLog();
  const proofs = [
    [1, 'a'],
    [1, 'a'],
    [1, 'b'],
    [2, 'b'],
  ];
  const printed = proofs.map(([round, summary]) =>
    lineOf({ type: 'proof.finished', at: at(0), round, proof: { summary } }),
  );
  expect(printed.map(Boolean)).toEqual([true, false, true, true]);
});

test("a log names a phase once, though a rival's events repeat it", () => {
  const phases = [phase(0, 'delivering', 1), phase(1, 'delivering', 1), phase(2, 'delivering', 2)];
  expect(phases.map(eventLog()).map(Boolean)).toEqual([true, false, true]);
});

test('a start speaks of the sandbox only if it is off, or has grants', () => {
  const said = [];
  for (const sandbox of [NO_GRANTS, undefined, { ...NO_GRANTS, ports: [5432] }])
    noticeOfSandbox(sandbox, (line) => said.push(line));
  expect(said).toEqual([expect.stringMatching(/^Not sandboxed/), 'Sandboxed, with: ports = [5432].']);
});
