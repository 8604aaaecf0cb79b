import type { Counts } from '../domain/check.js';
import { noCounts, type TestStatus } from './tally.js';

/** How one test runner reports in its log. Every pattern is tried on text without colours. */
export interface Runner {
  /** Matches a summary, in which `counts` finds the numbers. Several summaries add up. */
  summary: RegExp;
  /** Absent where the summary only shows whose log it is. */
  counts?(summary: string): Counts;
  /** Marks a new run, for a runner whose tests may print lines like its summary. Only a run's last summary counts. */
  start?: RegExp;
  /** Each matches a failing test's name as its first group, and stops where the message begins. */
  failures: RegExp[];
  messageEnd: RegExp;
  /** Each matches a test that passed, as the group `name`. Many runners list these only when asked to. */
  passed?: RegExp[];
  skipped?: RegExp[];
  /** For a runner that has no totals: shows that it lists every test, without which its lines add up to nothing. */
  verbose?: RegExp;
}

const STATUS_OF: Record<string, TestStatus> = Object.fromEntries(
  Object.entries({
    passed: ['pass', 'passed', 'passing', 'xpassed'],
    failed: ['fail', 'failed', 'failing', 'Failures'],
    errored: ['error', 'errors', 'Errors', 'cancelled', 'timed', 'exec'],
    skipped: ['skipped', 'Skipped', 'pending', 'ignored', 'todo', 'xfailed', 'expected'],
  }).flatMap(([status, words]) => words.map((word) => [word, status as TestStatus])),
);

/** Reads numbers by the word beside each, so that their order does not matter. */
const countsBy =
  (pair: RegExp) =>
  (summary: string): Counts => {
    const counts = noCounts();
    for (const { groups: { word = '', number } = {} } of summary.matchAll(pair)) {
      const status = Object.hasOwn(STATUS_OF, word) && STATUS_OF[word];
      if (status) counts[status] += Number(number);
    }
    return counts;
  };

const numberFirst = countsBy(/\b(?<number>\d+) (?<word>[a-z]+)/g);
const wordFirst = countsBy(/\b(?<word>[a-z]+):? (?<number>\d+)/gi);

const pytest: Runner = {
  summary:
    /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?)(?:, \d+ [a-z ]+)*) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/gm,
  counts: numberFirst,
  start: /= test session starts =|\[100%\]$/gm,
  failures: [/^(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:[[(].*?[)\]])?) (\S+\.py(?:::.*?)?)(?: - |$)/gm],
  passed: [/^(?<name>\S+\.py::.+?) (?:PASSED|XPASS)\b/gm, /^\[gw\d+\] (?:\[ *\d+%\] )?PASSED (?<name>\S+\.py::.+)/gm],
  skipped: [/^(?<name>\S+\.py::.+?) (?:SKIPPED|XFAIL)\b/gm],
  messageEnd: /\n/,
};

const unittest: Runner = {
  summary: /^Ran \d+ tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/gm,
  counts(summary) {
    const of = (words: string) => Number(new RegExp(`(?:\\(|, )${words}=(\\d+)`).exec(summary)?.[1] ?? 0);
    const failed = of('failures') + of('unexpected successes');
    const [errored, skipped] = [of('errors'), of('skipped') + of('expected failures')];
    return { passed: Math.max(0, Number(/\d+/.exec(summary)) - failed - errored - skipped), failed, errored, skipped };
  },
  // What stands for a module that could not be imported is no test.
  failures: [/^={70}\n(?:FAIL|ERROR): (\w+) \((?!unittest\.loader).*\n(?:.+\n)??-{70}\n(?:Traceback.*\n(?: .*\n)*)?/gm],
  passed: [/^(?<name>test\w*) \([\w.]+\)(?:\n(?!test| ).*)? \.\.\. ok$/gm],
  skipped: [/^(?<name>test\w*) \([\w.]+\)(?:\n(?!test| ).*)? \.\.\. (?:skipped|expected failure)/gm],
  messageEnd: /\n\n/,
};

const rspec: Runner = {
  summary: /^\d+ examples?, \d+ failures?(?:, \d+ pending)?(?:, \d+ errors? occurred outside of examples)?$/gm,
  counts(summary) {
    const [all = 0, failed = 0] = (summary.match(/\d+/g) ?? []).map(Number);
    const { skipped, errored } = numberFirst(summary);
    return { passed: Math.max(0, all - failed - skipped), failed, errored, skipped };
  },
  failures: [/^rspec \S+ # (.+)/gm],
  messageEnd: /\n/,
};

const dotnet: Runner = {
  summary: /^(?:Passed|Failed)! +- Failed: +\d+, Passed: +\d+, Skipped: +\d+,/gm,
  counts(summary) {
    const [failed = 0, passed = 0, skipped = 0] = (summary.match(/\d+/g) ?? []).map(Number);
    return { passed, failed, errored: 0, skipped };
  },
  failures: [/^ {2}Failed (.+) \[[^\]]+\]\n(?: +Error Message:)?/gm],
  passed: [/^ {2}Passed (?<name>.+) \[[^\]]+\]$/gm],
  skipped: [/^ {2}Skipped (?<name>.+) \[[^\]]+\]$/gm],
  messageEnd: /\n +Stack Trace:|\n\S/,
};

