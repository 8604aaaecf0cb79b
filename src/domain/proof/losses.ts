// What a change has cost the base's tests, and which files must answer for each loss.
import { total } from '../check.js';
import { isPathOf, wordsIn } from './commands.js';
import type { Crossing } from './crossing.js';
import { type Declared, isCaseOf, isNamed } from './declarations.js';
import { ownName, type Seen, suiteOf } from './roster.js';
import { COVERAGE_FELL_SHORT, FOUND_NO_TESTS, GAVE_UP } from './signs.js';
import { type Sources, shortfall, vanished } from './vanished.js';

export interface Loss {
  /** A test's name. For `unproved`, a check that failed without naming a test, or a file that it did not reach. */
  name: string;
  how:
    | 'fails'
    | 'skipped'
    | 'gone'
    | 'emptied'
    | 'unproved'
    /** A test that passes with a wrong assertion. */
    | 'disarmed'
    /** A test that an earlier round added, which failed there and is gone. */
    | 'dropped'
    /** A check that fails with the base's lint, type or coverage settings. */
    | 'eased'
    /** A step of CI that is gone, or can no longer fail. */
    | 'out_of_ci';
  /** Where the test is declared, if that is known. */
  declaredIn: string[];
  /** The files by which the change did it. */
  files: string[];
}

export interface Runs {
  /** Undefined when the change is measured against a later commit than the one that the baseline ran on. */
  base: Seen[] | undefined;
  change: Seen[];
  /** The base's tests on the change's code, if they had to be run. */
  crossed: Seen[] | undefined;
}

export interface Touched extends Pick<Crossing, 'edited' | 'added'> {
  sources: Sources;
  /** Every test file of the base. */
  testPaths: string[];
  /** Every path that the change touches. */
  paths: string[];
}

export function lossesOf(runs: Runs, touched: Touched): Loss[] {
  const failed = failuresIn(runs, touched);
  const [crossed, change] = [suiteOf(runs.crossed ?? []), suiteOf(runs.change)];
  const passes = (name: string) => crossed.passed.some((other) => ownName(other) === ownName(name));
  const found = [
    ...failed.flatMap(({ name, failing }): Pick<Loss, 'name' | 'how'>[] =>
      failing.length > 0
        ? failing.map((test) => ({ name: test.name, how: 'fails' }))
        : [{ name: `check "${name}"`, how: 'unproved' }],
    ),
    ...[runs.base, runs.crossed].flatMap((before) =>
      before ? vanished(suiteOf(before), change, touched.sources, passes) : [],
    ),
  ];
  // New tests may make up the change's numbers. The base's own must add up without them.
  if (found.length === 0 && runs.base && crossed.counts && !crossed.isNamed)
    found.push(...shortfall(suiteOf(runs.base), crossed));

  const losses: Loss[] = [];
  const known = new Set<string>();
  for (const { name, how } of found) {
    const isUnnamed = name.endsWith('does not name');
    const key = isUnnamed ? '' : ownName(name);
    if (how === 'fails' && losses.some((loss) => loss.name === name)) continue;
    if (how !== 'fails' && (known.has(key) || (isUnnamed && failed.length > 0 && explains(crossed, change)))) continue;
    known.add(key);
    losses.push({ name, how, ...filesFor(name, touched) });
  }
  const isPartial = failed.some((check) => mayHideOthers(check, runs, touched));
  return isPartial ? [...losses, ...unreached(losses, crossed.passed, touched)] : losses;
}

/** Whether the tests that failed are as many as the change no longer passes. */
const explains = ({ counts: crossed }: { counts: Seen['counts'] }, { counts: change }: { counts: Seen['counts'] }) =>
  crossed !== null && change !== null && change.passed >= crossed.passed;

/** The checks that failed with the base's tests for a reason that lies in those tests. */
export function failuresIn({ base, crossed = [] }: Runs, { edited }: Pick<Touched, 'edited'>): Seen[] {
  return crossed.filter(({ name, result, failing, counts, logTail }) => {
    if (result === 'passed') return false;
    if (failing.length > 0 || (counts && counts.failed + counts.errored > 0)) return true;
    // The change's tests have been taken away, which may be all that the check is missing.
    if (COVERAGE_FELL_SHORT.test(logTail) && (edited.length === 0 || (counts && total(counts) > 0))) return false;
    const passedOnBase = base?.find((check) => check.name === name)?.result === 'passed';
    return passedOnBase || (edited.length > 0 && !FOUND_NO_TESTS.test(logTail));
  });
}

/** Whether a failed check may have left tests out, as `a && b` does, or have failures that their names do not show. */
function mayHideOthers({ name, counts, failing, logTail, result }: Seen, runs: Runs, { sources }: Touched): boolean {
  const whole = (runs.base ?? runs.change).find((check) => check.name === name)?.counts;
  const ranFewer = Boolean(counts && whole && total(counts) < total(whole));
  const declared = [...sources.before, ...sources.untouched];
  const isShared = ({ name }: { name: string }) =>
    failing.filter((test) => test.name === name).length >
    Math.max(1, declared.filter((test) => isNamed(test, name)).length);
  return (
    result === 'error' ||
    GAVE_UP.test(logTail) ||
    ranFewer ||
    (counts?.failed ?? 0) > failing.length ||
    failing.some(isShared)
  );
}

/** A failure that the task calls for must not cover for an edited test that the runner never came to. */
function unreached(losses: Loss[], passed: string[], touched: Touched): Loss[] {
  const blamed = new Set(losses.flatMap(({ files }) => files));
  const isShown = (test: Declared) => passed.some((name) => isNamed(test, name) || isCaseOf(test, name));
  const unshown = [...touched.sources.altered].filter((test) => !isShown(test)).map(({ file }) => file);
  // Nothing shows which tests rely on a shared file.
  return [...new Set([...unshown, ...sharedFiles(touched)])]
    .filter((file) => !blamed.has(file))
    .map((file) => ({
      name: file,
      how: 'unproved',
      declaredIn: [file],
      files: [file],
    }));
}

/** The edited files that declare no test which Gaffer can read, such as helpers, snapshots and configuration. */
const sharedFiles = ({ edited, sources }: Touched): string[] =>
  edited.filter((file) => !sources.before.some((test) => test.file === file));

const firstWithAny = <T>(...lists: T[][]): T[] => lists.find((list) => list.length > 0) ?? [];

function filesFor(name: string, touched: Touched): Pick<Loss, 'declaredIn' | 'files'> {
  const { edited, added, paths } = touched;
  const declaredIn = declaringFiles(name, touched);
  const own = declaredIn.filter((file) => paths.includes(file));
  if (declaredIn.length === 0) return { declaredIn, files: firstWithAny(edited, added, paths) };
  // The test's own file is as it was, so a helper, a snapshot or the runner's configuration did it.
  return { declaredIn, files: firstWithAny(own, sharedFiles(touched), declaredIn) };
}

function declaringFiles(name: string, { sources, testPaths, paths }: Touched): string[] {
  const [first = ''] = wordsIn(name.split('::', 1).join());
  const among = (tests: Declared[], is: typeof isNamed) =>
    tests.filter((test) => is(test, name)).map(({ file }) => file);
  const [altered, all] = [[...sources.altered], [...sources.before, ...sources.untouched]];
  const files = firstWithAny(
    /\.\w+$/.test(first) ? [...testPaths, ...paths].filter((path) => isPathOf(first, path)) : [],
    among(altered, isNamed),
    among(all, isNamed),
    among(altered, isCaseOf),
    among(all, isCaseOf),
  );
  return [...new Set(files)];
}
