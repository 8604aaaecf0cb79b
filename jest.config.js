export default {
  testEnvironment: 'node',
  // Jest's clean-up of globals between files can overflow the stack after the browser test.
  testEnvironmentOptions: { globalsCleanup: 'off' },
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } }] },
  // Most tests wait on other processes, so three files at a time pay off even on two cores.
  maxWorkers: 3,
  testTimeout: 120_000,
};
