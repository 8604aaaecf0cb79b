// The needs that a Markdown plan states in words, such as "US2 depends on US1" or "(after T012)".
import { asName, finderOf, LONGEST_LINE, NAME, NAMES, namesIn } from './names.js';
import type { Line } from './outline.js';
import { type Section, sectionsByLine } from './sections.js';

/** A need that the plan does not have is given as it was written. */
type Pair = { section: Section; need: Section | string };

const DEPENDS = 'depends?(?: on)?|blocked by';
const WAITS =
  'dependenc(?:y|ies):|prerequisites?:|builds? on|waits? (?:on|for)|requires?|needs?|after|start (?:once|until)';
const PRECEDES = '(?:needed|required) (?:by|for)|prerequisite (?:for|of)|blocks|before';
const VERBS = `\\b(?:${PRECEDES}|${DEPENDS}|${WAITS})(?!\\w)`;
const VERB = new RegExp(`(${VERBS})`, 'i');
/** A remark in brackets, unless it states a need or only gives another name. */
const REMARK = new RegExp(`\\((?!${VERBS}|${NAME}\\))[^()]*\\)`, 'gi');
const CLAUSE_END = new RegExp(`[.;]\\s|\\s[-–—]\\s|\\((?=${VERBS})|,(?= (?:and )?${NAME} ${VERBS})`, 'i');
const DENIAL = new RegExp(
  `\\b(no|not|none|nothing|without|may|optional\\w*)\\b.*|(independent|parallel).*?(?=${VERBS}|$)`,
  'gi',
);

const is = (kind: string, verb: string): boolean => new RegExp(`^(${kind})`, 'i').test(verb);
const hasWords = (text: string): boolean => /\p{L}/u.test(text);
const isOnlyNames = (text: string) => !hasWords(text.replace(NAMES, '').replace(/and|is|are|done|complete\w*/g, ''));

const pairs = (sections: Section[], needs: Pair['need'][]): Pair[] =>
  sections.flatMap((section) =>
    needs.filter((need) => !sections.includes(need as Section)).map((need) => ({ section, need })),
  );

/** A text from its first word of order on. */
export const fromVerb = (text: string): string => text.split(VERB).slice(1).join('');

/** Each need that is stated between two sections, with its line. */
export function statedNeeds(sections: Section[], lines: Line[]): (Pair & { line: number })[] {
  const find = finderOf(sections);
  const owners = sectionsByLine(sections, lines);

  /** `topic` is what a clause without a subject is about. */
  function inClause(clause: string, line: Line, topic: Section[]): Pair[] {
    const [left = '', ...rest] = clause.replace(DENIAL, '').split(VERB);
    const named = line.box ? [] : find([...namesIn(left), asName(left)]);
    const subjects = named.length > 0 ? named : topic;
    return rest.flatMap((verb, index) => {
      if (index % 2 === 1) return [];
      const right = (rest[index + 1] ?? '').replace(/^[:\s]*(?=\d)/, is(DEPENDS, verb) ? 'task ' : '');
      const titled = find([asName(right)]);
      // "(after T012)" states a need. "After Task 5 this can go" does not, nor does a step "Test it after Task 5".
      const isAside = hasWords(left)
        ? owners.has(line) && !(named[0] && isOnlyNames(left))
        : is('after|before', verb) && !titled[0] && !isOnlyNames(right);
      if (isAside && !is(DEPENDS, verb)) return [];
      const objects = [...find(namesIn(right)), ...titled];
      if (is(PRECEDES, verb)) return pairs(objects, subjects);
      return pairs(subjects, objects.length > 0 ? objects : (right.match(NAMES) ?? []));
    });
  }

  /** "US1 → US3 → US2". Among other words, an arrow may mean anything. */
  function inChain(text: string): Pair[] {
    const links = text.replace(/^[^→]*?: /, '').split(/→|-+>/);
    const chain = links.map((link) => (isOnlyNames(link) ? find(namesIn(link)) : []));
    return chain.flatMap((link, index) => pairs(link, chain[index - 1] ?? []));
  }

  let topic: Section[] = [];
  return lines.flatMap((line, at) => {
    const own = owners.get(line);
    if (line.text === '' || (own && line.shown)) return [];
    const text = line.text.slice(0, LONGEST_LINE).replace(/[*_`]/g, '').replace(REMARK, '');
    const [lead = '', verb = ''] = text.split(VERB, 2);
    // A line such as "Depends on: US1" goes on from the one above.
    if (own) topic = [own];
    else if (hasWords(lead) || is('after|before', verb)) topic = find(namesIn(lead.split(/:| [-–—] /)[0]));
    const clauses = verb ? text.split(CLAUSE_END) : [];
    const found = [...clauses.flatMap((clause) => inClause(clause, line, topic)), ...(own ? [] : inChain(text))];
    return found.map((pair) => ({ ...pair, line: at + 1 }));
  });
}
