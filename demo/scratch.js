// A sample repository and a Gaffer home of the demo's own, with the real `gaffer` command pointed at them.
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { probeSandbox } from '../dist/sandbox/probe.js';

const DEMO_DIR = fileURLToPath(new URL('.', import.meta.url));
const GAFFER = join(DEMO_DIR, '../dist/bin/gaffer.js');

/** Settings that would point the demo at the user's own cluster or repository. */
const isTheUsers = (name) => /^(TEMPORAL|GIT)_/.test(name);

export async function createScratch() {
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-demo-'));
  const repo = join(dir, 'durations');
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isTheUsers(name))),
    DEMO_DIR,
    GAFFER_HOME: join(dir, 'home'),
    GAFFER_SETTINGS: join(dir, 'settings.toml'),
    TEMPORAL_CONFIG_FILE: join(dir, 'no-temporal.toml'),
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  // Detached, a command hears only the Ctrl-C that the demo passes on, so cleaning up cannot be cut short.
  const inRepo = execa({ cwd: repo, env, extendEnv: false, detached: true, stdin: 'ignore' });
  const gaffer = (args, options) => inRepo(process.execPath, [GAFFER, ...args], options);
  const json = async (...args) => JSON.parse((await gaffer([...args, '--json'])).stdout);

  await cp(join(DEMO_DIR, 'sample'), repo, { recursive: true });
  await cp(join(DEMO_DIR, 'tasks'), join(repo, 'tasks'), { recursive: true });

  const noSandbox = (await probeSandbox(env, repo))?.problem;
  await writeFile(env.GAFFER_SETTINGS, stringify({ sandbox: !noSandbox && { read: [DEMO_DIR], env: ['DEMO_DIR'] } }));

  return {
    noSandbox,
    gaffer,
    json,
    async commitSample() {
      await inRepo`git init --initial-branch=main`;
      await inRepo`git config user.name Demo`;
      await inRepo`git config user.email demo@example.com`;
      await inRepo`git add .`;
      await inRepo`git commit --message ${'TIME-1: Write seconds as a duration'}`;
    },
    async remove() {
      try {
        const held = (await json('list')).filter((run) => run.custody !== 'released');
        for (const run of held) await gaffer(['stop', '--force', run.id]);
      } finally {
        await gaffer(['down']);
      }
      await rm(dir, { recursive: true, force: true });
    },
  };
}
