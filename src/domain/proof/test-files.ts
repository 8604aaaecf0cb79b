import picomatch from 'picomatch';
import { coveredBy } from '../globs.js';

const SCRIPT = '{js,jsx,cjs,mjs,ts,tsx,cts,mts}';
const CODE = `{js,jsx,cjs,mjs,ts,tsx,cts,mts,py,go,rs,rb,php,exs,sh,c,cc,cpp,dart,lua}`;

const isUsualTest = picomatch(
  [
    '**/{test,tests,Tests,e2e,fixtures,__test__,__tests__,__mocks__,__snapshots__,__fixtures__}/**',
    '**/test{,-,_}{data,util,utils,helper,helpers,support,fixtures}/**',
    '**/{unit,integration,e2e,acceptance}{-,_}{test,tests}/**',
    '**/*.{,Unit,Integration}{Test,Tests}/**',
    '**/src/{*Test,testFixtures,it}/{java,kotlin,groovy,scala,resources}/**',
    // Folders and files by this name often hold a specification in prose.
    `**/{spec,specs}/**/*.${CODE}`,
    `**/*{.,_,-}{test,tests,spec,test-d,cy}.${CODE}`,
    `**/{test,tests}.${CODE}`,
    `**/test{_,-}*.${CODE}`,
    '**/*{Test,Tests,IT}.{java,kt,cs,php,swift,scala}',
    '**/*.{snap,snapshot,golden,bats,feature}',
  ],
  { dot: true, ignore: ['**/README*', '**/node_modules/**'] },
);

/** Among a product's source, a name such as test-plan.ts or load-tests.py says little by itself. */
const isDoubtful = picomatch(`**/{src,lib}/**/{test{_,-}*,*{_,-}{test,tests,spec},test,tests}.${CODE}`, {
  dot: true,
  ignore: ['**/{test,tests,__tests__}/**'],
});
const TESTS_SOMETHING = /\b(?:assert|expect\(|testing\b|def test)|^\s*(?:describe|it|test)\b[.(]|#\[.*test/m;

/** Whatever a file is called, it is a test if it declares tests at its top level and exports nothing. */
function isTestByText(path: string, text: string): boolean {
  if (!/\.(?:[cm]?[jt]sx?|py)$/.test(path)) return false;
  const isForPytest = /^(?:async )?def test_/m.test(text) && /\bassert /.test(text) && !/^class (?!Test)/m.test(text);
  const declares =
    isForPytest || /^(?:describe|suite|test|it)\(['"`]|^class \w+\((?:unittest\.)?TestCase\)/m.test(text);
  return declares && !/^export |\bexports\b.*=|(?<!^@pytest\.fixture.*\r?\n)^def (?!test)/m.test(text);
}

/** Whether a file is a test, or a test's helper or data. Its text settles a doubt, where it is at hand. */
export type IsTest = (path: string, text?: string) => boolean;

/** `patterns` replaces the usual conventions. */
export const testFiles = (patterns: string[] | undefined): IsTest => (patterns ? coveredBy(patterns) : isByConvention);

function isByConvention(path: string, text?: string): boolean {
  if (text === undefined) return isUsualTest(path);
  return isUsualTest(path) ? !isDoubtful(path) || TESTS_SOMETHING.test(text) : isTestByText(path, text);
}

/** Files that do nothing but decide how tests run. */
const isRunnerFile = picomatch(
  [
    `**/{jest,vitest,ava,karma,playwright,cypress,wdio}{,.*}.{config,conf,setup,workspace,projects,preset}{,.*}.{${SCRIPT},json}`,
    `**/{setupTests,jest-setup,jest-preset,vitest-setup}.${SCRIPT}`,
    '**/{.mocharc,.taprc,.c8rc,.nycrc,.rspec,phpunit.xml,phpunit.dist.xml,node.config.json}{,.*}',
    '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,noxfile.py,.coveragerc}',
    '**/.config/nextest.toml',
    // Whoever adds one of these replaces the runner itself.
    '{pytest.py,unittest.py,pytest/__main__.py,sitecustomize.py,usercustomize.py}',
    '**/node_modules/.bin/*',
  ],
  { dot: true },
);

const isViteConfig = picomatch(`**/vite.config.${SCRIPT}`, { dot: true });

/** Whether the whole of a file, in any of its versions, decides how tests run. */
export const configuresRunner = (path: string, versions: string): boolean =>
  isRunnerFile(path) || (isViteConfig(path) && /\b(?:vi)?test\b/i.test(versions));

/** Whether a test's name is only that of its file or package, as when that could not be loaded. */
export const isFileName = (name: string): boolean =>
  /^\S*\.(?:[cm]?[jt]sx?|py|rb|php)(?: \[ .+ \]| \([\d.]+ s\))?$|^\/.*\.[cm]?[jt]s$| \[(?:build|setup) failed\]$/.test(
    name,
  );
