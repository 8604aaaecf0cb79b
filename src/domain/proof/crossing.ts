// Parts a change into its code and its tests, so that each can be run with the base's other half.
import { filesRunBy, isPathOf, isTestScript, wordsIn } from './commands.js';
import { type Declared, declaredIn, essenceOf } from './declarations.js';
import { graftDoctests } from './doctests.js';
import { graftOf, testCommandsIn } from './manifests.js';
import { graftRust, testPartOf } from './rust.js';
import { configuresRunner, type IsTest } from './test-files.js';

/** A file on the base and in the change. A side is undefined where the file does not exist. */
export interface Edit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** What a file is replaced with: the other commit's version, its absence included, or this text. */
export type Overlay = Map<string, 'other' | { text: string }>;

export interface Crossing {
  /** Laid over the change, this gives the base's tests on the change's code. */
  baseTests: Overlay;
  /** Laid over the base, this gives the change's tests on the base's code. */
  newTests: Overlay;
  /** The tests of the base that the change edits, moves or deletes, and whatever it touches that decides how they run. */
  edited: string[];
  /** Files that had no tests on the base. */
  added: string[];
  /** Whether the base's tests could fare differently without the change's. */
  isInDoubt: boolean;
  /** The tests, or for a source file its tests' part, on both sides. */
  tests: Edit[];
}

export interface ChangeToPart {
  edits: Edit[];
  /** The package.json and Makefile of the folders around the edits, changed or not. */
  manifests: Edit[];
  basePaths: string[];
  /** The checks' commands. */
  commands: string[];
  isTest: IsTest;
}

const PROJECT_FILE = /\/(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|pom\.xml)$/;

export function cross(change: ChangeToPart): Crossing {
  const { edits, commands } = change;
  const crossing: Omit<Crossing, 'isInDoubt'> = {
    baseTests: new Map(),
    newTests: new Map(),
    edited: [],
    added: [],
    tests: [],
  };
  const roleOf = rolesIn(change);
  const staysAsItIs = whatTheBaseCannotSpeakFor(change);
  const rust = edits.filter(({ path }) => path.endsWith('.rs'));

  for (const edit of edits) {
    const { path, before, after } = edit;
    const role = roleOf(edit);
    const graft = graftOf(path, commands);
    let restored: 'other' | { text: string } | undefined;
    let isNew = false;

    if (role) {
      restored = 'other';
      isNew = role === 'test' && before === undefined;
      crossing.newTests.set(path, 'other');
      if (role === 'test') crossing.tests.push(edit);
    } else if (graft) {
      restored = ifDiffers(graft(after ?? '', before ?? ''), after ?? '');
      if (restored && before !== undefined) crossing.newTests.set(path, { text: graft(before, after ?? '') });
    } else if (rust.includes(edit)) {
      const part = { path, before: before && testPartOf(before), after: after && testPartOf(after) };
      const differs = (part.before ?? '') !== (part.after ?? '');
      if (differs) crossing.tests.push(part);
      if (differs && before && after) crossing.newTests.set(path, { text: graftRust(before, after) });
      const wanted = differs ? baseTestsFor(edit, rust) : (part.after ?? '');
      const documented = after && graftDoctests(after, before ?? '');
      restored = documented === undefined ? undefined : ifDiffers(graftRust(documented, wanted), after ?? '');
      isNew = !part.before && !wanted && documented === after;
      if (differs && !restored && !isNew) crossing.edited.push(path);
    }

    if (!restored || staysAsItIs(edit)) continue;
    crossing.baseTests.set(path, restored);
    crossing[isNew ? 'added' : 'edited'].push(path);
  }
  const reached = commandsReached(change).join('\n');
  const isolates = ISOLATES_FILES.test(reached) && !SHARES_A_PROCESS.test(reached);
  const isHarmless = (path: string) => isolates && RUNS_BY_ITSELF.test(path);
  return { ...crossing, isInDoubt: crossing.edited.length > 0 || !crossing.added.every(isHarmless) };
}

