// Where a change's code gets probes.
import type { Place } from '../domain/proof/proof.js';
import type { ChangedFile } from './changed-code.js';
import { isErrorBranch, onlyReportError } from './errors.js';
import { type Body, isFunction, type Statement } from './outline.js';
import { LOADS_VISIBLY, type Site, withProbes } from './probe-text.js';

export interface Probe extends Place {
  id: number;
  /** `top` is changed code outside any function. `loaded` is no changed code: it only shows that its file is used. */
  of: 'function' | 'top' | 'loaded';
}

export interface Probed {
  probes: Probe[];
  /** The text of each probed file. A probe that runs makes a folder, named by its id, in `dir`. */
  texts(dir: string): Map<string, string>;
}

/** The branches that only report an error are excused, unless they are all that the change has. */
export function probe(files: ChangedFile[]): Probed {
  const probed = place(files, true);
  return probed.probes.length > 0 ? probed : place(files, false);
}

function place(files: ChangedFile[], excuses: boolean): Probed {
  const probes: Probe[] = [];
  const planned = files.flatMap((file) => {
    const add = (of: Probe['of'], line: number) => probes.push({ id: probes.length, file: file.path, line, of }) - 1;
    const [top, ...inner] = file.bodies;
    if (!top) return [];
    const sites: Site[] = inner.flatMap((body) =>
      stretchesOf(body, file, excuses).map((statement) => {
        const line = (statement?.node ?? (body.heading === undefined ? body.node : body.node.parent))?.line ?? 1;
        return { ids: [add('function', line)], body, statement: statement ?? body.statements[0] };
      }),
    );
    const edited = top.statements.find((it) => file.changed.has(it));
    // A function that ran shows that its file was loaded.
    const isTopChanged = sites.length === 0 && top.statements.length > 0 && (edited || file.changed.has(top));
    const witnesses = LOADS_VISIBLY.has(file.language) ? [top] : inner.filter(({ heading }) => heading !== undefined);
    if ((sites.length === 0 && !isTopChanged) || witnesses.length === 0) return [];
    const id = add(isTopChanged ? 'top' : 'loaded', edited?.node.line ?? 1);
    for (const body of witnesses) {
      const [statement] = body.statements;
      const site = sites.find((it) => it.body === body && it.statement === statement);
      if (site) site.ids.push(id);
      else sites.push({ ids: [id], body, statement });
    }
    return { file, id, sites };
  });
  return {
    probes,
    texts: (dir) =>
      new Map(
        planned.map(({ file, id, sites }) => [file.path, withProbes(file, sites, { dir, id, count: probes.length })]),
      ),
  };
}

/** Whether the probes showed a changed statement to run. One in an excused branch has no probe to show it. */
export function hasRun(statement: Statement, file: ChangedFile, missed: Place[]): boolean {
  const lines = missed.flatMap((it) => (it.file === file.path ? it.line : []));
  // Only a function that ran shows that its file was loaded.
  if (statement.body.form === 'file') return lines.length === 0;
  const start = stretchesOf(statement.body, file).findLast((it) => it && it.node.start <= statement.node.start);
  return start !== undefined && !lines.includes(start.node.line);
}

const LEAVES = /^(?:return|throw|raise|break|continue|goto|panic)\b/;
const mayLeave = ({ bodies, key }: Statement) => LEAVES.test(key) || bodies.some((it) => it.heading === undefined);

/**
 * The first changed statement of each stretch that runs from end to end. A body that changed in another way, as by
 * losing a statement, has one stretch with no first statement.
 */
function stretchesOf(body: Body, { changed, language }: ChangedFile, excuses = true): (Statement | undefined)[] {
  const { statements, heading } = body;
  // An empty catch still does something: it swallows the error.
  const doesNothing = heading === undefined && statements.length === 0 && body.node.parent?.type !== 'catch_clause';
  if (doesNothing || (excuses && isErrorBranch(body))) return [];
  const starts: Statement[] = [];
  let [isCovered, isExcused] = [false, false];
  for (const [index, statement] of statements.entries()) {
    // A function's declaration may be hoisted from where nothing runs. Its body has probes of its own.
    const runs = body.form === 'expression' || !isFunction(statement.node, language);
    if (runs && changed.has(statement) && !isCovered) {
      starts.push(statement);
      isCovered = true;
    }
    if (!mayLeave(statement)) continue;
    isCovered = false;
    // What follows the last way out is a branch too.
    isExcused = excuses && statements.length - index <= 3 && onlyReportError(statements.slice(index + 1));
    if (isExcused) break;
  }
  return starts.length === 0 && changed.has(body) ? [undefined] : starts;
}
