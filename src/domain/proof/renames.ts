// A test may follow a name or a file that the change renames. The base's tests are then put back with the new names.
import type { Edit } from './crossing.js';

/** A name, a dotted name or a path. */
const RUN = /[\w$@./:]+(?:-[\w./]+)*/g;
const WORD = /[\w$]+/g;
const STRING_OR_WORD = /(["'`])(?:(?!\1)[^\\\n]|\\.)*\1|[\w$]+/g;
const STRING_OR_COMMENT = /(["'`])(?:(?!\1)[^\\\n]|\\.)*\1|\/\/.*|\/\*[\s\S]*?\*\/|^\s*#.*/gm;
/** A name of these kinds is a value, or part of what a test claims. */
const SAYS_SOMETHING =
  /^(?:\d|assert|expect|to[A-Z]|(?:not|deep|strict)*equal|(?:not|ok|throws|rejects|skip|only|true|false|null|nil|none|undefined|return|if)$)/i;

/** More pairs of files or lines than this are not looked through. */
const MOST_PAIRS = 250_000;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];
const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const minus = (these: string[], those: string[]) => these.filter((word) => !those.includes(word));

/** A name that the code only uses, such as that of another error, is not the code's to rename. */
const DECLARATION =
  /(?:\b(?:function\*?|def|fn|func(?: \([^)\n]*\))?|class|struct|enum|trait|interface|type|const|let|var|mod|package) +|\bexports\.)([\w$]+)|^([\w$]+) *[:=]|^[ \t]+(?:[\w<>[\]]+ )*([\w$]+)\([^()\n]*\)[^;(){}\n]*\{/gm;

/** Each line of one of these begins with a name that it declares. */
const MEMBERS = /^(?:const|var) \($[\s\S]*?^\)|\b(?:enum \w+|struct(?: \w+)?) \{$[^}]*/gm;

function declaredOnlyIn(code: string, other: string): Set<string> {
  const known = new Set(wordsOf(other));
  const names = [...code.matchAll(DECLARATION)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  for (const block of code.match(MEMBERS) ?? []) names.push(...(block.match(/(?<=^[ \t]+(?:pub )?)\w+/gm) ?? []));
  return new Set(names.filter((name) => !known.has(name) && !SAYS_SOMETHING.test(name)));
}

export class Renames {
  /** From the old path of each file that moved, to its new one. */
  readonly moves = new Map<string, string>();
  readonly #gone: Set<string>;
  readonly #fresh: Set<string>;

  /** `code` is the change without its tests, and `edits` all of it. */
  constructor(code: Edit[], edits: Edit[]) {
    const [before = '', after = ''] = (['before', 'after'] as const).map((side) =>
      code.map((edit) => (edit[side] ?? '').replace(STRING_OR_COMMENT, ' ')).join('\n'),
    );
    this.#gone = declaredOnlyIn(before, after);
    this.#fresh = declaredOnlyIn(after, before);

    const linesOf = (text = '') => new Set(text.split('\n').flatMap((line) => line.trim() || []));
    const added = edits.filter((it) => it.before === undefined).map((it) => ({ ...it, lines: linesOf(it.after) }));
    const deleted = edits.filter((it) => it.after === undefined);
    for (const { path, before } of deleted.length * added.length > MOST_PAIRS ? [] : deleted) {
      const lines = [...linesOf(before)];
      const heir =
        added.find((it) => it.after === before && nameOf(it.path) === nameOf(path)) ??
        added.find((it) => it.after === before) ??
        added.find((it) => nameOf(it.path) === nameOf(path)) ??
        added.find((it) => 2 * lines.filter((line) => it.lines.has(line)).length >= Math.max(1, lines.length));
      if (heir) this.moves.set(path, added.splice(added.indexOf(heir), 1)[0]?.path ?? '');
    }
  }

  /** The base's text of a test, with the new names and paths that the change's text gives it, and nothing else. */
  follow(before: string, after: string): string {
    if (this.#gone.size === 0 && this.moves.size === 0) return before;
    const [old, now] = [before.split('\n'), after.split('\n')];
    const [known, kept] = [new Set(old), new Set(now)];
    const written = now.filter((line) => !known.has(line));
    if (written.length * old.filter((line) => !kept.has(line)).length > MOST_PAIRS) return before;
    const names = new Map<string, string>();
    const followed = old.map((line) =>
      kept.has(line) ? line : (written.find((other) => this.#isRenamed(line, other, names)) ?? line),
    );
    // For the lines that were also laid out anew, or edited in another way.
    return followed.join('\n').replace(STRING_OR_WORD, (word) => names.get(word) ?? word);
  }

  /** If so, `names` learns what became of each name. */
  #isRenamed(line: string, other: string, names: Map<string, string>): boolean {
    if (line.replace(RUN, '_') !== other.replace(RUN, '_')) return false;
    const [strings, otherStrings] = [line, other].map((text) => wordsOf(text.match(STRING_OR_COMMENT)?.join() ?? ''));
    const others = other.match(RUN) ?? [];
    const learnt = new Map<string, string>();
    const isFollowing = (line.match(RUN) ?? []).every((run, index) => {
      const [from, to] = [wordsOf(run), wordsOf(others[index] ?? '')];
      if (run === others[index] || this.#isMoved(run, others[index] ?? '')) return true;
      if (run.replace(WORD, '_') !== others[index]?.replace(WORD, '_')) return false;
      return from.every((word, at) => {
        const name = to[at] ?? '';
        if (word === name) return true;
        const isLiteral = strings?.includes(word) && otherStrings?.includes(name) && !/patch|spyOn|mock/.test(line);
        const isConsistent = (names.get(word) ?? learnt.get(word) ?? name) === name;
        learnt.set(word, name);
        return this.#gone.has(word) && this.#fresh.has(name) && isConsistent && !isLiteral;
      });
    });
    if (isFollowing) for (const [from, to] of learnt) names.set(from, to);
    return isFollowing;
  }

  /** Whether one path has become the other by a file's move. */
  #isMoved(path: string, other: string): boolean {
    const [from, to] = [wordsOf(path), wordsOf(other)];
    const [lost, won] = [minus(from, to), minus(to, from)];
    if ([...lost, ...won].some((word) => SAYS_SOMETHING.test(word))) return false;
    if (lost.length + won.length === 0) return this.moves.size > 0 && from.join() === to.join() && path.includes('./');
    return [...this.moves].some(([was, is]) => {
      const [old, now] = [wordsOf(was), wordsOf(is)];
      return from.some((word) => old.includes(word)) && minus(lost, old).length + minus(won, now).length === 0;
    });
  }
}
