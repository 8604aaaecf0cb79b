// Parts a change into its code and its tests, so that each can be run with the base's other half.
import { filesRunBy, isPathOf, isTestScript, wordsIn } from './commands.js';
import { type Declared, declaredIn, essenceOf, mayDeclareTests } from './declarations.js';
import { graftDoctests } from './doctests.js';
import { inSourceOf } from './in-source.js';
import { graftOf, testCommandsIn } from './manifests.js';
import { Renames } from './renames.js';
import { graftRust, testPartOf } from './rust.js';
import { isSettings } from './source-files.js';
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
  /** Laid over the change, this gives it the base's lint, type and coverage settings, and leaves its tests. */
  settings: Overlay;
  /** The tests of the base that the change edits, moves or deletes, and whatever it touches that decides how they run. */
  edited: string[];
  /** Files that had no tests on the base. */
  added: string[];
  /** Whether the base's tests could fare differently without the change's. */
  isInDoubt: boolean;
  /** Whether that doubt ends with the test files that the change touches, since no other can feel them. */
  isContained: boolean;
  /** The tests, or for a source file its tests' part, on both sides. */
  tests: Edit[];
  /** The files that are neither wholly tests, nor settings of what judges the work. */
  code: Edit[];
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
  const crossing: Omit<Crossing, 'isInDoubt' | 'isContained'> = {
    baseTests: new Map(),
    newTests: new Map(),
    settings: new Map(),
    edited: [],
    added: [],
    tests: [],
    code: [],
  };
  const roleOf = rolesIn(change);
  const staysAsItIs = whatTheBaseCannotSpeakFor(change);
  const rust = edits.filter(({ path }) => path.endsWith('.rs'));
  const roles = new Map(edits.map((edit) => [edit, roleOf(edit)]));
  crossing.code = edits.filter((edit) => !roles.get(edit));
  const renames = new Renames(crossing.code.map(withoutRustTests), edits);
  const heirs = testsThatFollow(edits, roles, renames);

  for (const edit of edits) {
    const { path, before, after } = edit;
    const role = roles.get(edit);
    const graft = graftOf(path, commands);
    const inSource = inSourceOf(path, `${before}${after}`);
    let restored: 'other' | { text: string } | undefined;
    let isNew = false;

    if (role === 'settings') {
      restored = 'other';
    } else if (role === 'test') {
      const old = heirs.has(edit) ? heirs.get(edit) : before;
      const followed = old && after ? renames.follow(old, after) : old;
      if (followed === before) restored = 'other';
      else if (followed !== undefined) restored = ifDiffers(followed, after ?? '');
      isNew = old === undefined;
      crossing.newTests.set(path, 'other');
      crossing.tests.push({ path, before: followed, after });
    } else if (role === 'runner') {
      restored = 'other';
      crossing.newTests.set(path, 'other');
    } else if (graft) {
      restored = ifDiffers(graft(after ?? '', before ?? ''), after ?? '');
      if (restored && before !== undefined) crossing.newTests.set(path, { text: graft(before, after ?? '') });
    } else if (inSource && after !== undefined) {
      const old = renames.follow(before ?? '', after);
      const part = { path, before: inSource.partOf(old), after: inSource.partOf(after) };
      if (part.before === part.after) continue;
      crossing.tests.push(part);
      if (before) crossing.newTests.set(path, { text: inSource.graft(before, after) });
      restored = ifDiffers(inSource.graft(after, old), after);
      isNew = !part.before;
    } else if (rust.includes(edit)) {
      const old = before && after ? renames.follow(before, after) : before;
      const part = { path, before: old && testPartOf(old), after: after && testPartOf(after) };
      const differs = (part.before ?? '') !== (part.after ?? '');
      if (differs) crossing.tests.push(part);
      if (differs && before && after) crossing.newTests.set(path, { text: graftRust(before, after) });
      const wanted = differs ? baseTestsFor({ ...edit, before: old }, rust) : (part.after ?? '');
      const documented = after && graftDoctests(after, old ?? '');
      restored = documented === undefined ? undefined : ifDiffers(graftRust(documented, wanted), after ?? '');
      isNew = !part.before && !wanted && documented === after;
      if (differs && !restored && !isNew) crossing.edited.push(path);
    }

    if (!restored || staysAsItIs(edit)) continue;
    if (role === 'settings' || role === 'runner' || (graft && !role)) crossing.settings.set(path, restored);
    if (role === 'settings') continue;
    crossing.baseTests.set(path, restored);
    crossing[isNew ? 'added' : 'edited'].push(path);
  }
  const reached = commandsReached(change).join('\n');
  const isolates = ISOLATES_FILES.test(reached) && !SHARES_A_PROCESS.test(reached);
  const isHarmless = (path: string) => isolates && RUNS_BY_ITSELF.test(path);
  const isShared = ({ path, before = '' }: Edit) => !mayDeclareTests(path) || /\bexports?\b/.test(before);
  return {
    ...crossing,
    isInDoubt: crossing.edited.length > 0 || !crossing.added.every(isHarmless),
    isContained: [...crossing.edited, ...crossing.added].every(isHarmless) && !crossing.tests.some(isShared),
  };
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

const withoutRustTests = (edit: Edit): Edit =>
  edit.path.endsWith('.rs')
    ? { ...edit, before: graftRust(edit.before ?? '', ''), after: graftRust(edit.after ?? '', '') }
    : edit;

/**
 * Where the code moves too, a test or a fixture that moves is put back in its new place, since the old one leads to
 * nothing. Answers with the base's text for each new place, and with none for each old one.
 */
function testsThatFollow(edits: Edit[], roles: Map<Edit, Role>, { moves }: Renames): Map<Edit, string | undefined> {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const pairs = [...moves].map((paths) => paths.flatMap((path) => byPath.get(path) ?? []));
  const heirs = new Map<Edit, string | undefined>();
  const movesCode = pairs.some(([old]) => old && !roles.get(old));
  for (const [old, heir] of pairs) {
    if (!old || !heir || roles.get(heir) !== 'test') continue;
    const isData = old.before === heir.after && declaredIn(heir.path, heir.after ?? '').length === 0;
    if (movesCode && roles.get(old) === 'test') heirs.set(old, undefined).set(heir, old.before);
    // Tests that follow it look in the new place, and any others in the old.
    else if (isData) heirs.set(heir, old.before);
  }
  return heirs;
}

type Role = 'test' | 'runner' | 'settings' | undefined;

/** Tells the files that are wholly a test, or wholly the configuration of a runner or of another judge. */
function rolesIn(change: ChangeToPart) {
  const { basePaths, isTest } = change;
  const { programs, loaded } = filesRunBy(commandsReached(change));
  return ({ path, before, after }: Edit): Role => {
    const isAmong = (words: string[]) => words.some((word) => isPathOf(word, path));
    if (configuresRunner(path, `${before} ${after}`)) return 'runner';
    if (isTest(path, `${before}\n${after}`) || (isAmong(programs) && isTestScript(path, before ?? after ?? '')))
      return 'test';
    if (isSettings(path)) return 'settings';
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
