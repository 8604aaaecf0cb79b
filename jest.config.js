const common = {
  testEnvironment: 'node',
  // Jest's clean-up of globals between files can overflow the stack after the browser test.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  runtime: '<rootDir>/test/world/jest-runtime.cjs',
  roots: ['<rootDir>/test'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
};

export default {
  projects: [
    // These import src/, and need no build and no server.
    { ...common, displayName: 'unit', testMatch: ['**/*.unit.test.ts'] },
    // These drive dist/, which the set-up builds again if the source has changed.
    { ...common, displayName: 'built', testMatch: ['**/!(*.unit).test.ts'], globalSetup: './scripts/fresh-build.js' },
  ],
  // Most tests wait on other processes, so three files at a time pay off even on two cores.
  maxWorkers: 3,
  // Jest keeps every file's modules, and a process that has grown is slow to fork.
  workerIdleMemoryLimit: '600MB',
  testTimeout: 180_000,
};
