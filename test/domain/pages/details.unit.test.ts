import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { blankRun } from '../../../src/domain/fold.js';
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
