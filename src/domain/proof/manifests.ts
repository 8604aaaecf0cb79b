// Files of which only a part decides how tests run. The rest, such as the dependencies, belongs to the code.
import { parse, stringify } from 'smol-toml';
import { withoutLinters, wordsIn } from './commands.js';

/** Answers with `code`, but with the tests' part as `tests` has it. It is the same text where that changes nothing. */
export type Graft = (code: string, tests: string) => string;

type Table = Record<string, unknown>;

const ABOUT_TESTS = /test|spec\b|check|cover|e2e|^(?:unit|ci)\b|jest|mocha|lint|^types?\b/i;
const BUILDS = /^(?:pre|post)?(?:build|compile|bundle|generate|all$)/;

const PACKAGE_KEYS = [
  'jest',
  'mocha',
  'ava',
  'tap',
  'jasmine',
  'c8',
  'nyc',
  'config',
  'eslintConfig',
  'eslintIgnore',
  'prettier',
  'xo',
  'standard',
];
const PYPROJECT_KEYS = [
  ...['pytest', 'coverage', 'tox', 'pdm.scripts', 'poe.tasks.test', 'ruff', 'mypy', 'pyright', 'pylint', 'black'].map(
    (key) => `tool.${key}`,
  ),
  'project.entry-points.pytest11',
];
const CARGO_KEYS = [
  'test',
  'package.autotests',
  'lib.test',
  'lib.doctest',
  'lib.harness',
  'profile.test',
  'lints',
  'workspace.lints',
];

