// Finds the base's tests that the change no longer runs, and tells them from those that it renamed, moved or merged.
import { plural } from '../text.js';
import { type Edit, newLinesIn } from './crossing.js';
import { type Declared, declaredIn, essenceOf, isCaseOf, isEmpty, isNamed } from './declarations.js';
import { ownName, type Suite, without } from './roster.js';
import { isFileName } from './test-files.js';

export interface Vanished {
  name: string;
  /** A test `fails` where something hides that from the check's exit status. */
  how: 'skipped' | 'gone' | 'emptied' | 'fails';
}

/** The test files' source on both sides. */
export class Sources {
  /** In the files that the change touches. */
  readonly before: Declared[];
  readonly after: Declared[];
  /** The base's tests that the change has in no file under their title, and the reverse. */
  readonly removed: Declared[];
  readonly fresh: Declared[];
  /** The base's tests whose text the change has nowhere. */
  readonly altered: Set<Declared>;
  /** Those of them of which only the title is left. */
  readonly emptied: Declared[];
  readonly #written: Set<string>;
  readonly #helpers: string[];

  constructor(
    edits: Edit[],
    /** In the base's other files. */
    readonly untouched: Declared[],
  ) {
    this.before = edits.flatMap(({ path, before = '' }) => declaredIn(path, before));
    this.after = edits.flatMap(({ path, after = '' }) => declaredIn(path, after));
    // Where two tests share a title, it is first matched with the one whose text is the same.
    const whole = (test: Declared) => `${test.title}\n${essenceOf(test)}`;
    const [was, is] = [without(this.before, this.after, whole), without(this.after, this.before, whole)];
    this.removed = without(was, is, ({ title }) => title);
    this.fresh = without(is, was, ({ title }) => title);
    this.altered = new Set(was);
    const shells = is.filter(isEmpty);
    this.emptied = was.filter(
      (test) =>
        shells.some(({ file, title }) => file === test.file && title === test.title) && !isEmpty(test) && !test.skipped,
    );
    this.#helpers = edits.flatMap(({ path, before }) => (before && !MAY_FAIL.test(before) ? ownName(path) : []));
    const written = [...newLinesIn(edits), ...is.map(({ body }) => body)].join('\n');
    this.#written = new Set([...literalsIn(written), ...(written.match(/\w+/g) ?? [])]);
  }

  /** Whether this is the name of a file that tested nothing, though a runner that loads it counts it as a test. */
  isHelper(name: string): boolean {
    return this.#helpers.includes(ownName(name));
  }

