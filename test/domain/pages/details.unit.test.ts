import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { abridged } from '../../../src/domain/abridged.js';
import { blankRun } from '../../../src/domain/fold.js';
import { standingSections } from '../../../src/domain/pages/board-details.js';
import { detailsPage } from '../../../src/domain/pages/details.js';
import { summary } from '../../../src/domain/pages/markdown.js';
import { keyword } from '../../../src/domain/search-attributes.js';

const NOW = Date.parse('2030-01-01T10:00:00Z');
const pieces = fc.constantFrom('a', ' ', '\n', '\0', '\\', '"', '<', '[', '*', '`', 'é', '週', '😀', '\ud83d');
const text = fc.tuple(fc.string({ unit: pieces }), fc.nat(300)).map(([unit, times]) => unit.repeat(times));
const holds = (property) => fc.assert(fc.property(text, property), { seed: 1 });
const runWith = (more) =>
  blankRun({
    workflowId: 'w',
    id: 'r1',
    host: 'build-1',
    repo: '/src/calendar',
    task: { id: 'T-1', title: 'A title' },
    startedAt: '2030-01-01T09:00:00Z',
    deadline: '2030-01-01T11:25:00Z',
    ...more,
  });

test('the details say what a run waits for, and how much time it has left', () => {
  const waiting = { reason: 'rate_limit', message: 'The coder is rate-limited.', until: '2030-01-01T10:20:00Z' };
  const page = detailsPage(runWith({ phase: 'coding', round: 2, rounds: 3, waiting }), NOW);
  expect(page).toContain('**coding**, round 2 of 3');
  expect(page).toContain('Waiting: The coder is rate-limited. (until 2030-01-01 10:20 UTC)');
  expect(page).toContain('1 h 25 min left as of 2030-01-01 10:00 UTC');
});

test('a question is whole, with the input that answers it', () => {
  const message = `${'Is this the one? '.repeat(400)}\nOr the *last*?`;
  const page = detailsPage(
    abridged(runWith({ outcome: { status: 'unresolved', reason: 'needs_input', message } })),
    NOW,
  );
  expect(page).toContain(`> ${'Is this the one? '.repeat(400).trim()}\n>\n> Or the \\*last\\*?`);
  expect(JSON.parse(/```json(.*?)```/s.exec(page)[1])).toEqual({
    repo: '/src/calendar',
    retry: 'r1',
    text: 'YOUR ANSWER',
  });
  expect(page).toContain('GafferTask="T-1"');
});

test('a merge that leaves a task says so first, and why', () => {
  const merge = { merged: ['A'], left: [{ taskId: 'B', message: 'It conflicts in a.js.', next: 'gaffer retry r2' }] };
  const page = detailsPage(
    runWith({ mode: 'merge', merge, outcome: { status: 'shipped', reason: 'verified', message: '' } }),
    NOW,
  );
  expect(page).toMatch(/^\*\*Left: B\.\*\* Merged: A\..*- B: It conflicts in a\.js\. Next: gaffer retry r2/s);
  expect(page).not.toContain('verified');
});

test('failing tests are named, and a live page says where to look after a termination', () => {
  const failing = [{ name: 'adds', message: '3 is not 2' }];
  const check = {
    name: 'test',
    severity: 'blocking',
    result: 'failed',
    exitCode: 1,
    failing,
    counts: { passed: 0, failed: 3, errored: 0, skipped: 0 },
  };
  const page = detailsPage(runWith({ checks: [check] }), NOW);
  expect(page).toContain('- adds: 3 is not 2\n- and 2 more');
  expect(page).toContain('gaffer-outcome-r1');
});

test("a board's page counts the tasks that it does not list", () => {
  const failed = [{ id: 'A', title: 'A', status: 'rejected', message: 'No.' }];
  expect(standingSections({ tasks: { shipped: 2, rejected: 1, blocked: 19 }, failed })[1]).toMatch(/\n- and 19 more$/);
});

test("whatever a reviewer writes, the details fit Temporal's limit and hold no markup of theirs", () => {
  holds((description) => {
    const findings = Array.from({ length: 30 }, () => ({ description, severity: 'minor' }));
    const page = detailsPage(runWith({ findings, task: { id: 'T-1', title: description } }), NOW);
    expect(Buffer.byteLength(page)).toBeLessThan(20_000);
    expect(page.isWellFormed()).toBe(true);
    expect(page.replace('**queued**', '').replace(/\\[\\<[*`]/g, '')).not.toMatch(/[\\<[*`]/);
  });
});

test("summaries and search attributes fit Temporal's limits", () => {
  holds((given) => {
    expect(Buffer.byteLength(JSON.stringify(summary(given)))).toBeLessThanOrEqual(400);
    expect([...keyword(given)].length).toBeLessThanOrEqual(255);
    expect(keyword(given)).not.toMatch(/[\p{Cc}\p{Cs}]/u);
  });
});
