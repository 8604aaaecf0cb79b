// Which rival is chosen. The size of a change never counts: the smallest does worse than one picked at random.
import type { Reason } from '../outcome.js';
import type { Run } from '../run.js';
import { some } from '../text.js';

/** A rival whose work has passed every gate, and so its hidden tests. */
export interface Finalist {
  name: string;
  /** How many of a person's steers came after its coder had finished. */
  missedSteers: number;
  isWeakened: boolean;
  isVerified: boolean;
  /** How many of the examiner's tests it fails, undismissed. */
  examFailures: number;
}

/** One rival's test file that fails on another's code. */
export interface Upset {
  author: string;
  file: string;
  on: string;
}

export interface Opinion {
  /** Best first. */
  ranking: string[];
  reason: string;
}

export interface Picked {
  name: string;
  reason: string;
}

function least<T>(items: T[], measure: (item: T) => number): T[] {
  const lowest = Math.min(...items.map(measure));
  return items.filter((item) => measure(item) === lowest);
}

const SHORTFALLS: ((finalist: Finalist) => number)[] = [
  ({ missedSteers }) => missedSteers,
  ({ isWeakened }) => Number(isWeakened),
  ({ isVerified }) => Number(!isVerified),
  ({ examFailures }) => examFailures,
];

export const bestByEvidence = <T extends Finalist>(finalists: T[]): T[] =>
  SHORTFALLS.reduce((left, shortfall) => least(left, shortfall), finalists);

const chosen = (name: string, why: string): Picked => ({ name, reason: `"${name}" was chosen${why}` });

/** `finalists` are in the configuration's order, and `upsets` are those that no reviewer dismissed. */
export function choose(finalists: Finalist[], upsets: Upset[], opinion?: Opinion): Picked {
  const names = bestByEvidence(finalists).map(({ name }) => name);
  const fails = (on: string, author: string) => upsets.some((upset) => upset.on === on && upset.author === author);
  const beatenBy = (name: string) => names.filter((other) => fails(other, name) && !fails(name, other));
  const equals = least(names, (name) => -beatenBy(name).length);
  const [first = ''] = equals;
  if (finalists.length === 1) return chosen(first, ', as the only rival that passed every gate.');
  if (names.length === 1) return chosen(first, ', as its evidence is the strongest.');
  if (equals.length === 1) {
    const beaten = beatenBy(first).map((name) => `"${name}"`);
    const fail = beaten.length === 1 ? 'fails' : 'each fail';
    return chosen(first, `, as it passes the tests of ${some(beaten)}, which ${fail} one of its own.`);
  }
  const preferred = opinion?.ranking.find((name) => equals.includes(name));
  if (preferred)
    return chosen(preferred, ` by a reviewer, among equals${opinion?.reason ? `: ${opinion.reason}` : '.'}`);
  return chosen(first, ', as the first in the configuration of those that the tests could not tell apart.');
}

/** A question comes first, since its answer is all that the work may lack. */
const FURTHEST_FIRST: Reason[] = ['needs_input', 'blockers', 'tests_changed', 'hidden_tests_failed', 'checks_failed'];

type Ended = { name: string; wasReady: boolean; run: { outcome: Run['outcome']; commit: Run['commit'] } };

/** Where none can be delivered: the one that a person sees, and that a retry goes on from. */
export function furthest(rivals: Ended[]): Picked | undefined {
  const distance = ({ wasReady, run: { outcome, commit } }: Ended) => {
    const place = outcome ? FURTHEST_FIRST.indexOf(outcome.reason) : -1;
    return wasReady ? -1 : place >= 0 ? place : FURTHEST_FIRST.length + Number(!commit);
  };
  const name = least(rivals, distance)[0]?.name;
  return name === undefined
    ? name
    : { name, reason: `No rival could be delivered, and none got further than "${name}".` };
}
