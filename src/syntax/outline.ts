// A file as bodies of statements, which is all that probes and mutants need to know of a language's shape.
import type { Language, Node, Parsed } from './parse.js';

/** A file's top level, a function's body, or a branch or loop within a function. */
export interface Body {
  node: Node;
  /** A `block` can take another statement. The other two are what stands in a block's place. */
  form: 'file' | 'block' | 'statement' | 'expression';
  statements: Statement[];
  /** Of a function's body: the function's name and parameters. */
  heading?: string;
  /** The headings of the functions around it, its own included. */
  scope: string;
  owner?: Statement;
}

export interface Statement {
  node: Node;
  body: Body;
  /** Its nodes, but for those in its own bodies. */
  nodes: Node[];
  bodies: Body[];
  /** The text of those nodes, without layout, comments and types. */
  key: string;
}

const anyOf = (types: string) => new Set(types.split(' '));

const FUNCTIONS: Record<Language, Set<string>> = {
  javascript: anyOf(
    'function_declaration function_expression generator_function generator_function_declaration arrow_function method_definition',
  ),
  python: anyOf('function_definition lambda'),
  go: anyOf('function_declaration method_declaration func_literal'),
  rust: anyOf('function_item closure_expression'),
  java: anyOf('method_declaration constructor_declaration compact_constructor_declaration lambda_expression'),
};

const BLOCKS = anyOf('block statement_block constructor_body');
const CASES = anyOf(
  'switch_case switch_default expression_case type_case communication_case default_case switch_block_statement_group',
);
/** The block of one of these holds definitions or cases, or is worked out by the compiler. */
const HOLDS_NO_STATEMENTS = anyOf('class_definition match_statement const_block const_item static_item');

/** What only a compiler reads. */
const NEVER_RUNS: Record<Language, Set<string>> = {
  javascript: anyOf(
    'hash_bang_line empty_statement type_annotation type_parameters type_arguments type_alias_declaration interface_declaration ambient_declaration function_signature',
  ),
  python: anyOf('future_import_statement type'),
  go: anyOf('package_clause import_declaration'),
  rust: anyOf('use_declaration extern_crate_declaration attribute_item inner_attribute_item empty_statement'),
  java: anyOf('package_declaration import_declaration module_declaration'),
};

export const isFunction = (node: Node, language: Language): boolean => FUNCTIONS[language].has(node.type);

/** A docstring, or a directive such as "use strict". */
const isBareString = ({ type, parts }: Node): boolean =>
  type === 'expression_statement' && parts.length === 1 && parts[0]?.type === 'string';

/** The attributes that stand above an item or a statement in Rust. */
export function attributesOf(node: Node): Node[] {
  const siblings = node.parent?.children ?? [];
  const before = siblings.slice(0, siblings.indexOf(node));
  const from = before.findLastIndex((other) => other.type !== 'attribute_item' && !other.isComment) + 1;
  return before.slice(from).filter(({ isComment }) => !isComment);
}

