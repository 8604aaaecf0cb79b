// The proof in words that anyone understands.
import { clip, plural, some } from '../text.js';
import type { Loss } from './losses.js';
import { isVacuous, type Measured } from './measured.js';
import type { Proof } from './proof.js';

const MOST_LOST = 200;
const NAMES_SHOWN = 3;

const NEW_TESTS = { none: 'none', passed: 'green_on_base', failed: 'red_on_base', unloadable: 'red_on_base' } as const;

export function proofOf(found: Measured, accountedFor: boolean): Proof {
  const lost = found.losses.filter(({ how }) => how !== 'unproved').map(({ name }) => name);
  const calledFor = accountedFor && found.losses.length > 0 ? ['The task calls for that.'] : [];
  const addsNothing = found.losses.length > 0 && found.newTests.result === 'passed' && !isVacuous(found);
  return {
    baseTests: found.baseTests,
    newTests: NEW_TESTS[found.newTests.result],
    lost: lost.slice(0, MOST_LOST),
    summary: [aboutBaseTests(found), ...calledFor, ...(addsNothing ? [] : [aboutNewTests(found)])].join(' '),
  };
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

const FATES = { fails: ['fails', 'fail'], skipped: ['is skipped', 'are skipped'], gone: ['is gone', 'are gone'] };

/** "Of the base's tests, 2 fail on this change (adds, carries) and 1 is gone (rounds)." */
export function describeLosses(losses: Loss[]): string {
  const namesOf = (fate: string) => losses.filter(({ how }) => how === fate).map(({ name }) => clip(name, 100));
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
  if (parts.length === 0) return `The base's tests do not pass on this change (${unproved}).`;
  const others = unproved && ` Others are not shown to pass (${unproved}).`;
  return `Of the base's tests, ${new Intl.ListFormat('en-GB').format(parts)}.${others}`;
}

export function aboutNewTests({ newTests, more }: Pick<Measured, 'newTests' | 'more'>): string {
  const its = more > 0 ? `Its ${plural(more, 'new test')}` : 'Its new or edited tests';
  const verb = (one: string, many: string) => (more === 1 ? one : many);
  switch (newTests.result) {
    case 'none':
      return more > 0 ? `${its} ${verb('was', 'were')} not run without it.` : 'It brings no new test.';
    case 'passed':
      return `${its} ${verb('passes', 'pass')} without it too.`;
    case 'unloadable':
      return `${its} ${verb('does', 'do')} not load without it.`;
    case 'failed': {
      const { count } = newTests;
      if (count === 0) return 'Its tests fail without it.';
      if (count === more) return `${its} ${verb('fails', 'fail')} without it.`;
      return `${count} of its ${count < more ? `${more} new` : 'new or edited'} tests ${count === 1 ? 'fails' : 'fail'} without it.`;
    }
  }
}

const FATE = {
  fails: 'fails as the base has it',
  skipped: 'is skipped',
  gone: 'is gone',
  unproved: 'does not pass with the tests that the base has',
};

export const describeLoss = ({ name, how }: Loss): string => `${name} ${FATE[how]}`;
