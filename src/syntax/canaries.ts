// Assertions made wrong. Each goes on calling what it called, so that one which the code has disarmed stays silent.
import { attributesOf, isFunction } from './outline.js';
import type { Language, Node, Parsed } from './parse.js';
import { inserting, replacing, type Splice } from './splice.js';

export interface Canary {
  /** The title of its test. Empty in a script that only asserts. */
  test: string;
  /** False in a helper, which may never be called. */
  isSure: boolean;
  /** The assertion as it was. */
  text: string;
  splice: Splice;
}

interface Wrong {
  /** Such as "assert.equal". */
  kind: string;
  splice: Splice;
}

const MOST_IN_A_FILE = 3;
const IN_HELPER = 9;
const OTHER = '"gaffer canary"';

const COMPARES =
  /(?:^|\.)(?:(?:deep|strict|deepStrict)?[eE]quals?|eql|is|same|assert(?:Dict|List|Tuple|Set|Sequence|MultiLine)?Equals?|assertIs|assertSame|toBe|toEqual|toStrictEqual|isEqualTo|Equal(?:Values)?)$/;
const AFFIRMS = /^(?:t\.)?(?:assert|(?:assert\.)?ok|true|truthy)$|(?:^|\.)assertTrue$/;
const DENIES = /^t\.fals[ey]$|(?:^|\.)assertFalse$/;
/** Chai's and Jest's `expect(value).matcher(…)`, and AssertJ's like of it. */
const FLUENT = /^(?:expect|assertThat)\(/;
const ASSERTS = /^(?:self\.|t\.|Assert(?:ions)?\.|require\.)?(?:assert|expect\(|is$|same$|\w*[eE]qual|ok$|tru|fals)/;

const IMPORTS_ASSERT = /^(?:import|const|let|var)\b[^(]*(?:from\s*|require\()['"](?:node:)?assert(?:\/strict)?['"]/;

/** What a file calls Node's `assert` and its functions, each with its usual name. */
function aliasesIn(root: Node): Map<string, string> {
  const names = root.parts.filter(({ text }) => IMPORTS_ASSERT.test(text)).flatMap((it) => it.descendants());
  return new Map(
    names.flatMap(({ type, text, parent }) => {
      if (type !== 'identifier' || text === 'require') return [];
      const member = /^(?:import_specifier|pair_pattern)$/.test(parent?.type ?? '') && parent?.parts[0]?.text;
      return [[text, member && !/^(?:strict|default)$/.test(member) ? `assert.${member}` : 'assert']];
    }),
  );
}

function wrongCall(call: Node, language: Language, aliases: Map<string, string>): Wrong | undefined {
  const list = call.child('arguments');
  if (!list) return undefined;
  const written = call.source.slice(call.start, list.start).replace(/\s/g, '');
  const callee = written.replace(/^[\w$]+/, (name) => aliases.get(name) ?? name);
  if (!ASSERTS.test(callee) || /\.not\./.test(callee)) return undefined;
  const isFluent = FLUENT.test(callee);
  const kind = isFluent ? callee.slice(callee.lastIndexOf(')') + 1) : callee;
  const [first, second] = list.parts;
  // A compiler may refuse other arguments, or miss the variables in them, so the wrong assertion is put in front.
  const inFront = (text: string) => ({ kind, splice: inserting(call.start, `${text}; `) });
  const instead = (node: Node | undefined, text: string) => node && { kind, splice: replacing(node, text) };

  if (COMPARES.test(kind)) {
    if (language === 'go') return inFront(`${callee}(${first?.text}, 0, 1)`);
    if (language === 'java') return inFront(isFluent ? `assertThat(0)${kind}(1)` : `${callee}(0, 1)`);
    return instead(isFluent ? first : second, OTHER);
  }
  if (isFluent && /^\.to(?:Match(?:Object|InlineSnapshot)|Contain|Be(?:Truthy|Null|Undefined))$/.test(kind))
    return instead(call, 'expect(0).toBe(1)');
  if (!AFFIRMS.test(kind) && !DENIES.test(kind)) return undefined;
  const wrong = String(DENIES.test(kind));
  if (language === 'java') return inFront(`${callee}(${wrong})`);
  return instead(first, language === 'python' ? String(Number(DENIES.test(kind))) : wrong);
}

const WRONG_MACROS: Record<string, string> = { assert: 'false', assert_eq: '0, 1', assert_ne: '0, 0' };
const FAILS_IN_GO = /^\{\s*t\.(?:Error|Fatal|Fail)/;

function madeWrong(node: Node, language: Language, aliases: Map<string, string>): Wrong | undefined {
  const [first] = node.parts;
  if (!first) return undefined;
  if (node.type === 'assert_statement') {
    const right = first.type === 'comparison_operator' && first.children[1]?.type === '==' && first.parts[1];
    if (right && !/\bANY\b/.test(first.text)) return { kind: 'assert ==', splice: replacing(right, OTHER) };
    return { kind: 'assert', splice: replacing(first, `${language === 'python' ? 'not ' : '!'}(${first.text})`) };
  }
  const condition = node.type === 'if_statement' && node.child('condition');
  if (condition) {
    const fails = language === 'go' ? FAILS_IN_GO : /^\{?\s*(?:throw|raise|process\.exit\([^0]|sys\.exit\([^0])/;
    if (!fails.test(node.child('consequence')?.text ?? '')) return undefined;
    const always = language === 'python' ? 'True or' : 'true ||';
    return { kind: 'if', splice: replacing(condition, `(${always} (${condition.text}))`) };
  }
  const macro = node.type === 'macro_invocation' && /^(?:block|expression_statement)$/.test(node.parent?.type ?? '');
  if (macro && Object.hasOwn(WRONG_MACROS, first.text))
    return { kind: first.text, splice: inserting(node.start, `${first.text}!(${WRONG_MACROS[first.text]}); `) };
  const isStatement =
    node.parent?.type === 'expression_statement' || (node.field === 'body' && language === 'javascript');
  return isStatement && /^(?:call|call_expression|method_invocation)$/.test(node.type)
    ? wrongCall(node, language, aliases)
    : undefined;
}

/** The title of the test that this function is, if it is one that runs. */
function titleOf(fn: Node, language: Language): string | undefined {
  const name = fn.child('name')?.text ?? '';
  if (language === 'javascript') {
    const call = fn.parent?.parent;
    const isTest = /^(?:it|test)(?:\.(?:concurrent|serial|each\b.*))?$/s.test(call?.child('function')?.text ?? '');
    return isTest ? fn.parent?.parts[0]?.text.slice(1, -1) : undefined;
  }
  const marks = [
    ...attributesOf(fn),
    ...fn.parts.filter(({ type }) => type === 'modifiers'),
    ...(fn.parent?.parts.filter(({ type }) => type === 'decorator') ?? []),
  ];
  const marked = (pattern: RegExp) => marks.some(({ text }) => pattern.test(text));
  if (marked(/skip|xfail|expectedFailure|should_panic|\[ignore|@Disabled|@Ignore/)) return undefined;
  return /^[tT]est/.test(name) || marked(/test\]|@(?:Parameterized)?Test\b/) ? name : undefined;
}

/** An assertion below one of these may never run, or may be meant to fail. */
const MAY_NOT_COUNT = /^(?:if_|try_|catch_|switch_|match_|expression_switch)/;

function* assertionsIn({ root, language }: Parsed, isTestFile: boolean) {
  const aliases = aliasesIn(root);
  for (const node of root.descendants()) {
    const wrong = madeWrong(node, language, aliases);
    if (!wrong) continue;
    const { ancestors } = node;
    const functions = ancestors.filter((it) => isFunction(it, language));
    const test = functions.find((it) => titleOf(it, language) !== undefined);
    if (!test && !isTestFile) continue;
    const within = ancestors.slice(0, ancestors.indexOf(test ?? functions[0] ?? root));
    const isUnsure = ({ type, text }: Node) =>
      MAY_NOT_COUNT.test(type) || (type === 'with_statement' && /^.*(?:[rR]aises|suppress)/.test(text));
    if (within.some(isUnsure)) continue;
    // The lower, the surer it is to run. A helper's assertions come last.
    const doubt = test
      ? within.filter((it) => /^(?:for|while)_/.test(it.type) || functions.includes(it)).length
      : IN_HELPER * functions.length;
    yield {
      ...wrong,
      doubt,
      text: node.text,
      test: test ?? functions[0] ?? root,
      title: (test && titleOf(test, language)) ?? '',
    };
  }
}

/** One for each of a few tests, of as many kinds as there are. */
export function canariesIn(file: Parsed, isTestFile: boolean): Canary[] {
  const found = [...assertionsIn(file, isTestFile)];
  // Beside tests, an assertion at the top level would only keep them from loading.
  const inTests = found.filter(({ title }) => title);
  const all = (inTests.length > 0 ? inTests : found).toSorted((a, b) => a.doubt - b.doubt);
  const sure = all.filter(({ doubt }) => doubt === all[0]?.doubt);
  const firstOfKind = sure.filter(({ kind }, index) => sure.findIndex((it) => it.kind === kind) === index);
  const chosen = new Map<Node, Canary>();
  for (const { test, title, text, splice, doubt } of [...firstOfKind, ...sure]) {
    if (chosen.size < MOST_IN_A_FILE && !chosen.has(test))
      chosen.set(test, { test: title, isSure: doubt < IN_HELPER, text, splice });
  }
  return [...chosen.values()];
}