export const isTestInSource = (node: Node): boolean =>
  node.type.endsWith('_item')
    ? attributesOf(node).some(({ text }) => /^#\[(?:cfg\((?:all\()?|(?:\w+::)*(?:rs)?)test\b/.test(text))
    : node.type === 'if_statement' && node.child('condition')?.text === '(import.meta.vitest)';

/** Python's way to write an interface: the bodies are there for the grammar's sake. */
function isOnlyDeclared(node: Node): boolean {
  const isMarked = node.parts.some(
    ({ type, text }) => type === 'decorator' && /\b(?:overload|abstractmethod)$/.test(text),
  );
  const isProtocol = () => /\bProtocol\b/.test(node.parent?.parent?.child('superclasses')?.text ?? '');
  if (!isMarked && !(node.type === 'function_definition' && isProtocol())) return false;
  const statements = (node.child('definition') ?? node).child('body')?.parts ?? [];
  return statements.every((it) => isBareString(it) || /^(?:\.\.\.|pass|raise NotImplementedError\b.*)$/s.test(it.text));
}

function neverRuns(node: Node, language: Language): boolean {
  if (node.isComment || NEVER_RUNS[language].has(node.type) || isBareString(node)) return true;
  if (language === 'python' && isOnlyDeclared(node)) return true;
  if (node.type === 'mod_item' && !node.child('body')) return true;
  if (node.type !== 'import_statement' && node.type !== 'export_statement') return isTestInSource(node);
  const declared = node.child('declaration');
  return node.children[1]?.type === 'type' || (declared !== undefined && neverRuns(declared, language));
}

/** Only its type tells whether such a lambda in Java returns a value, so no block can be made of it. */
const MAY_BE_VOID = anyOf('method_invocation assignment_expression object_creation_expression update_expression');

function formOf(node: Node, language: Language, isInFunction: boolean): Body['form'] | undefined {
  const { type, field, parent } = node;
  if (!parent || !node.isNamed) return undefined;
  if (field === 'body' && isFunction(parent, language)) {
    const isConst = parent.children.some((it) => it.type === 'function_modifiers' && /\bconst\b/.test(it.text));
    if (isConst || (language === 'java' && MAY_BE_VOID.has(type))) return undefined;
    return BLOCKS.has(type) ? 'block' : 'expression';
  }
  if (!isInFunction || HOLDS_NO_STATEMENTS.has(parent.type)) return undefined;
  if (BLOCKS.has(type) || CASES.has(type)) return 'block';
  if (parent.type === 'match_arm' && field === 'value') return 'expression';
  const isBranch =
    /^(?:else_clause|switch_rule)$/.test(parent.type) ||
    (/^(?:consequence|alternative|body)$/.test(field ?? '') && parent.type !== 'labeled_statement');
  return isBranch && /_statement$|^if_expression$/.test(type) ? 'statement' : undefined;
}

function statementNodesOf({ node, form }: Body): Node[] {
  if (form === 'statement' || form === 'expression') return [node];
  const from = CASES.has(node.type) ? node.children.findLastIndex(({ type }) => type === ':') + 1 : 0;
  return node.children
    .slice(from)
    .flatMap((child) => (child.type === 'statement_list' ? child.children : child))
    .filter(({ isNamed, type }) => isNamed && type !== 'label');
}

/** What a formatter may add or drop: a semicolon, a block's braces, or a last comma that makes no tuple. */
function isLayout({ type, parent, start }: Node): boolean {
  if (type === '{' || type === '}') return parent?.type.endsWith('block') === true;
  if (type !== ',' || !parent) return type === ';' || type === '\n';
  const last = parent.children.findLast((it) => it.isNamed && !it.isComment);
  const isSingle = /^(?:tuple|expression_list|pattern_list)/.test(parent.type) && parent.children.length <= 4;
  return !isSingle && start > (last?.start ?? start);
}

export const keyOf = (nodes: Node[]): string =>
  nodes
    .filter((it) => (it.children.length === 0 || it.type === 'string_content') && it.text && !isLayout(it))
    .map(({ type, text }) => (/^(?:'|string_start|string_end)$/.test(type) ? text.replaceAll("'", '"') : text))
    .join(' ');

function headingOf(fn: Node, language: Language): string {
  const own = (node: Node): Node[] =>
    node.field === 'body' || neverRuns(node, language) ? [] : [node, ...node.children.flatMap(own)];
  const assignedTo = ['value', 'right'].includes(fn.field ?? '') ? fn.parent?.parts[0]?.text : '';
  return `${assignedTo} ${keyOf(fn.children.flatMap(own))}`;
}

/** Every body of a file, each before those within it. The first is its top level. */
export function outline({ root, language }: Parsed): Body[] {
  const bodies: Body[] = [];

  function readBody(node: Node, form: Body['form'], owner?: Statement): Body {
    const fn = node.field === 'body' && node.parent && isFunction(node.parent, language) ? node.parent : undefined;
    const heading = fn && headingOf(fn, language);
    const scope = (owner?.body.scope ?? '') + (heading ?? '');
    const body: Body = { node, form, statements: [], heading, scope, owner };
    bodies.push(body);
    const members = statementNodesOf(body);
    // A case's label is part of its switch.
    if (owner && CASES.has(node.type)) {
      for (const child of node.parts) if (child.end <= (members[0]?.start ?? node.end)) readNode(child, owner);
    }
    for (const member of members.filter((it) => !neverRuns(it, language))) {
      const statement: Statement = { node: member, body, nodes: [member], bodies: [], key: '' };
      if (form === 'block' && BLOCKS.has(member.type)) statement.bodies.push(readBody(member, 'block', statement));
      else for (const child of member.children) readNode(child, statement);
      statement.key = keyOf(statement.nodes);
      body.statements.push(statement);
    }
    return body;
  }

  function readNode(node: Node, statement: Statement): void {
    const form = formOf(node, language, statement.body.form !== 'file');
    if (form) statement.bodies.push(readBody(node, form, statement));
    else if (!neverRuns(node, language)) {
      statement.nodes.push(node);
      for (const child of node.children) readNode(child, statement);
    }
  }

  readBody(root, 'file');
  return bodies;
}