/** Its totals come only with a failure, so they would make a run that passes look like one with no tests. */
const gradle: Runner = {
  summary: /^\d+ tests? completed, \d+ failed/gm,
  failures: [/^([\w.$]+ > .+?)(?:\(\))? FAILED$/gm],
  messageEnd: /\n(?:\S|\n)/,
};

const jest: Runner = {
  summary: /^Tests: +(?:\d+ [a-z]+, )*\d+ total$/gm,
  counts: numberFirst,
  failures: [/^ {2}● (?!Console$|Test suite failed)(.+)\n/gm, /^ ?FAIL (.+)\n(?= {2}● Test suite failed)/gm],
  passed: [/^ +✓ (?<name>.+?)(?: \([\d.]+ m?s\))?$/gm],
  skipped: [/^ +(?:○ skipped|✎ todo) (?<name>.+)/gm],
  messageEnd: /\n(?:\S| {2}● | {4}[> ] *\d+ \|| +at )/,
};

const vitest: Runner = {
  summary: /^ +Tests {2}\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\(\d+\)$/gm,
  counts: numberFirst,
  failures: [/^ FAIL {2}(.+)\n/gm],
  passed: [/^ +✓ (?!.* \(\d+ tests?[ )])(?<name>.+?)(?: +\d+ms)?$/gm],
  skipped: [/^ +[↓□] (?!.* \(\d+ tests?[ )])(?<name>.+)/gm],
  messageEnd: /\n(?: ❯ |⎯)/,
};

const mocha: Runner = {
  summary: /^ {2}\d+ passing \(\d+[a-z]+\)(?:\n {2}\d+ (?:pending|failing)){0,2}$/gm,
  counts: numberFirst,
  failures: [/^ {2}\d+\) ((?:.+\n {7}){0,20}?.+):\n/gm],
  passed: [/^ +[✔✓] (?<name>.+?)(?: \(\d+ms\))?$/gm],
  skipped: [/^ +- (?<name>.+)/gm],
  messageEnd: /\n(?: {2}\d+\) | +at )/,
};

