import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { execa } from 'execa';
import { openHosting } from '../../../src/forge/index.js';
import { ScriptedGitHub } from './scripted-github.js';

export const DRAFT = { head: 'gaffer/task', base: 'main', title: 'Parse weeks', body: 'Evidence' };

/** Gives each test a bare remote with the draft's two branches, a scripted GitHub for it, and a client. */
export function useScene() {
  const scene = {};
  const git = async (...args) => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const options = { cwd: scene.dir, env: { PATH: process.env.PATH }, extendEnv: false };
    return (await execa('git', [...identity, ...args], options)).stdout;
  };
  let commits = 0;
  /** Moves a branch to a new commit. */
  scene.push = async (branch = DRAFT.head) => {
    const commit = await git('commit-tree', '4b825dc642cb6eb9a060e54bf8d69288fbee4904', '-m', `${++commits}`);
    await git('update-ref', `refs/heads/${branch}`, commit);
    return commit;
  };
  scene.open = (env = {}, signal?) =>
    openHosting({ remoteUrl: scene.dir, env: { ...scene.server.env, ...env }, signal });

  beforeEach(async () => {
    scene.dir = await mkdtemp(join(tmpdir(), 'gaffer-github-'));
    await git('init', '--bare');
    await scene.push(DRAFT.base);
    scene.commit = await scene.push();
    scene.server = await ScriptedGitHub.start(scene.dir);
    Object.assign(scene, await scene.open());
  });
  afterEach(async () => {
    await scene.server.close();
    await rm(scene.dir, { recursive: true });
  });
  return scene;
}
