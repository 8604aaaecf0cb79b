// A probe in each language. It needs no package, changes no result, and touches the disk only the first time it runs.
import { attributesOf, type Body, type Statement } from './outline.js';
import type { Language, Node, Parsed } from './parse.js';
import { inserting, type Splice, spliced } from './splice.js';

export interface Site {
  ids: number[];
  body: Body;
  /** The probe goes before this. Absent in an empty body. */
  statement?: Statement;
}

interface Setting {
  dir: string;
  /** Tells this file's helper from those of the other files in its package. */
  id: number;
  /** How many probes there are in all. */
  count: number;
}

/** In the other languages nothing runs as a file is loaded, so one is taken for loaded when any of its functions runs. */
export const LOADS_VISIBLY = new Set<Language>(['javascript', 'python', 'go']);

interface Dialect {
  call(id: number): string;
  /** What goes at the file's end. */
  helper?: string;
  /** The helper and the probe of the file itself, where they go further up. */
  opening?(root: Node, first: Node, probe: string): Splice[];
  /** What goes around an expression that stands for a body. */
  around(probe: string): [string, string];
}

function dialectOf(language: Language, { dir, id: file, count }: Setting): Dialect {
  const folder = JSON.stringify(`${dir}/`);
  const name = `_gaffer${file}`;
  const call = (id: number) => `${name}(${id})`;
  switch (language) {
    case 'javascript':
      return {
        call,
        helper: `function ${name}(id) { if (${name}[id]) return; ${name}[id] = true; try { (globalThis.process.getBuiltinModule ? globalThis.process.getBuiltinModule('fs') : eval('require')('fs')).mkdirSync(${folder} + id); } catch (_) {} }`,
        opening: (_, first, probe) => [inserting(first.start, `;${probe};`)],
        around: (probe) => [`(${probe}, `, ')'],
      };
    case 'python':
      return {
        call,
        opening: (_, first, probe) => [
          inserting(
            first.start,
            `def ${name}(id, ran=set(), mark=__import__("os").mkdir):\n    if id not in ran:\n        ran.add(id)\n        try:\n            mark(${folder} + "%d" % id)\n        except OSError:\n            pass\n${probe}\n`,
          ),
        ],
        around: (probe) => [`(${probe} or (`, '))'],
      };
    case 'go':
      return {
        call,
        helper: `var ${name}ran [${count}]uint32\nfunc ${name}(id int) { if ${name}atomic.CompareAndSwapUint32(&${name}ran[id], 0, 1) { ${name}os.Mkdir(${folder}+${name}strconv.Itoa(id), 0777) } }`,
        opening: (root, _, probe) => [
          inserting(
            root.parts[0]?.end ?? 0,
            `; import (${name}os "os"; ${name}strconv "strconv"; ${name}atomic "sync/atomic")`,
          ),
          inserting(root.source.length, `\nfunc init() { ${probe} }`),
        ],
        around: (probe) => [`{ ${probe}; `, ' }'],
      };
    case 'rust':
      return {
        call: (id) =>
          `{ #[allow(warnings)] fn gaffer() { extern crate std as s; static RAN: s::sync::Once = s::sync::Once::new(); RAN.call_once(|| { let _ = s::fs::create_dir(${JSON.stringify(`${dir}/${id}`)}); }) } gaffer() }`,
        around: (probe) => [`{ ${probe}; `, ' }'],
      };
    case 'java':
      return {
        call: (id) => `Gaffer${file}.ran(${id})`,
        helper: `final class Gaffer${file} { static final boolean[] RAN = new boolean[${count}]; static void ran(int id) { if (!RAN[id]) { RAN[id] = true; new java.io.File(${folder} + id).mkdir(); } } }`,
        around: (probe) => [`{ ${probe}; return `, '; }'],
      };
  }
}

export function withProbes(file: Parsed, sites: Site[], setting: Setting): string {
  const { language, root } = file;
  const dialect = dialectOf(language, setting);
  const [openings, closings]: [Splice[], Splice[]] = [[], []];
  // Outer bodies first, so that what is opened last is closed first.
  for (const { ids, body, statement } of sites.toSorted((a, b) => a.body.node.start - b.body.node.start)) {
    const probe = ids.map(dialect.call).join('; ');
    const { node, form } = body;
    if (form === 'file') openings.push(...(dialect.opening?.(root, (statement ?? body).node, probe) ?? []));
    else if (form === 'block') openings.push(inBlock(language, node, statement?.node, probe));
    else {
      const [open, close] = form === 'expression' ? dialect.around(probe) : [`{ ${probe}; `, ' }'];
      openings.push(inserting(node.start, isValueOfSwitch(node) ? `${open}yield ` : open));
      closings.unshift(inserting(endOfCode(node), close));
    }
  }
  const helper = inserting(root.source.length, `\n${dialect.helper ?? ''}\n`);
  return spliced(file, [...closings, ...openings, helper]);
}

/** A statement with no semicolon takes in the comment behind it. */
const endOfCode = (node: Node): number =>
  node.descendants().findLast((it) => it.children.length === 0 && !it.isComment && !it.parent?.isComment)?.end ??
  node.end;

/** In Java's `x = switch (y) { case 1 -> value; }`. */
const isValueOfSwitch = ({ type, parent }: Node): boolean =>
  type === 'expression_statement' &&
  parent?.type === 'switch_rule' &&
  !/block|_body$|_group$/.test(parent.parent?.parent?.parent?.type ?? '');

function inBlock(language: Language, block: Node, statement: Node | undefined, probe: string): Splice {
  if (language === 'python') {
    // A function may have nothing but its docstring.
    if (!statement) return inserting(block.parts.at(-1)?.end ?? block.end, `; ${probe}`);
    const indent = block.source.slice(block.source.lastIndexOf('\n', statement.start - 1) + 1, statement.start);
    return inserting(statement.start, indent.trim() ? `${probe}; ` : `${probe}\n${indent}`);
  }
  // With no semicolon after the statement before it, a name would run on from there.
  const text = language === 'javascript' ? `;${probe}; ` : `${probe}; `;
  if (!statement) return inserting(block.end - 1, text);
  if (statement.type === 'explicit_constructor_invocation') return inserting(statement.end, text);
  return inserting((attributesOf(statement)[0] ?? statement).start, text);
}