  /** Whether another test does all that this one did: it is a copy, or has taken in its calls and its values. */
  isMerged(test: Declared): boolean {
    const isCopy = (other: Declared) => !other.skipped && essenceOf(other) === essenceOf(test);
    if (this.after.some(isCopy)) return true;
    const literals = literalsIn(test.body);
    return this.isRewritten(test) && literals.length > 0 && literals.every((value) => this.#written.has(value));
  }

  /** Whether the change's new tests call anything that this one tested. */
  isRewritten({ body, title }: Declared): boolean {
    const calls = [...body.matchAll(/(\w+)\(/g)].map(([, name = '']) => name);
    const subjects = calls.filter((name) => name !== title && !TEST_VOCABULARY.test(name));
    return subjects.length === 0 || subjects.some((name) => this.#written.has(name));
  }
}

const MAY_FAIL = /assert|expect|should|throw|raise|exit|\b(?:test|it|describe|suite|bats)\b/i;

const TEST_VOCABULARY =
  /^(?:assert|expect|to[A-Z]|(?:not)?(?:deep)?(?:strict)?equal|(?:ok|is|throws|rejects|raises|match|test|it|function|func|async|if|for|len|run|errorf?|fatalf?|unwrap)$)/i;

const literalsIn = (text: string): string[] =>
  [...text.matchAll(/(["'`])((?:(?!\1)[^\\\n]|\\.)*)\1|(?<![\w.])\d[\d.]*/g)].map((match) => match[2] ?? match[0]);

/** `passes` says whether the base's version of a test that was red on the base passes on the change's code. */
export function vanished(before: Suite, after: Suite, sources: Sources, passes: (name: string) => boolean): Vanished[] {
  const passing = new Set(after.passed.map(ownName));
  const failing = new Set(after.failing.map(ownName).filter((name) => !passing.has(name)));
  const hushed = before.red.names.filter((name) => failing.has(ownName(name)));
  if (hushed.length > 0) return hushed.map((name) => ({ name, how: 'fails' }));
  const found =
    before.isNamed && after.isNamed ? byName(before, after, sources, passes) : bySource(before, after, sources);
  return [
    ...found.map(({ name, how }) => ({ name, how: failing.has(ownName(name)) ? 'fails' : how })),
    ...sources.emptied.map(({ title }) => ({ name: title, how: 'emptied' as const })),
  ];
}

/** How many fewer tests pass than passed or were red before, for a log that does not name them. */
export function shortfall(before: Suite, after: Suite): Vanished[] {
  const fewer = (before.counts?.passed ?? 0) + before.red.count - (after.counts?.passed ?? 0);
  const how = (after.counts?.skipped ?? 0) > (before.counts?.skipped ?? 0) ? 'skipped' : 'gone';
  return fewer > 0 ? [{ name: `${plural(fewer, 'test')} that the log does not name`, how }] : [];
}

function byName(before: Suite, after: Suite, sources: Sources, passes: (name: string) => boolean): Vanished[] {
  const declared = [...sources.before, ...sources.untouched];
  const passing = new Set(after.passed.map(ownName));
  const skipped = new Set(without(after.skipped, before.skipped, ownName).map(ownName));
  // A failure may also bear the name of a suite or a hook, which no later run lists as passed.
  const red = before.failing.flatMap((name) => {
    // Its check has passed, so it is a known failure.
    if (after.failing.includes(name)) return [];
    const test = declared.find((one) => isNamed(one, name));
    if (!test) return skipped.has(ownName(name)) ? [name] : [];
    return passing.has(ownName(test.title)) ? [] : [test.title];
  });
  const fresh = without(after.passed, [...before.passed, ...before.failing], ownName);
  // A file in which no test ran counts as one that passed. That must not pass for a test's new name.
  const spare = { files: fresh.filter(isFileName).length, tests: fresh.filter((name) => !isFileName(name)).length };

  const livesOn = (name: string): boolean => {
    if (isFileName(name)) return sources.isHelper(name) || spare.files-- > 0 || spare.tests-- > 0;
    if (red.includes(name) && !passes(name)) return false;
    const removed = sources.removed.find((test) => isNamed(test, name));
    if (removed) return sources.isMerged(removed) || (sources.isRewritten(removed) && spare.tests-- > 0);
    // It is still in its file, so something keeps it from running.
    if (declared.some((test) => isNamed(test, name))) return false;
    return [...sources.altered].some((test) => isCaseOf(test, name) && sources.isMerged(test)) || spare.tests-- > 0;
  };
  return [...without(before.passed, after.passed, ownName), ...red].flatMap((name): Vanished[] => {
    if (skipped.has(ownName(name))) return [{ name, how: 'skipped' }];
    return livesOn(name) ? [] : [{ name, how: 'gone' }];
  });
}

function bySource(before: Suite, after: Suite, sources: Sources): Vanished[] {
  const active = (tests: Declared[]) => tests.filter(({ skipped }) => !skipped);
  // A skip may hang on a condition that does not hold here.
  const skipsMore = !before.counts || !after.counts || after.counts.skipped > before.counts.skipped;
  const skipped = without(active(sources.before), active(sources.after), ({ title }) => title).filter(
    (test) => skipsMore && sources.after.some(({ title, skipped }) => skipped && title === test.title),
  );
  const removed = active(sources.removed);
  let spare = active(sources.fresh).length;
  const gone = removed.filter((test) => !sources.isMerged(test) && !(sources.isRewritten(test) && spare-- > 0));
  const named = [
    ...skipped.map(({ title }) => ({ name: title, how: 'skipped' as const })),
    ...gone.map(({ title }) => ({ name: title, how: 'gone' as const })),
  ];

  return named.length > 0 || (removed.length > 0 && after.counts) ? named : shortfall(before, after);
}
