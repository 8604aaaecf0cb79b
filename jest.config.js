import { globSync } from 'tinyglobby';
import { SUITES } from './test/suites.js';

const common = {
  testEnvironment: 'node',
  // Jest's clean-up of globals between files can overflow the stack after the browser test.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
};

const taken = new Set();

function projectOf([displayName, { files }]) {
  const found = globSync(
    files.map((glob) => `test/${glob}.test.ts`),
    { cwd: new URL('.', import.meta.url) },
  );
  const testMatch = found.filter((file) => !taken.has(file)).map((file) => `<rootDir>/${file}`);
  for (const file of found) taken.add(file);
  // All but the unit tests drive dist/, which this builds again if the source has changed.
  const globalSetup = displayName === 'unit' ? undefined : './scripts/fresh-build.js';
  return { ...common, displayName, testMatch, globalSetup };
}

export default {
  projects: Object.entries(SUITES).map(projectOf),
  // Most tests wait on other processes, so three files at a time pay off even on two cores.
  maxWorkers: 3,
  // Jest keeps every file's modules, and a process that has grown is slow to fork.
  workerIdleMemoryLimit: '600MB',
  testTimeout: 180_000,
};
