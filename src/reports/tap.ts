import { Parser, type Result } from 'tap-parser';
import type { TestStatus, TestTally } from './tally.js';

const LINE_LENGTH = 4096;

/** Counts the tests of a TAP report, but not the suites around them. Throws when it is not a whole report. */
export async function readTap(chunks: AsyncIterable<string>, tally: TestTally): Promise<void> {
  const root = new Parser();
  let whole = true;
  follow(root, tally, () => {
    whole = false;
  });

  // The parser stalls on a stray carriage return, and slows down on a long line.
  let partial = '';
  for await (const chunk of chunks) {
    const lines = (partial + chunk).split('\n').map((line) => line.slice(0, LINE_LENGTH));
    partial = lines.pop() ?? '';
    for (const line of lines) root.write(`${line.replace(/[\r\u2028\u2029]/g, '')}\n`);
  }
  root.end(partial);

  if (root.bailedOut) throw new Error(`the runner bailed out${root.bailedOut === true ? '' : ` (${root.bailedOut})`}`);
  if (whole && root.syntheticPlan) throw new Error('it is neither JUnit XML nor TAP');
  if (!whole) throw new Error('it is cut off: its plan is missing, or does not match its tests');
}

function follow(parser: Parser, tally: TestTally, onBrokenPlan: () => void): void {
  let subtests: Parser | undefined;

  parser.on('child', (child: Parser) => {
    subtests = child;
    follow(child, tally, onBrokenPlan);
  });

  parser.on('assert', (point: Result) => {
    const test = { name: [parser.fullname, point.name].filter(Boolean).join(' > '), message: messageOf(point) };
    const status = statusOf(point);
    if (point.buffered && !subtests) onBrokenPlan();
    if (!subtests?.count && point.diag?.type !== 'suite') tally.count(status, test);
    // A suite that fails while its tests pass has a fault of its own, in a hook for instance.
    else if (status === 'failed' && (subtests?.ok ?? true)) tally.count('errored', test);
    subtests = undefined;
    forget(parser);
  });

  parser.on('complete', () => {
    if (parser.planStart === -1 || parser.count !== parser.planEnd - parser.planStart + 1) onBrokenPlan();
  });
}

/** The parser would otherwise keep every test point in memory. */
function forget(parser: Parser): void {
  parser.pointsSeen.clear();
  for (const kept of [parser.failures, parser.skips, parser.todos, parser.comments]) kept.length = 0;
}

function statusOf({ ok, skip, todo }: Result): TestStatus {
  if (skip || todo) return 'skipped';
  return ok ? 'passed' : 'failed';
}

const messageOf = ({ diag }: Result): string =>
  [diag?.error?.message, diag?.error, diag?.message, diag?.stack].find((text) => typeof text === 'string') ?? '';