const nodeTest: Runner = {
  summary: /^[#ℹ] tests \d+\n(?:[#ℹ] (?:suites|pass|fail|cancelled|skipped|todo) \d+\n){5,6}[#ℹ] duration_ms /gm,
  counts: wordFirst,
  failures: [
    /^test at .+\n✖ (.+) \([\d.]+ms\)\n/gm,
    /^ *not ok \d+ - (?!.* # TODO)(.+)\n(?: .*\n){1,5}? +failureType: '(?!subtestsFailed).+\n(?: .*\n){0,2}? +error: (?:\|-)?/gm,
  ],
  passed: [
    // A suite has its line just after those of its tests, which are indented further.
    /^(?=( *)✔ )(?<!^\1 +[✔✖﹣].*\n)\1✔ (?<name>.+) \([\d.]+ms\)$/gm,
    /^ *ok \d+ - (?!.* # (?:SKIP|TODO))(?<name>.+)\n(?!(?: .*\n){2} +type: 'suite')/gm,
  ],
  skipped: [
    /^(?<!^test at .+\n) *(?:﹣|[✔✖⚠](?=.*ms\) # )) (?<name>.+) \([\d.]+ms\)/gm,
    /^ *(?:not )?ok \d+ - (?<name>.+) # (?:SKIP|TODO)/gm,
  ],
  messageEnd: /\n(?:\S| +(?:at |code: |stack: |\.\.\.\n))/,
};

export const cargo: Runner = {
  summary: /^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored;/gm,
  counts: numberFirst,
  failures: [
    /^test (.+) \.\.\. FAILED(?=\n)/gm,
    /^---- (.+) stdout ----\n(?:(?!---- ).*\n){0,50}?(?=thread '|Error: )/gm,
  ],
  passed: [/^test (?<name>.+) \.\.\. ok$/gm],
  skipped: [/^test (?<name>.+) \.\.\. ignored\b/gm],
  messageEnd: /^\n|\n(?:---- |failures:|note: run with|stack backtrace:)/,
};

export const nextest: Runner = {
  summary: /^ +Summary \[ *[\d.]+s\] [\d/]+ tests? run: .+/gm,
  counts: numberFirst,
  // An attempt that will be retried has no number in the run.
  failures: [/^ +(?:TRY \d+ )?FAIL \[ *[\d.]+s\] \( *\d+\/\d+\) (.+)/gm],
  passed: [/^ +(?:TRY \d+ )?PASS \[ *[\d.]+s\] \( *\d+\/\d+\) (?<name>.+)/gm],
  messageEnd: /\n/,
};

const maven: Runner = {
  // A module's total, not the line of each class, which goes on with its time.
  summary: /^(?:\[[A-Z]+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/gm,
  counts(summary) {
    const { failed, errored, skipped } = wordFirst(summary);
    const run = Number(/\d+/.exec(summary));
    return { passed: Math.max(0, run - failed - errored - skipped), failed, errored, skipped };
  },
  failures: [/^\[ERROR\] {3}([\w$]+\.[^\s:]+)\S*/gm, /^\[ERROR\] (\S+)\n\[ERROR\] {3}Run 1: \S+/gm],
  messageEnd: /\n/,
};

/** Go has no totals: each test's line, a subtest's too, is a summary of one. */
function oneGoTest(line: string): Counts {
  const status = ({ PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const)[
    /PASS|FAIL|SKIP/i.exec(line)?.[0].toUpperCase() ?? ''
  ];
  return { ...noCounts(), [status ?? 'errored']: 1 };
}

const go: Runner = {
  summary: /^ *--- (?:PASS|FAIL|SKIP)(?=: \S+ \([\d.]+s\)$)|(?<=^FAIL\t\S+ )\[(?:build|setup)(?= failed\]$)/gm,
  counts: oneGoTest,
  verbose: /^=== RUN /m,
  failures: [
    // With -v the message comes before the result, and without it after.
    /^=== RUN +(\S+)\n(?=(?: .*\n){1,50}--- FAIL: \1 )/gm,
    /^ *--- FAIL: (\S+) \([\d.]+s\)(?=\n)/gm,
    /^FAIL\t(\S+ \[(?:build|setup) failed\])/gm,
  ],
  passed: [/^ *--- PASS: (?<name>\S+)/gm],
  skipped: [/^ *--- SKIP: (?<name>\S+)/gm],
  messageEnd: /\n(?:\S| *--- )/,
};

const goEvent = (action: string) =>
  new RegExp(`"Action":"${action}","Package":"[^"]*","Test":"(?<name>(?:[^"\\\\]|\\\\.)+)"`, 'g');

const goJson: Runner = {
  summary: goEvent('(?:pass|fail|skip)'),
  counts: oneGoTest,
  failures: [goEvent('fail')],
  passed: [goEvent('pass')],
  skipped: [goEvent('skip')],
  messageEnd: /[,}]/,
};

export const RUNNERS = [
  pytest,
  unittest,
  rspec,
  dotnet,
  gradle,
  jest,
  vitest,
  mocha,
  nodeTest,
  cargo,
  nextest,
  maven,
  go,
  goJson,
];
