// The proof in words that anyone understands.
import { clip, plural, some } from '../text.js';
import { type CodeEvidence, gapsIn, type Mutated } from './gaps.js';
import type { Loss } from './losses.js';
import { isVacuous, type Measured } from './measured.js';
import type { Gap, Place, Proof, Reach } from './proof.js';
import { describeStray } from './strays.js';

const MOST_LOST = 200;
const NAMES_SHOWN = 3;

const MOST_PLACES = 200;

const NEW_TESTS = {
  none: 'none',
  unknown: 'none',
  passed: 'green_on_base',
  failed: 'red_on_base',
  unloadable: 'red_on_base',
} as const;

/** `waivers` says who accounts for the losses, if all are accounted for. */
export function proofOf(found: Measured, waivers: string[] | undefined, mutated?: Mutated): Proof {
  const { losses, code, newTests, strays = [] } = found;
  const lost = losses.filter(({ how }) => how !== 'unproved').map(({ name }) => name);
  const addsNothing = losses.length > 0 && newTests.result === 'passed' && !isVacuous(found);
  const redCheck = code?.redCheck && `Check "${code.redCheck}" fails without it.`;
  const missing = code && gapsIn(found, code, !waivers, mutated);
  const sentences = [
    aboutBaseTests(found),
    ...(waivers ?? []),
    redCheck || (!addsNothing && aboutNewTests(found)),
    ...(code && missing ? aboutCode(code, missing, mutated) : []),
    strays.length > 0 && `It has stray files: ${some(strays.map(describeStray), NAMES_SHOWN)}.`,
  ];
  return {
    baseTests: found.baseTests,
    newTests: NEW_TESTS[newTests.result],
    lost: lost.slice(0, MOST_LOST),
    ...(found.assertions?.length && { assertions: found.assertions }),
    ...(code && {
      reach: code.reach && { ...code.reach, missed: code.reach.missed.slice(0, MOST_PLACES) },
      survivors: mutated?.survivors ?? [],
      missing,
    }),
    summary: sentences.filter(Boolean).join(' '),
  };
}

export const placeOf = ({ file, line }: Place): string => `${file}:${line}`;

function aboutCode(code: CodeEvidence, missing: Gap[], mutated?: Mutated): (string | false)[] {
  const { reach, unknown, skipped, suppressions } = code;
  const few = (items: string[]) =>
    some(
      items.map((item) => clip(item, 100)),
      NAMES_SHOWN,
    );
  const survivors = (mutated?.survivors ?? []).map((it) => `${placeOf(it)} (${it.change})`);
  const tests = mutated?.survivors.some(({ nearestOnly }) => nearestOnly) ? 'None of the nearest tests' : 'No test';
  return [
    missing.includes('no_code') && 'It has no code to test.',
    missing.includes('new_test_skipped') && `Not every new test is seen to pass (${few(skipped)}).`,
    missing.includes('sandbox_skip') &&
      `A test may have been skipped for want of ${few(code.withheld)}, which the sandbox keeps out.`,
    missing.includes('reach_unmeasured') && 'Which of its code the tests run could not be measured.',
    reach !== null && reach.of > 0 && aboutReach(reach, code.isLoaded, unknown.length > 0),
    missing.includes('unknown_language') && `Gaffer cannot tell whether a test runs ${few(unknown)}.`,
    missing.includes('no_canary') && 'No assertion could be made to fail.',
    missing.includes('no_mutant_killed') && 'The tests noticed none of the faults that were put into it.',
    survivors.length > 0 && `${tests} notices a fault at ${few(survivors)}.`,
    suppressions.length > 0 && `It adds ${few(suppressions.map((it) => `${it.text} (${placeOf(it)})`))}.`,
  ];
}

function aboutReach({ missed }: Reach, isLoaded: boolean, hasOtherCode: boolean): string {
  if (missed.length === 0) return hasOtherCode ? '' : 'The tests run all of its code.';
  return isLoaded
    ? `No test runs ${some(missed.map(placeOf), NAMES_SHOWN)}.`
    : `No test runs any of its code (${some([...new Set(missed.map(({ file }) => file))], NAMES_SHOWN)}).`;
}

function aboutBaseTests({ baseTests, passing, losses }: Measured): string {
  if (losses.length > 0) return describeLosses(losses);
  if (passing === 0) return 'The base has no tests to run.';
  if (passing === 1) return "The base's 1 test passes on this change.";
  if (passing) return `The base's ${passing} tests pass on this change.`;
  return baseTests === 'passed'
    ? "The base's tests pass on this change."
    : 'The checks pass, and no test of the base was changed.';
}