/** A new test can silence or patch the others, unless the runner is known to keep each file apart. */
const ISOLATES_FILES = /\b(?:jest|vitest|ava|cargo)\b|\s--test(?![\w-])/;
const RUNS_BY_ITSELF = /[._-](?:test|spec)\.[cm]?[jt]sx?(?:\.snap)?$|(?:^|\/)tests\/\w+\.rs$/;
const SHARES_A_PROCESS = /\b(?:mocha|jasmine|tape|uvu|karma|bun test)\b|isolat/;

const commandsReached = ({ manifests, commands }: ChangeToPart): string[] => [
  ...commands,
  ...manifests.flatMap(({ path, before = '', after = '' }) =>
    [before, after].flatMap((text) => testCommandsIn(path, text, commands)),
  ),
];

const ifDiffers = (text: string, from: string) => (text === from ? undefined : { text });

/** Tells the files that are wholly a test, or wholly a runner's configuration. */
function rolesIn(change: ChangeToPart) {
  const { basePaths, isTest } = change;
  const { programs, loaded } = filesRunBy(commandsReached(change));
  return ({ path, before, after }: Edit): 'test' | 'runner' | undefined => {
    const isAmong = (words: string[]) => words.some((word) => isPathOf(word, path));
    if (configuresRunner(path, `${before} ${after}`)) return 'runner';
    if (isTest(path, `${before}\n${after}`) || (isAmong(programs) && isTestScript(path, before ?? after ?? '')))
      return 'test';
    // A go.mod takes its folder out of "go test ./...".
    const splitsOff = before === undefined && path.endsWith('/go.mod') && holdsAny(folderOf(path), basePaths);
    return splitsOff || isAmong(loaded) ? 'runner' : undefined;
  };
}

/** Taking away a new package's tests, or a new file that a check names, would only leave a runner with nothing to run. */
function whatTheBaseCannotSpeakFor({ edits, basePaths, commands }: ChangeToPart): (edit: Edit) => boolean {
  const named = new Set(commands.flatMap(wordsIn));
  const packages = edits
    .filter(({ path, before }) => before === undefined && PROJECT_FILE.test(path))
    .map(({ path }) => folderOf(path))
    .filter((folder) => !holdsAny(folder, basePaths));
  return ({ path, before }) =>
    before === undefined && (named.has(path) || packages.some((folder) => path.startsWith(folder)));
}

const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
const holdsAny = (folder: string, paths: string[]): boolean => paths.some((path) => path.startsWith(folder));

/**
 * The base's tests that belong in a Rust file: its own, or those of the deleted file that it takes over from. A test
 * that moved to another file word for word is left out, since the private function that it calls may have moved too.
 */
function baseTestsFor(edit: Edit, rust: Edit[]): string {
  const testsOf = (path: string, source = '') => declaredIn(path, source);
  const own = testsOf(edit.path, edit.after);
  const isHere = (test: Declared) => own.some(({ title }) => title === test.title);
  const source =
    edit.before ??
    rust.find(({ path, before, after }) => after === undefined && testsOf(path, before).some(isHere))?.before ??
    '';
  const gone = testsOf(edit.path, source).filter((test) => !isHere(test));
  if (gone.length === 0) return testPartOf(source);

  const elsewhere = new Set(
    rust.flatMap(({ path, after }) => (path === edit.path ? [] : testsOf(path, after).map(essenceOf))),
  );
  const moved = gone.filter((test) => elsewhere.has(essenceOf(test)));
  if (moved.length === testsOf(edit.path, source).length) return '';
  return moved.reduce((part, { body }) => part.replace(body, ''), testPartOf(source));
}

/** The lines of the change's tests that no test file had before, wherever they now lie. */
export function newLinesIn(tests: Edit[]): string[] {
  const linesOf = (text = '') => text.split('\n').map((line) => line.trim());
  const known = new Set(tests.flatMap(({ before }) => linesOf(before)));
  return tests.flatMap(({ after }) => linesOf(after)).filter((line) => line && !known.has(line));
}
