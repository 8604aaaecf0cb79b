// What a run of the checks shows of test files that were laid over a commit.
import { type Declared, declaredIn, isCaseOf, mayDeclareTests } from '../proof/declarations.js';
import { failsInTests, passes, type Seen, suiteOf, without } from '../proof/roster.js';
import { isFileName } from '../proof/test-files.js';

export interface TestFile {
  file: string;
  text: string;
}

export interface FileResult {
  file: string;
  /** `unrun`: the checks passed, and name none of its tests. */
  result: 'passed' | 'failed' | 'unloadable' | 'unrun';
  /** What the runner said of its failure. */
  output: string;
}

/** For the languages that `declaredIn` does not read: a title after one of the usual words, or a function named as a test. */
const IN_ANY_LANGUAGE =
  /^\s*(?:@?test|it|specify|scenario|TEST_CASE)[ (]+(['"])(?<title>.+?)\1|\b(?:def|fun|func|function|void)\s+(?<name>[Tt]est\w*)/gm;

export function testsIn({ file, text }: TestFile): Declared[] {
  if (mayDeclareTests(file)) return declaredIn(file, text);
  const titles = [...text.matchAll(IN_ANY_LANGUAGE)].map(({ groups }) => groups?.title ?? groups?.name ?? '');
  return titles.map((title) => ({ file, title, body: '', skipped: false }));
}

/** Whether a runner's name holds the title as it was written, after any suites and before any parameters. */
function hasTitle({ title }: Declared, name: string): boolean {
  const literal = title.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`(?:^|[ .:#])${literal}(?:$|[[/(]| [(>›])`).test(name);
}

const isAmong = (tests: Declared[], name: string): boolean =>
  !isFileName(name) && tests.some((test) => hasTitle(test, name) || isCaseOf(test, name));

/**
 * The titles of the tests that failed. They come from the files and never from the runner's output, in which the code
 * under test can write whatever it has read.
 */
export function failingTitles(files: TestFile[], checks: Seen[]): string[] {
  const { names } = suiteOf(checks).red;
  const failed = files.flatMap(testsIn).filter((test) => names.some((name) => hasTitle(test, name)));
  return [...new Set(failed.map(({ title }) => title))];
}

/** Whether one of the files' tests passed. `control` is a run of the same checks without them. */
export function isSeenToPass(files: TestFile[], checks: Seen[], control: Seen[]): boolean {
  const [withThem, withoutThem, tests] = [suiteOf(checks), suiteOf(control), files.flatMap(testsIn)];
  if (!withThem.isNamed) return (withThem.counts?.passed ?? 0) > (withoutThem.counts?.passed ?? 0);
  // node:test counts a file that exits early as one test that passed.
  return without(withThem.passed, withoutThem.passed, String).some((name) => !tests[0] || isAmong(tests, name));
}

/**
 * The results that one run of all the files settles. The others must each be run alone, which settles them.
 * `known` names the tests that fail without any of the files.
 */
export function resultsOf(files: TestFile[], checks: Seen[], known: string[] = []): FileResult[] {
  const suite = suiteOf(checks);
  const red = checks.filter((check) => !passes(check));
  const failing = red.flatMap((check) => check.failing).filter(({ name }) => !known.includes(name));
  const isGreen = failing.length === 0 && red.every((check) => check.failing.length > 0);
  const tests = new Map(files.map((file) => [file, testsIn(file)]));
  const ownersOf = (name: string) => files.filter((file) => isAmong(tests.get(file) ?? [], name));
  const isExplained = failing.length >= suite.red.count && failing.every(({ name }) => ownersOf(name).length === 1);

  return files.flatMap((laid): FileResult | [] => {
    const { file } = laid;
    const hasPassed = suite.passed.some((name) => ownersOf(name).includes(laid));
    if (isGreen) {
      const isMissed = suite.isNamed && tests.get(laid)?.length && !hasPassed;
      return { file, result: isMissed ? 'unrun' : 'passed', output: '' };
    }
    if (files.length === 1) {
      const output = red.map(({ logTail }) => logTail).join('\n');
      const isBroken = red.some((check) => failsInTests(check) || check.error?.kind === 'timeout');
      return { file, result: isBroken ? 'failed' : 'unloadable', output };
    }
    const own = failing.filter(({ name }) => ownersOf(name).length === 1 && ownersOf(name)[0] === laid);
    if (own[0]) return { file, result: 'failed', output: own.map((it) => `${it.name}\n${it.message}`).join('\n\n') };
    return hasPassed && isExplained && failing.length > 0 ? { file, result: 'passed', output: '' } : [];
  });
}
