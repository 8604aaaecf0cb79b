import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach } from '@jest/globals';
import { execa } from 'execa';
import { until } from '../../src/files/watch.js';
import { identify } from '../../src/process/identity.js';
import { ensureService, stopService } from '../../src/service/index.js';
import { temporalProgram } from '../../src/service/temporal-program.js';

export const eventually = (holds) => until('', async () => (await holds()) || undefined, { everyMs: 20 });

export async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await eventually(() => !identify(pid));
}

/** Gives each test a home of its own, with an awkward name, and stops its service afterwards. */
export function useScene() {
  const scene = {};
  let program;
  beforeAll(async () => {
    program = await temporalProgram(process.env);
  }, 900_000);
  beforeEach(async () => {
    scene.dir = await mkdtemp(join(tmpdir(), 'gaffer-service-'));
    scene.home = join(scene.dir, "o'neil's hôme? #1");
    scene.env = { PATH: process.env.PATH, HOME: scene.dir, GAFFER_TEMPORAL_CLI: program };
    scene.notices = [];
  });
  afterEach(async () => {
    await stopService(scene.home);
    await rm(scene.dir, { recursive: true });
  });

  scene.file = (name) => join(scene.home, 'service', name);
  scene.ensure = ({ env, ...options } = {}) =>
    ensureService({
      home: scene.home,
      env: { ...scene.env, ...env },
      onNotice: (notice) => scene.notices.push(notice),
      ...options,
    });
  /** Runs a module in a process of its own. It finds the home in `home`, and loads the built service with `load`. */
  scene.command = (source, env = {}) => {
    const built = new URL('../../dist/service/', import.meta.url);
    const prelude = `const home = process.argv[1], load = (name) => import(${JSON.stringify(built)} + name);`;
    const options = { env: { ...scene.env, ...env }, extendEnv: false, reject: false };
    return execa(process.execPath, ['--input-type=module', '-e', prelude + source, scene.home], options);
  };
  scene.temporal = async (address, ...args) =>
    (await execa(program, [...args, '--address', address], { env: scene.env, extendEnv: false })).stdout;
  return scene;
}
