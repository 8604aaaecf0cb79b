import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { GafferError, messageOf } from '../domain/errors.js';
import { packageFile } from '../files/package.js';
import { holderEnv, withLock } from '../process/lock.js';
import type { OnNotice } from './options.js';

const INSTALL_MS = 15 * 60_000;
const HOW_TO_GET =
  'Install it from https://docs.temporal.io/cli (with Homebrew: brew install temporal), ' +
  'then put it on PATH or name it in GAFFER_TEMPORAL_CLI.';

/** The path of Temporal's `temporal` program, if the machine or Gaffer's cache has one. */
export async function findTemporalProgram(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const named = env.GAFFER_TEMPORAL_CLI;
  const found = await locate(named || 'temporal', env);
  if (found) return found;
  if (named) {
    throw new GafferError('missing_program', `GAFFER_TEMPORAL_CLI names ${named}, which is no program. ${HOW_TO_GET}`);
  }
  const cached = join(await cacheFolder(env), 'temporal');
  return existsSync(cached) ? cached : undefined;
}

/** The same, but installed into Gaffer's cache if there is none. */
export async function temporalProgram(env: NodeJS.ProcessEnv, onNotice?: OnNotice): Promise<string> {
  const found = await findTemporalProgram(env);
  if (found) return found;

  const cache = await cacheFolder(env);
  const program = join(cache, 'temporal');
  try {
    await mkdir(cache, { recursive: true });
    await withLock(join(cache, 'lock'), async () => {
      if (!existsSync(program)) await install(program, env, onNotice);
    });
    return program;
  } catch (cause) {
    const message = `The temporal program could not be installed: ${messageOf(cause)}\n${HOW_TO_GET}`;
    throw new GafferError('missing_program', message, { cause });
  }
}

async function locate(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const { default: which } = await import('which');
  // Given an empty path, `which` would search this process's own.
  const found = await which(name, { path: env.PATH || '/usr/bin:/bin', nothrow: true });
  return found ? resolve(found) : undefined;
}

async function cacheFolder(env: NodeJS.ProcessEnv): Promise<string> {
  if (env.XDG_CACHE_HOME) return resolve(env.XDG_CACHE_HOME, 'gaffer');
  const { default: envPaths } = await import('env-paths');
  return envPaths('gaffer', { suffix: '' }).cache;
}

/** The program is one static file. It gets its name last, so an installation that was cut short is never used. */
async function install(program: string, env: NodeJS.ProcessEnv, onNotice?: OnNotice): Promise<void> {
  const { execa } = await import('execa');
  const run = execa({ env: { ...env, ...holderEnv() }, extendEnv: false, stdin: 'ignore', timeout: INSTALL_MS });
  const conda = (await locate('micromamba', env)) ?? (await locate('mamba', env)) ?? (await locate('conda', env));
  const draft = `${program}.draft`;
  const discardDraft = () => rm(draft, { recursive: true, force: true });
  onNotice?.(`Installing Temporal from ${conda ? 'conda-forge' : 'temporal.download'}, once, as ${program}`);
  await discardDraft();
  try {
    if (conda) {
      await run`${conda} create --yes --quiet --prefix ${draft} --override-channels --channel conda-forge temporalio-cli`;
      await rename(join(draft, 'bin', 'temporal'), program);
    } else {
      await mkdir(draft);
      await run`${process.execPath} ${packageFile('dist/service/download-temporal.js')} ${draft}`;
      const [downloaded = 'temporal'] = await readdir(draft);
      await rename(join(draft, downloaded), program);
    }
  } finally {
    await discardDraft();
  }
}
