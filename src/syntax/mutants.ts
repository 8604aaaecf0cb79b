// Small faults to put into the lines that a change wrote.
import type { Place, Survivor } from '../domain/proof/proof.js';
import { clip } from '../domain/text.js';
import type { ChangedFile } from './changed-code.js';
import { logs, onlyReportError } from './errors.js';
import type { Statement } from './outline.js';
import type { Language, Node } from './parse.js';
import { hasRun } from './probes.js';
import { replacing, type Splice, spliced } from './splice.js';

export interface Mutant extends Survivor {
  /** The whole file. */
  text: string;
  /** Its line has a more telling one. */
  isSpare: boolean;
  /** It lies in a new function that none of the base's calls, so only the change's own tests can notice it. */
  isOutOfOldReach: boolean;
}

interface Fault {
  splice: Splice;
  change: string;
}

type Operator = (node: Node, language: Language, statement: Statement) => Fault[];

const shown = ({ text }: Node): string => clip(text.replace(/\s+/g, ' '), 40);
const swap = (node: Node, text: string): Fault => ({
  splice: replacing(node, text),
  change: `${shown(node)} to ${text}`,
});
const isOperator = ({ isNamed, parent }: Node): boolean =>
  !isNamed && /^(?:binary|comparison|boolean)_(?:expression|operator)$/.test(parent?.type ?? '');

const swapping =
  (pairs: Record<string, string>): Operator =>
  (node) => {
    const other = isOperator(node) && pairs[node.type];
    return other ? [swap(node, other)] : [];
  };

const shiftBoundary = swapping({ '<': '<=', '<=': '<', '>': '>=', '>=': '>' });

const changeArithmetic: Operator = (node, ...rest) =>
  node.parent?.parts.some(({ type }) => type.includes('string'))
    ? []
    : swapping({ '+': '-', '-': '+', '*': '/', '/': '*' })(node, ...rest);

/** The condition stays in the text, since Go does not compile a variable that is not used. */
const forceCondition: Operator = (node, language) => {
  const isCondition = node.field === 'condition' && /^(?:if_|elif_|ternary_)/.test(node.parent?.type ?? '');
  if (!isCondition || node.type.startsWith('let_')) return [];
  const forced = language === 'python' ? ['False and', 'True or'] : ['false &&', 'true ||'];
  return forced.map((prefix, isTrue) => ({
    splice: replacing(node, `(${prefix} (${node.text}))`),
    change: `the condition to ${Boolean(isTrue)}`,
  }));
};

const dropOperand: Operator = (node) => {
  const [left, right] = node.parts;
  const isLogical = node.children.some((child) => isOperator(child) && /^(?:&&|\|\||and|or)$/.test(child.type));
  if (!isLogical || !left || !right) return [];
  const keeping = (kept: Node, dropped: Node) => ({
    splice: replacing(node, kept.text),
    change: `without ${shown(dropped)}`,
  });
  return [keeping(left, right), keeping(right, left)];
};

const OTHER_TRUTH: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };
/** Without types, all that can be done to any value is to lose it. */
const NOTHING: Partial<Record<Language, string>> = { javascript: 'undefined', python: 'None' };

const returnAnother: Operator = (node, language, statement) => {
  if (node !== statement.node) return [];
  const isLast = statement.body.heading !== undefined && statement.body.statements.at(-1) === statement;
  const isValue = statement.body.form === 'expression' || (language === 'rust' && isLast);
  const returned = statement.nodes.find(({ type }) => /^return_(?:statement|expression)$/.test(type));
  const given = returned ? returned.parts[0] : isValue && node;
  const value = given && given.type === 'expression_list' && language === 'go' ? given.parts[0] : given;
  if (!value) return [];
  if (Object.hasOwn(OTHER_TRUTH, value.text)) return [swap(value, OTHER_TRUTH[value.text] ?? '')];
  if (/^\d{1,9}$/.test(value.text)) return [swap(value, String(Number(value.text) + 1))];
  if (/^(?:string|(?:interpreted_)?string_literal)$/.test(value.type))
    return [swap(value, value.text.length > 2 ? '""' : '"x"')];
  const nothing = NOTHING[language];
  return nothing && !/^(?:null|undefined|None)$/.test(value.text) ? [swap(value, nothing)] : [];
};

const dropStatement: Operator = (node, language, { node: own, body, bodies }) => {
  const isPlain = /^(?:expression|assignment|inc|dec)_statement$/.test(node.type) && bodies.length === 0;
  // In Python an assignment may be a declaration, and to lose that shows nothing.
  const declares = node.parts[0]?.type === 'assignment' && node.parts[0].parts[0]?.type === 'identifier';
  if (
    node !== own ||
    body.form !== 'block' ||
    !isPlain ||
    declares ||
    /^(?:return|assert|debug_assert)/.test(node.text)
  )
    return [];
  return [{ splice: replacing(node, language === 'python' ? 'pass' : ';'), change: `without ${shown(node)}` }];
};

/** The most telling first. */
const OPERATORS = [shiftBoundary, forceCondition, dropOperand, changeArithmetic, returnAnother, dropStatement];

/** A new method may be called by old code, as an override is. */
const isInPlainFunction = ({ body, node }: Statement): boolean =>
  body.scope !== '' && !node.ancestors.some(({ type }) => /class|method_de|^(?:impl|trait)_item$|^pair$/.test(type));

/** At most `most`, and a second for a line only once every line has one. None is in code that did not run. */
export function mutantsOf(files: ChangedFile[], most: number, missed: Place[]): Mutant[] {
  const onLine = new Map<string, number>();
  const all = OPERATORS.flatMap((operator) =>
    files.flatMap((file) =>
      file.rewritten
        .filter((it) => !logs(it) && !onlyReportError([it]) && hasRun(it, file, missed))
        .flatMap((statement) =>
          statement.nodes
            .filter(({ line }) => file.isNewLine(line))
            .flatMap((node) =>
              operator(node, file.language, statement).map((fault) => {
                const place = `${file.path}:${node.line}`;
                const turn = onLine.get(place) ?? 0;
                onLine.set(place, turn + 1);
                const isSpare = turn > 0 && operator !== shiftBoundary;
                const isOutOfOldReach = file.onlyAdds && isInPlainFunction(statement);
                return { ...fault, file, line: node.line, turn, isSpare, isOutOfOldReach };
              }),
            ),
        ),
    ),
  );
  return all
    .toSorted((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ file, splice, turn: _, ...mutant }) => ({ ...mutant, file: file.path, text: spliced(file, [splice]) }));
}