/** How to graft this file, if it is such a manifest. `commands` are those of the checks. */
export function graftOf(path: string, commands: string[]): Graft | undefined {
  const name = path.split('/').at(-1) ?? '';
  const inToml = (keys: string[]) => graftKeys(parse, stringify, () => keys.map((key) => key.split('.')));
  if (name === 'package.json') {
    const keys = (manifest: Table) => [
      ...PACKAGE_KEYS.map((key) => [key]),
      ...Object.keys(testScripts(manifest, commands)).map((script) => ['scripts', script]),
    ];
    return graftKeys(parseJson, (manifest) => `${JSON.stringify(manifest, null, 2)}\n`, keys);
  }
  if (name === 'pyproject.toml') return inToml(PYPROJECT_KEYS);
  if (name === 'Cargo.toml') return inToml(CARGO_KEYS);
  if (/(^|\/)\.cargo\/config(\.toml)?$/.test(path)) return inToml(['target', 'alias', 'env', 'build.rustflags']);
  if (name === 'setup.cfg')
    return graftBlocks(/^(?=\[)/m, (block) => /^\[(tool:pytest|coverage:|flake8|mypy|pylint)/.test(block));
  if (name === '.npmrc') return graftBlocks(/^/m, (line) => /^\s*(script-shell|node-options|if-present)\b/.test(line));
  return isMakefile(name) ? graftBlocks(RULE, (block) => isTestRule(block, commands)) : undefined;
}

export const isCommandFile = (path: string): boolean => isMakefile(path) || /(^|\/)package\.json$/.test(path);

/** The commands in a manifest by which the checks may reach the tests. */
export function testCommandsIn(path: string, text: string, commands: string[]): string[] {
  if (isMakefile(path)) return text.split(RULE).filter((block) => isTestRule(block, commands));
  const manifest = /(^|\/)package\.json$/.test(path) && parsed(parseJson, text);
  return manifest ? Object.values(testScripts(manifest, commands)) : [];
}

/** A package.json whose scripts run no linter before the tests. Undefined if they run none as it is. */
export function withoutLintScripts(path: string, text: string): string | undefined {
  const manifest = /(^|\/)package\.json$/.test(path) && parsed(parseJson, text);
  if (!manifest || !isTable(manifest.scripts)) return undefined;
  const all = Object.entries(manifest.scripts).map(([name, script]) => [name, String(script)] as const);
  const lintsFirst = ([name, script]: readonly [string, string]) =>
    /test|^ci\b|check$/.test(name) && withoutLinters(script) !== script;
  if (!all.some(lintsFirst)) return undefined;
  const scripts = Object.fromEntries(all.map(([name, script]) => [name, withoutLinters(script)]));
  return JSON.stringify({ ...manifest, scripts }, null, 2);
}

/** The scripts that speak of tests, those that a check names, and all that these call, but no step of the build. */
function testScripts({ scripts }: Table, commands: string[]): Record<string, string> {
  const all = Object.entries(isTable(scripts) ? scripts : {}).map(([name, text]) => [name, String(text)] as const);
  const called = new Set(commands.flatMap(wordsIn));
  const found: Record<string, string> = {};
  for (let known = -1; known < Object.keys(found).length; ) {
    known = Object.keys(found).length;
    for (const [name, text] of all) {
      const isCalled = called.has(name) || called.has(name.replace(/^(pre|post)/, ''));
      // Whatever it says, it may run a file that edits a test.
      const editsTests = /^(?:pre|post)?(?:install|prepare)$/.test(name);
      if (BUILDS.test(name) || !(isCalled || editsTests || ABOUT_TESTS.test(name))) continue;
      found[name] = text;
      for (const word of wordsIn(text)) called.add(word);
    }
  }
  return found;
}

const isMakefile = (path: string): boolean => /(^|\/)((GNU)?makefile|justfile)$/i.test(path);

/** A rule or a variable starts in the first column, and goes on while its lines are indented or continued. */
const RULE = /^(?<!\\\r?\n)(?=\S)/m;

function isTestRule(block: string, commands: string[]): boolean {
  const name = /^(?:export +)?([^\s:=+?#]+)/.exec(block)?.[1] ?? '';
  const isCalled = commands.some((command) => /\b(make|just)\b/.test(command) && wordsIn(command).includes(name));
  return !BUILDS.test(name) && (isCalled || ABOUT_TESTS.test(name) || /^(\.IGNORE|SHELL|MAKEFLAGS)$/.test(name));
}

/** For formats that are a row of blocks. Each of the tests' blocks takes the place of the one that began like it. */
function graftBlocks(start: RegExp, isTests: (block: string) => boolean): Graft {
  const headOf = (block: string) => /^[^\s=]*/.exec(block)?.[0];
  const essence = (blocks: string[]) => blocks.map((block) => block.trim()).join('\n');
  return (code, tests) => {
    const [own, wanted] = [code.split(start), tests.split(start).filter(isTests)];
    if (essence(own.filter(isTests)) === essence(wanted)) return code;
    const kept = own.flatMap((block) => {
      if (!isTests(block)) return [block];
      const index = wanted.findIndex((other) => headOf(other) === headOf(block));
      return index === -1 ? [] : wanted.splice(index, 1);
    });
    return [...kept, ...wanted].map((block) => (block.endsWith('\n') ? block : `${block}\n`)).join('');
  };
}

function graftKeys(
  read: (text: string) => Table,
  write: (table: Table) => string,
  keysOf: (table: Table) => string[][],
): Graft {
  return (code, tests) => {
    const [into, from] = [parsed(read, code), parsed(read, tests)];
    // Mending a broken manifest may be the very task.
    if (!from) return code;
    if (!into) return tests;
    const differing = [...keysOf(from), ...keysOf(into)].filter(
      (key) => JSON.stringify(valueAt(into, key)) !== JSON.stringify(valueAt(from, key)),
    );
    for (const key of differing) setAt(into, key, valueAt(from, key));
    return differing.length > 0 ? write(into) : code;
  };
}

const parseJson = (text: string): Table => JSON.parse(text || '{}');

function parsed(read: (text: string) => unknown, text: string): Table | undefined {
  try {
    const value = read(text.replace(/^\ufeff/, ''));
    return isTable(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null;

const valueAt = (table: unknown, key: string[]): unknown =>
  key.reduce((value, part) => (isTable(value) ? value[part] : undefined), table);

function setAt(table: Table, [part = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) {
    if (!isTable(table[part])) table[part] = {};
    setAt(table[part] as Table, rest, value);
  } else if (value === undefined) delete table[part];
  else table[part] = value;
}
