import {
  Composer,
  Document,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type Scalar,
  visit,
} from 'yaml';
import { messageOf } from '../domain/errors.js';
import { inMiB, LIMITS } from '../domain/limits.js';
import { pasteDamage } from './text-file.js';
import { invalid, type KeyPath, type Locate, NOT_JSON, nestedTooDeep, quoted } from './validate.js';

/** What a value is charged, so that a bomb of empty lists ends quickly too. */
const BYTES_PER_VALUE = 32;
/** Parsing costs time and memory by the token. A task with every key takes about 100. */
const MOST_TOKENS = 200 * LIMITS.boardTasks;
const QUOTE_IT = 'Indent with spaces, and quote text that holds ": " or starts with a symbol.';

/** YAML in which every scalar is text, so that `0042`, `1.10` and `no` stay as typed. An empty key is left out. */
export function parseYaml(text: string, file: string, limit: number): { value: unknown; locate: Locate } {
  checkTokens(text, file);
  const lineCounter = new LineCounter();
  const at = (offset = 0) => `${file}:${lineCounter.linePos(offset).line}`;
  const composer = new Composer({
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    // The library compares every pair of keys.
    uniqueKeys: false,
    logLevel: 'error',
  });
  const [document = new Document(), second] = composer.compose(syntaxOf(text, lineCounter, at), true, text.length);
  if (second) throw invalid(at(second.range[0]), 'a second YAML document starts here. Keep one.');
  // An unknown tag is only a warning, but it drops a word: `command: !grep x`.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const line = text.split('\n')[lineCounter.linePos(error.pos[0]).line - 1] ?? '';
    // JSON is read as the YAML that it is, but YAML's terms would mean nothing to its writer.
    const { problem, advice } = /\.json$/i.test(file)
      ? NOT_JSON
      : { problem: `not valid YAML: ${error.message}`, advice: QUOTE_IT };
    throw invalid(at(error.pos[0]), `${problem}. ${pasteDamage(line) ?? advice}`);
  }

  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) throw invalid(at(range?.[0]), 'this key is repeated. Keep one.');
        seen.add(value);
      }
    },
    Pair: (_, { value }) => (isScalar(value) && value.value === null && !value.comment ? visit.REMOVE : undefined),
    Scalar(key, node, path) {
      const cut = node.type === 'PLAIN' && cutOff(text, node, path.at(-1));
      const dropped = cut ? `${quoted(cut)} as a comment` : node.tag === '!' && '"!" as a tag';
      if (dropped) throw invalid(at(node.range?.[0]), `YAML drops ${dropped}. Put the whole text in quotes.`);
      if (typeof key === 'number') node.value ??= node.source;
    },
  });
  return { value: expand(document, file, limit), locate: (path) => at(offsetOf(document.contents, path)) };
}

/** The rest of a value's line, if that is more likely the value than a comment: `#12`, `#ff0000`, `the # of rows`. */
function cutOff(text: string, { range, comment }: Scalar, parent: unknown): string | undefined {
  const [rest, gap, words] = (comment && /^([ \t]*)(#.*)/.exec(text.slice(range?.[1]))) || [];
  const isProse = isPair(parent) && /^(prompt|background)$/.test(String(parent.key));
  return rest && (/^#[^\s#]/.test(words ?? '') || (isProse && gap === ' ')) ? words : undefined;
}

/** The library's own first stage, stopped where the next would overflow the stack. */
function* syntaxOf(text: string, lineCounter: LineCounter, at: (offset: number) => string) {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > LIMITS.nesting) throw nestedTooDeep(at(parser.offset));
  }
  yield* parser.end();
}

function checkTokens(text: string, file: string): void {
  if (text.length < MOST_TOKENS) return;
  let tokens = 0;
  for (const _ of new Lexer().lex(text)) {
    if (++tokens <= MOST_TOKENS) continue;
    const limit = LIMITS.boardTasks.toLocaleString('en');
    throw invalid(file, `there are more entries than fit the limit of ${limit} tasks. Split the board.`);
  }
}

/** Aliases let a small file stand for a vast value, so the limit holds for what they expand to. */
function expand(document: Document, file: string, limit: number): unknown {
  let size = 0;
  let values = 0;
  try {
    const json = JSON.stringify(document.toJS({ maxAliasCount: LIMITS.boardTasks + 1 }), (_, value) => {
      if (typeof value === 'string') size += value.length;
      if (size > limit || ++values > limit / BYTES_PER_VALUE)
        throw new Error(`they expand past the limit of ${inMiB(limit)}`);
      return value;
    });
    return JSON.parse(json, (_, value) => value ?? undefined);
  } catch (error) {
    const [reason] = messageOf(error).split('\n');
    throw invalid(file, `its YAML aliases are refused: ${reason}. Write the values out, and quote a leading "*".`);
  }
}

/** Where the key is, or else the closest thing that holds it. */
function offsetOf(node: unknown, [key, ...rest]: KeyPath): number | undefined {
  const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
  const child = isSeq(node) && typeof key === 'number' ? node.items[key] : pair?.value;
  const start = pair?.key ?? child;
  return (rest.length > 0 ? offsetOf(child, rest) : undefined) ?? (isNode(start) ? start.range?.[0] : undefined);
}
