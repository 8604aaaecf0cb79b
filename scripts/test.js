// Runs the suites that are named first, or else all, after installing their tools. The other arguments go to Jest.
import { execa } from 'execa';
import { SUITES } from '../test/suites.js';
import { installTools } from './install-test-tools.js';

const args = process.argv.slice(2);
const count = [...args, ''].findIndex((word) => !Object.hasOwn(SUITES, word));
const names = count > 0 ? args.slice(0, count) : Object.keys(SUITES);

await installTools(new Set(names.flatMap((name) => SUITES[name].tools)));
const jest = [
  'run',
  '--silent',
  'jest',
  '--',
  ...args.slice(count),
  ...names.map((name) => `--selectProjects=${name}`),
];
process.exitCode = (await execa('npm', jest, { stdio: 'inherit', reject: false })).exitCode ?? 1;