const FATES = {
  fails: ['fails', 'fail'],
  skipped: ['is skipped', 'are skipped'],
  gone: ['is gone', 'are gone'],
  emptied: ['is emptied', 'are emptied'],
};

const DID_NOT_BUILD = / \[(?:build|setup) failed\]$|^\S+\.py$| \[ .+ \]$/;

const OTHER_FATES = {
  unbuilt: "Some of the base's tests do not build or load on this change, so whether they pass was not measured",
  disarmed: "With this change, the base's tests pass even where an assertion is made wrong",
  dropped: 'A test that failed in an earlier round is gone',
  eased: "A check fails with the base's settings",
  out_of_ci: 'A step of CI is gone, or can no longer fail',
};

/** "Of the base's tests, 2 fail on this change (adds, carries) and 1 is gone (rounds)." */
export function describeLosses(losses: Loss[]): string {
  // A file or a package that does not build is not one test that fails.
  const fateOf = ({ how, name }: Loss) => (how === 'fails' && DID_NOT_BUILD.test(name) ? 'unbuilt' : how);
  const namesOf = (fate: string) => losses.filter((loss) => fateOf(loss) === fate).map(({ name }) => clip(name, 100));
  const others = Object.entries(OTHER_FATES).flatMap(([fate, words]) =>
    namesOf(fate).length > 0 ? `${words} (${some(namesOf(fate), NAMES_SHOWN)}).` : [],
  );
  const hasOwn = losses.some((loss) => !Object.hasOwn(OTHER_FATES, fateOf(loss)));
  return [...(hasOwn ? [describeLostTests(namesOf)] : []), ...others].join(' ');
}

function describeLostTests(namesOf: (fate: string) => string[]): string {
  const parts = Object.entries(FATES).flatMap(([fate, [one, many]]) => {
    const names = namesOf(fate);
    const unnamed = names.length === 1 && /^(\d+) tests? that the log does not name$/.exec(names[0] ?? '')?.[1];
    const count = Number(unnamed || names.length);
    const where = fate === 'fails' ? ' on this change' : '';
    return count > 0
      ? [`${count} ${count === 1 ? one : many}${where}${unnamed ? '' : ` (${some(names, NAMES_SHOWN)})`}`]
      : [];
  });
  const unproved = some(namesOf('unproved'), NAMES_SHOWN);
  if (parts.length === 0) return `The base's tests are not shown to pass on this change (${unproved}).`;
  const others = unproved && ` Others are not shown to pass (${unproved}).`;
  return `Of the base's tests, ${new Intl.ListFormat('en-GB').format(parts)}.${others}`;
}

export function aboutNewTests({ newTests, more, code }: Pick<Measured, 'newTests' | 'more' | 'code'>): string {
  const its = more > 0 ? `Its ${plural(more, 'new test')}` : 'Its new or edited tests';
  const verb = (one: string, many: string) => (more === 1 ? one : many);
  switch (newTests.result) {
    case 'none':
      return more > 0 ? `${its} ${verb('was', 'were')} not run without it.` : 'It brings no new test.';
    case 'unknown':
      return `${its} did not come to an end without it.`;
    case 'passed':
      // A test that did not run has not passed.
      if (code?.skipped.length) return 'No new test fails without it.';
      return `${its} ${verb('passes', 'pass')} without it too.`;
    case 'unloadable':
      if (newTests.isMixed) return 'Some of its new or edited tests do not load without it.';
      return `${its} ${verb('does', 'do')} not load without it.`;
    case 'failed': {
      const { count, isMixed } = newTests;
      if (count === 0) return 'Its tests fail without it.';
      if (count === more && !isMixed) return `${its} ${verb('fails', 'fail')} without it.`;
      return `${count} of its ${count < more && !isMixed ? `${more} new` : 'new or edited'} tests ${count === 1 ? 'fails' : 'fail'} without it.`;
    }
  }
}

const FATE = {
  fails: 'fails as the base has it',
  skipped: 'is skipped',
  gone: 'is gone',
  emptied: 'no longer checks anything',
  unproved: 'does not pass with the tests that the base has',
  disarmed: 'passes with a wrong assertion, so the code has stopped it from failing',
  dropped: 'failed in an earlier round, and is gone',
  eased: "is a check that fails with the base's settings",
  out_of_ci: 'is a step of CI that is gone, or can no longer fail',
};

export const describeLoss = ({ name, how }: Loss): string => `${name} ${FATE[how]}`;
