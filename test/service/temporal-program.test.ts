import { readdirSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { temporalProgram } from '../../src/service/temporal-program.js';

let dir;
let env;

async function program(name, script = '') {
  const path = join(dir, 'bin', name);
  await writeFile(path, `#!/bin/sh\nPATH="${process.env.PATH}"\n${script}`, { mode: 0o755 });
  return path;
}

/** A stand-in for micromamba is always on PATH, so that nothing here can reach the network. */
const installer = (last = '') =>
  program('micromamba', `echo "$@" >>"${dir}/installs"; mkdir -p "$5/bin"; touch "$5/bin/temporal"; ${last}`);

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'gaffer-program-'));
  env = { PATH: join(dir, 'bin'), XDG_CACHE_HOME: join(dir, 'the cache') };
  await mkdir(env.PATH);
  await installer();
});
afterEach(() => rm(dir, { recursive: true }));

test('the named program comes first, then the one on PATH', async () => {
  const [named, onPath] = [await program('named'), await program('temporal')];
  expect(await temporalProgram({ ...env, GAFFER_TEMPORAL_CLI: named })).toBe(named);
  expect(await temporalProgram(env)).toBe(onPath);
});

test('a named program that is missing is an error that says how to get it', async () => {
  await expect(temporalProgram({ ...env, GAFFER_TEMPORAL_CLI: join(dir, 'nothing') })).rejects.toMatchObject({
    code: 'missing_program',
    message: expect.stringMatching(/GAFFER_TEMPORAL_CLI names .*nothing.*brew install temporal/),
  });
});

test('commands that race install it once, from conda-forge alone', async () => {
  const notices = [];
  const paths = await Promise.all([1, 2, 3].map(() => temporalProgram(env, (notice) => notices.push(notice))));
  expect(new Set(paths)).toEqual(new Set([join(env.XDG_CACHE_HOME, 'gaffer', 'temporal')]));
  expect(readFileSync(join(dir, 'installs'), 'utf8')).toMatch(/^.*--override-channels --channel conda-forge \S+\n$/);
  expect(notices).toHaveLength(1);
});

test('a failed installation gives its cause and leaves nothing to be mistaken for the program', async () => {
  await installer('echo "disk quota exceeded" >&2; exit 1');
  await expect(temporalProgram(env)).rejects.toThrow(/disk quota exceeded.*brew install temporal/s);
  expect(readdirSync(join(env.XDG_CACHE_HOME, 'gaffer'))).toEqual(['lock']);
});
