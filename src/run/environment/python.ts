import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { namesIn } from '../../files/records.js';
import { isVirtualEnvironment, projectPath } from './checkout-paths.js';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg'];
const PRINT_SITES = 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")';
/** A module and its place, as setuptools' finders and the `editables` package write them. */
const MAPPING = /['"]([\w.]+)['"][:,] (['"])(\/.*?)\2/g;

/** The folders, relative to the checkout, from which an editable install makes Python import the project. */
export async function editablePaths(checkout: string, env: Record<string, string>): Promise<string[]> {
  const folders = (await readdir(checkout, { withFileTypes: true }))
    .filter((entry) => !entry.isFile())
    .map((entry) => join(checkout, entry.name));
  const environments = [...folders, env.VIRTUAL_ENV ?? []].flat().filter(isVirtualEnvironment);
  const isPython = [checkout, ...folders].some((folder) => MANIFESTS.some((name) => existsSync(join(folder, name))));

  const reported = await Promise.all(isPython ? ['python3', 'python'].map((name) => sitesOf(name, checkout, env)) : []);
  const sites = new Set([...reported.flat(), ...environments.flatMap(sitesIn)]);
  const paths = (await Promise.all([...sites].map(importRoots))).flat();
  return [...new Set(paths.flatMap((path) => projectPath(checkout, path) ?? []))];
}

/** A Python that is missing or broken imports nothing. The folder decides which one a version manager runs. */
const sitesOf = (python: string, cwd: string, env: Record<string, string>): Promise<string[]> =>
  promisify(execFile)(python, ['-c', PRINT_SITES], { cwd, env, timeout: 30_000 }).then(
    ({ stdout }) => stdout.split('\n').filter(Boolean),
    () => [],
  );

const sitesIn = (environment: string): string[] =>
  namesIn(join(environment, 'lib'))
    .filter((name) => /^py(thon|py)\d/.test(name))
    .map((name) => join(environment, 'lib', name, 'site-packages'));

/** Like Python, this passes over what it cannot read. */
async function importRoots(site: string): Promise<string[]> {
  const roots: string[] = [];
  for (const name of (await readdir(site).catch(() => [])).sort()) {
    const isFinder = /^_+editable_.*\.py$/.test(name);
    if (!isFinder && !/\.(pth|egg-link)$/.test(name)) continue;
    const text = await readFile(join(site, name), 'utf8').catch(() => '');
    roots.push(...(isFinder ? mappedRoots(text) : listedRoots(text, site)));
  }
  return roots;
}

const listedRoots = (text: string, site: string): string[] =>
  text
    .split('\n')
    .filter((line) => /^(?!#|import\s|\.\.?\/?\s*$)\S/.test(line))
    .map((line) => resolve(site, line.trimEnd()));

/** `a.b` at /src/a/b is imported from /src. */
const mappedRoots = (text: string): string[] =>
  [...text.matchAll(MAPPING)].map(([, module = '', , path = '']) =>
    resolve(path.replace(/\/__init__\.py$/, ''), ...module.split('.').map(() => '..')),
  );
