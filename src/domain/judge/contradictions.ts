// A reviewer's answer that says two things is asked for again, rather than read as the one that ships.
import type { Review } from '../findings.js';

const VERDICT = /verdict|decision|status|result|recommend|conclusion|outcome|action|state|event/i;
const OBJECTS =
  /^\W*(?:request(?:ed|s)?.?changes?|changes?.?(?:request|requir|need)|reject|block|fail|den(?:y|ied)|needs?.?(?:work|change|fix|revis)|revise|(?:no|not|do.?not|don'?t).?(?:ship|merge|approv|go\b|ready))/i;
const APPROVAL = /^(?:is|can|should)?.?(?:approved?|ship|merge(?:able)?|pass(?:ed)?|accept(?:ed)?|lgtm|ok)$/i;
const BLOCKERS = /^(?:has.?)?block(?:ers?|ing|ed)(?:.?(?:issues|findings))?$/i;
const GRADE = /severity|level|priority/i;
const GRAVE = /^(?:block|critical)/i;
const DEEPEST = 4;

/** The fields beside the schema's that hold the change back, in an answer that has no blocker. */
export function strayObjections(fields: Record<string, unknown>): string[] {
  return Object.keys(fields)
    .filter((key) => objects(key, fields[key], DEEPEST))
    .map(
      (key) =>
        `${key}: holds the change back, but "findings" has no blocker. Only "findings" is read: put each problem there, and leave this field out.`,
    );
}

function objects(key: string, value: unknown, depth: number): boolean {
  if (BLOCKERS.test(key)) return Array.isArray(value) ? value.length > 0 : value === true || Number(value) > 0;
  if (typeof value === 'string') return VERDICT.test(key) ? OBJECTS.test(value) : GRADE.test(key) && GRAVE.test(value);
  if (typeof value !== 'object' || value === null) return value === false && APPROVAL.test(key);
  return depth > 0 && Object.entries(value).some(([inner, one]) => objects(inner, one, depth - 1));
}

/** A reviewer need not rule at all. One that does rules on every blocker, and in one way. */
export function* misruled(rulings: NonNullable<Review['earlier']>, ids: string[]): Generator<string> {
  if (rulings.length === 0) return;
  for (const id of ids) {
    const given = new Set(rulings.filter((ruling) => ruling.id === id).map(({ resolved }) => resolved));
    if (given.size !== 1) yield `earlier: ${given.size === 0 ? 'has no ruling' : 'rules both ways'} on "${id}".`;
  }
  for (const { id, resolved } of rulings) {
    if (!resolved && !ids.includes(id)) yield `earlier: there is no blocker "${id}". Put a new problem in "findings".`;
  }
}
