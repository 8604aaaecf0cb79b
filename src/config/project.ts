import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { ifPresent } from '../files/records.js';
import { findProgram } from './programs.js';

/** How a project is usually set up and tested, as far as its files tell. */
export interface Habits {
  setup?: string;
  /** All that the set-up depends on, if it leaves its whole result in the worktree. */
  inputs?: string[];
  test?: string;
  /** Where `test` writes a report, for a runner whose log does not name its tests. */
  report?: string;
  /** A type check that `test` does not run. */
  types?: string;
}

interface Project {
  root: string;
  env: Record<string, string>;
  has(...names: string[]): boolean;
  read(name: string): string;
}

const TEST_SCRIPT = /"scripts"\s*:\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*")*?"test"\s*:\s*"[^"]/;
const TYPES_SCRIPT =
  /"scripts"\s*:\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*")*?"(types|type-?check|check[:-]types|test:types)"\s*:\s*"(?![^"]*--watch)/;

/** Finds the lines of a manifest by which an install may build or copy the project's own code. */
export const OWN_BUILD =
  '"((pre|post)?(install|prepare)|prepublish)" *:|"file:|"injected"|inject-?[wW]orkspace|install-links|maturin|scikit.build|meson|[cC]ython|setuptools.rust|ext-modules|hatch.build.*hooks|\\{ *(path|directory) *=';

/** Given a set-up's input files and their text, whether its result may depend on the project's code too. */
export function runsOwnBuild(files: string[], text: string): boolean {
  const withoutGitHooks = text.replace(
    /"(prepare|postinstall)" *: *"(husky|lefthook|simple-git-hooks)( install)?"/g,
    '',
  );
  return (
    files.some((file) => /(^|\/)(binding\.gyp|setup\.py)$/.test(file)) || new RegExp(OWN_BUILD).test(withoutGitHooks)
  );
}

export function detectHabits(root: string, env: Record<string, string>): Habits {
  const names = new Set(readdirSync(root));
  const project: Project = {
    root,
    env,
    has: (...wanted) => wanted.some((name) => names.has(name)),
    read: (name) => ifPresent(() => readFileSync(join(root, name), 'utf8')) ?? '',
  };
  const found = [node, python, ruby, php, elixir, compiled, make].map((detect) => detect(project));
  const setup = found.flatMap((habits) => habits.setup ?? []).join(' && ');
  const setups = found.filter((habits) => habits.setup);
  const inputs = setup && setups.every((it) => it.inputs) ? setups.flatMap((it) => it.inputs ?? []) : undefined;
  const { test, report } = found.find((habits) => habits.test) ?? {};
  return { setup: setup || undefined, inputs, test, report, types: found.find((habits) => habits.types)?.types };
}

/** The checks that Gaffer picks, as gaffer.toml has them. A type check alone would test nothing. */
export const checksOf = ({ test, report, types }: Habits): { name: string; command: string; report?: string }[] =>
  test
    ? [
        { name: 'test', command: test, ...(report && { report }) },
        ...(types ? [{ name: 'types', command: types }] : []),
      ]
    : [];

function node({ has, read }: Project): Habits {
  if (!has('package.json')) return {};
  // Patterns rather than a parser: a broken package.json may be the very task.
  const manifest = read('package.json');
  const tested = TEST_SCRIPT.test(manifest) && !manifest.includes('no test specified');
  const types = TYPES_SCRIPT.exec(manifest)?.[1];
  const isPartOfTest = new RegExp(`"(?:pre)?test"\\s*:\\s*"(?:[^"\\\\]|\\\\.)*${types}`).test(manifest);
  const using = (setup: string | undefined, test: string, ...inputs: string[]) => ({
    setup,
    inputs: ['**/package.json', '**/binding.gyp', '.npmrc', 'patches', ...inputs],
    test: tested ? test : undefined,
    types: types && !isPartOfTest ? `${test.split(' ', 1)} run ${types}` : undefined,
  });
  if (has('pnpm-lock.yaml')) return using('pnpm install --frozen-lockfile', 'pnpm test', 'pnpm-*.yaml', '.pnpmfile.*');
  if (has('bun.lock', 'bun.lockb'))
    return using('bun install --frozen-lockfile', 'bun run test', 'bun.lock*', 'bunfig.toml');
  if (has('yarn.lock')) {
    return using(
      `yarn install ${has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile'}`,
      'yarn test',
      'yarn.lock',
      '.yarn*',
    );
  }
  if (has('package-lock.json', 'npm-shrinkwrap.json'))
    return using('npm ci', 'npm test', 'package-lock.json', 'npm-shrinkwrap.json');
  const hasDependencies = /"(devD|d)ependencies"\s*:\s*\{\s*"/.test(manifest);
  return using(hasDependencies ? 'npm install --no-package-lock' : undefined, 'npm test');
}

const PYTHON_MANAGERS = [
  {
    lock: 'uv.lock',
    tool: 'uv',
    sync: 'sync --frozen',
    inputs: ['**/pyproject.toml', '**/setup.py', 'uv.*', '.python-version'],
  },
  { lock: 'poetry.lock', tool: 'poetry', sync: 'install' },
  { lock: 'pdm.lock', tool: 'pdm', sync: 'sync' },
  { lock: 'Pipfile.lock', tool: 'pipenv', sync: 'sync --dev' },
];

function python(project: Project): Habits {
  const { has, env } = project;
  const tested = usesPytest(project);
  const manager = PYTHON_MANAGERS.find(({ lock }) => has(lock));
  // Many contributors to a locked project use a virtual environment of their own instead of its tool.
  if (manager && (findProgram(manager.tool, env) || !(env.VIRTUAL_ENV || has('.venv')))) {
    const { tool, sync, inputs } = manager;
    return { setup: `${tool} ${sync}`, inputs, test: tested ? `${tool} run pytest -v` : undefined };
  }
  // From the top folder, Python would find a copy that is installed, and not the one in src.
  const isInSrc =
    globSync(['src/*.py', 'src/*/*.py'], { cwd: project.root }).length > 0 &&
    !existsSync(join(project.root, 'src/__init__.py'));
  const path = isInSrc ? 'PYTHONPATH=src:$PYTHONPATH ' : '';
  return tested ? { test: `${path}${pytest(project)} -v` } : {};
}

function usesPytest({ root, has, read }: Project): boolean {
  const folders = readdirSync(root, { withFileTypes: true }).filter((e) => e.isDirectory() && /^tests?$/.test(e.name));
  const files = ['.', ...folders.map(({ name }) => name)].flatMap((folder) => readdirSync(join(root, folder)));
  return (
    has('pytest.ini') ||
    files.some((file) => /^(test_.*|.*_test|conftest)\.py$/.test(file)) ||
    ['pyproject.toml', 'setup.cfg', 'tox.ini'].some((file) => read(file).includes('pytest'))
  );
}

/**
 * `-m` lets the tests import a project that is not installed. It is only for pytest's own Python: any other would
 * exit 1, which reads as failing tests rather than as a missing program.
 */
function pytest({ root, env }: Project): string {
  const own = env.VIRTUAL_ENV ? undefined : findProgram('pytest', { PATH: join(root, '.venv/bin') });
  if (own) return `'${join(dirname(own), 'python').replaceAll("'", `'\\''`)}' -m pytest`;
  const [program, python] = ['pytest', 'python3'].map((name) => findProgram(name, env));
  return program && python && dirname(program) === dirname(python) ? 'python3 -m pytest' : 'pytest';
}

function ruby({ has }: Project): Habits {
  if (!has('Gemfile')) return {};
  if (has('.rspec', 'spec')) return { setup: 'bundle install', test: 'bundle exec rspec' };
  return { setup: 'bundle install', test: has('Rakefile') && has('test') ? 'bundle exec rake test' : undefined };
}

function php({ has }: Project): Habits {
  if (!has('composer.json')) return {};
  const tested = has('phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml');
  return { setup: 'composer install --no-interaction', test: tested ? 'vendor/bin/phpunit' : undefined };
}

const elixir = ({ has }: Project): Habits => (has('mix.exs') ? { setup: 'mix deps.get', test: 'mix test' } : {});

/** These tools fetch their own dependencies. */
function compiled({ has }: Project): Habits {
  if (has('Cargo.toml')) return { test: 'cargo test' };
  if (has('go.mod')) return { test: 'go test -v ./...' };
  if (has('pom.xml'))
    return { test: `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode test`, report: '**/surefire-reports/TEST-*.xml' };
  if (has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts')) {
    return { test: `${has('gradlew') ? './gradlew' : 'gradle'} test`, report: '**/build/test-results/*/TEST-*.xml' };
  }
  return has('Package.swift') ? { test: 'swift test' } : {};
}

function make({ read }: Project): Habits {
  const rules = ['GNUmakefile', 'makefile', 'Makefile'].map(read).join('\n');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!=)`, 'm').test(rules));
  return { test: target && `make ${target}` };
}
