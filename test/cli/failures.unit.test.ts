import { expect, test } from '@jest/globals';
import { report } from '../../src/cli/render/report.js';
import { describeResult } from '../../src/domain/check.js';
import { check, ended, failedCheck, look } from './runs.js';

const counts = { passed: 15, failed: 280, errored: 2, skipped: 4 };

test('a report counts the tests that failed, and not only those whose names were kept', () => {
  const failing = Array.from({ length: 50 }, (_, index) => ({ name: `case ${index}`, message: '' }));
  const lines = report(ended('rejected', 'checks_failed', { checks: [failedCheck({ counts, failing })] }), look());
  expect(lines.join('\n')).toMatch(/\(282 of 297 failed, 4 skipped\).*case 4\n +and 277 more\n/s);
});

test('counts that disagree with the exit status are not taken for it', () => {
  expect(describeResult(check({ counts }))).toBe('passed (282 of 297 failed, 4 skipped)');
  expect(describeResult(failedCheck({ counts: check().counts }))).toBe('failed with exit 1 (0 of 3 failed)');
});
