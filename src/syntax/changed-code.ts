// Which statements a change wrote. One that only moved, or was only laid out anew, is not among them.
import type { Edit } from '../domain/proof/crossing.js';
import { without } from '../domain/proof/roster.js';
import { type Body, keyOf, outline, type Statement } from './outline.js';
import { type Parsed, parse } from './parse.js';

export interface ChangedFile extends Parsed {
  bodies: Body[];
  /** Its new or edited statements, and the bodies that are new or whose statements are others than they were. */
  changed: Set<Statement | Body>;
  /** Of those statements, the ones that differ from the base's in more than their strings, and on which lines. */
  rewritten: Statement[];
  isNewLine(line: number): boolean;
  /** Whether the whole change leaves every function of the base as it was. */
  onlyAdds: boolean;
}

interface Entry {
  item: Statement | Body;
  /** From the most telling to the least. */
  keys: [string, string, string];
}

const statementsOf = (bodies: Body[]): Statement[] => bodies.flatMap(({ statements }) => statements);

const contentOf = ({ heading, statements }: Body): string =>
  `${heading}{${statements.map(({ key }) => key).join('\n')}}`;

const placeOf = (body: Body): string => `${body.owner?.bodies.indexOf(body)} ${body.owner?.key}\n${contentOf(body)}`;

function entriesOf({ path, bodies }: { path: string; bodies: Body[] }): Entry[] {
  const entry = (item: Entry['item'], key: string, { scope, owner, heading }: Body): Entry => {
    const branch = heading === undefined ? owner?.key : '';
    return { item, keys: [`${path}\n${scope}\n${branch}\n${key}`, `${scope}\n${key}`, key] };
  };
  return bodies.flatMap((body) => [
    entry(body, contentOf(body), body),
    ...body.statements.map((statement) => entry(statement, statement.key, body)),
  ]);
}

/** Where a statement now stands twice, the one in the old place is taken for the old one. */
function unmatched(after: Entry[], before: Entry[]): [Entry[], Entry[]] {
  let [fresh, gone] = [after, before];
  for (const level of [0, 1, 2] as const) {
    const key = ({ keys }: Entry) => keys[level];
    [fresh, gone] = [without(fresh, gone, key), without(gone, fresh, key)];
  }
  return [fresh, gone];
}

const apartFromStrings = ({ nodes }: Statement): string => keyOf(nodes.filter(({ type }) => !type.includes('string')));

/** The edited files that still exist. Undefined if one of them cannot be parsed. */
export async function changedCode(edits: Edit[]): Promise<ChangedFile[] | undefined> {
  const [before, after]: [Entry[][], (Parsed & { bodies: Body[]; oldLines: Set<string> })[]] = [[], []];
  for (const edit of edits) {
    const old = edit.before === undefined ? undefined : await parse(edit.path, edit.before);
    if (old) before.push(entriesOf({ ...old, bodies: outline(old) }));
    if (edit.after === undefined) continue;
    const parsed = await parse(edit.path, edit.after);
    if (!parsed) return undefined;
    after.push({ ...parsed, bodies: outline(parsed), oldLines: new Set(linesOf(edit.before ?? '')) });
  }
  const oldEntries = before.flat();
  const [fresh, gone] = unmatched(after.flatMap(entriesOf), oldEntries);
  const changed = new Set(fresh.map(({ item }) => item));
  // Branches that trade places under the same conditions have not merely moved.
  const places = new Set(oldEntries.flatMap(({ item }) => ('key' in item ? [] : placeOf(item))));
  for (const body of after.flatMap(({ bodies }) => bodies))
    if (body.owner && !changed.has(body.owner) && !places.has(placeOf(body))) changed.add(body);
  const reworded = new Set(gone.flatMap(({ item }) => ('key' in item ? apartFromStrings(item) : [])));
  const scopeOf = (item: Entry['item']) => ('key' in item ? item.body : item).scope;
  const oldScopes = new Set(oldEntries.map(({ item }) => scopeOf(item)));
  const scopes = [...changed, ...gone.map(({ item }) => item)].map(scopeOf);
  const onlyAdds = scopes.every((scope) => scope === '' || !oldScopes.has(scope));
  return after.map(({ oldLines, ...file }) => {
    const lines = linesOf(file.root.source);
    return {
      ...file,
      changed,
      onlyAdds,
      rewritten: statementsOf(file.bodies).filter((it) => changed.has(it) && !reworded.has(apartFromStrings(it))),
      isNewLine: (line) => !oldLines.has(lines[line - 1] ?? ''),
    };
  });
}

const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
