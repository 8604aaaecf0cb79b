// Each test shows a false green with the submitter's environment as it is, and the true result with the worktree's.
import { readdirSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../../src/files/package.js';
import { editablePaths } from '../../../src/run/environment/python.js';
import { environmentIn } from '../../../src/run/environment/worktree.js';
import { folder, write } from '../../config/scratch.js';

const shell = { PATH: process.env.PATH, HOME: homedir() };
const run = ([program, ...args], cwd, env) => execa(program, args, { cwd, env, extendEnv: false, reject: false });

/** A checkout with the package `shop` under src, and an active virtual environment that holds a dependency. */
async function pythonCheckout() {
  const checkout = folder({ 'setup.py': '', 'src/shop/__init__.py': 'PRICE = 1', 'src/shop/old.py': '' });
  await execa('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: checkout });
  const env = { ...shell, PATH: `${checkout}/.venv/bin:${shell.PATH}`, VIRTUAL_ENV: `${checkout}/.venv` };
  const lib = join(checkout, '.venv/lib');
  const site = join(lib, readdirSync(lib)[0], 'site-packages');
  return { checkout, env, site: write(site, { 'dependency.py': '' }) };
}

const installs = {
  'a .pth file': (checkout) => ({ '_shop.pth': `${checkout}/src\n` }),
  'an egg-link': (checkout) => ({ 'shop.egg-link': `${checkout}/src\n.`, 'easy-install.pth': `${checkout}/src\n` }),
  // A stand-in with the same tables and the same fallback for submodules: not every Python comes with setuptools.
  "a finder like setuptools'": (checkout) => ({
    '__editable__.shop.pth': 'import __editable___shop_finder',
    '__editable___shop_finder.py': `
import os, sys
from importlib.machinery import PathFinder
MAPPING: dict = {'shop': '${checkout}/src/shop'}
NAMESPACES: dict = {}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == 'shop': return PathFinder.find_spec(name, [os.path.dirname(MAPPING['shop'])])
        if name.startswith('shop.'): return PathFinder.find_spec(name, [MAPPING['shop']])
sys.meta_path.append(Finder)`,
  }),
};

test.each(Object.keys(installs))('Python imports the worktree, despite an editable install by %s', async (kind) => {
  const { checkout, env, site } = await pythonCheckout();
  write(site, installs[kind](checkout));
  const editable = await editablePaths(checkout, env);
  expect(editable).toEqual(['src']);

  const check = async (files, code) => {
    const worktree = folder(files);
    const command = ['python', '-c', `import dependency, shop; ${code}`];
    expect((await run(command, worktree, env)).exitCode).toBe(0);
    return run(command, worktree, environmentIn({ worktree, checkout, env, editable }));
  };
  const priced = 'assert shop.PRICE == 1';
  expect(await check({ 'src/shop/__init__.py': 'PRICE = 1' }, priced)).toMatchObject({ exitCode: 0, stderr: '' });
  expect((await check({ 'src/shop/__init__.py': 'PRICE = 2' }, priced)).stderr).toContain('AssertionError');
  expect((await check({ 'src/shop/__init__.py': '' }, 'import shop.old')).stderr).toContain("named 'shop.old'");
  expect((await check({ 'src/store/__init__.py': '' }, priced)).stderr).toContain("named 'shop'");
});

test("an install is found in the checkout's idle .venv, and in an environment that is only on PATH", async () => {
  const { checkout, env, site } = await pythonCheckout();
  const other = folder({ 'pyproject.toml': '' });
  write(site, { 'a.pth': `# comment\n${checkout}/src\n${other}\n${checkout}/.venv/src/vendored\n` });
  expect(await editablePaths(checkout, { PATH: folder() })).toEqual(['src']);
  expect(await editablePaths(other, { ...shell, PATH: env.PATH })).toEqual(['.']);
});

test("the user's own sitecustomize still runs", async () => {
  const [checkout, worktree] = [folder(), folder()];
  const env = { ...shell, PYTHONPATH: folder({ 'sitecustomize.py': 'print("mine")' }) };
  const result = await run(
    ['python3', '-c', 'pass'],
    worktree,
    environmentIn({ worktree, checkout, env, editable: ['.'] }),
  );
  expect(result).toMatchObject({ stdout: 'mine', stderr: '' });
});

const crate = (price) =>
  folder({
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    'src/lib.rs': `#[test] fn price() { assert_eq!(${price}, 1); }`,
  });

test.each([
  ['CARGO_TARGET_DIR', (target) => ({ CARGO_TARGET_DIR: target })],
  ['its configuration', (target) => ({ CARGO_HOME: folder({ 'config.toml': `build.target-dir = "${target}"` }) })],
])('cargo tests the worktree, despite a target folder shared through %s', async (_, sharing) => {
  const [checkout, worktree] = [crate(1), crate(2)];
  // The worktree was made before the user's latest build.
  utimesSync(join(worktree, 'src/lib.rs'), 1, 1);
  const PATH = `${packageFile('.tools/bin')}:${process.env.PATH}`;
  const env = { ...process.env, PATH, CARGO_TARGET_DIR: undefined, ...sharing(folder()) };
  const command = ['cargo', 'test', '--offline'];
  expect((await run(command, checkout, env)).stdout).toContain('1 passed');
  expect((await run(command, worktree, env)).stdout).toContain('1 passed');

  const own = environmentIn({ worktree, checkout, env, editable: [] });
  expect((await run(command, worktree, own)).stdout).toContain('1 failed');
});
