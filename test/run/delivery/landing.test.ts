import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageFile } from '../../../dist/files/package.js';
import { readClaim } from '../../../dist/process/records.js';
import { kill, script, useWorld } from '../../world/index.js';
import { pathPausingAfter, read } from './scene.js';

const world = useWorld();

const FILES = ['a', 'm.slow', 'z'];

/** A checkout in which landing stops at `gate` after it has written `a`, and before it writes `z`. */
async function halfLanded() {
  const gate = world.gate();
  const files = {
    ...Object.fromEntries(FILES.map((file) => [file, 'old\n'])),
    '.gitattributes': '*.slow filter=slow\n',
  };
  const agent = script(`for f in ${FILES.join(' ')}; do echo new > $f; done`);
  const repo = await world.repo({ files, config: { agent, deliver: 'merge' } });
  await repo.git('config', 'filter.slow.smudge', `if [ "$PWD" = '${repo.dir}' ]; then ${gate.wait}; fi; cat`);
  const started = await repo.start();
  const filter = await gate.reached();
  const { dir } = await started.status();
  const contents = () => FILES.map((file) => read(repo.dir, file)).join('');
  return { repo, gate, started, filter, contents, keeper: readClaim(join(dir, 'landers/1')).keeper.pid };
}

async function expectWhole({ repo, contents }, content) {
  expect(contents()).toBe(content.repeat(3));
  expect(await repo.git('status', '--porcelain')).toBe('');
  expect(existsSync(join(repo.dir, '.git/index.lock'))).toBe(false);
}

test("a landing outlives the service, and holds git's lock against a switch meanwhile", async () => {
  const scene = await halfLanded();
  await world.client.down();
  await expect(scene.repo.git('switch', '--detach', 'HEAD')).rejects.toThrow('index.lock');
  scene.gate.open();
  expect((await scene.started.result()).outcome.status).toBe('shipped');
  await expectWhole(scene, 'new\n');
});

test.each([
  ['goes on', 'shipped', 'new\n'],
  ['is stopped', 'stopped', 'old\n'],
])('a landing that a crash cut in half is made whole, if the run then %s', async (then, status, content) => {
  const scene = await halfLanded();
  await world.killWorker();
  const { stdout } = await world.exec('pgrep', ['-P', String(scene.keeper)]);
  const group = (await world.exec('ps', ['-o', 'pgid=', '-p', String(scene.filter)])).stdout;
  for (const pid of [scene.keeper, Number(stdout)]) await kill(pid);
  process.kill(-Number(group), 'SIGKILL');
  expect(read(scene.repo.dir, 'a') + read(scene.repo.dir, 'z')).toBe('new\nold\n');
  scene.gate.open();

  const run = await (then === 'goes on' ? scene.started.result() : scene.started.stop({ force: true }));
  expect(run.outcome.status).toBe(status);
  await expectWhole(scene, content);
});

test.each([
  ['takes', 'die-at-lock', 'moved'],
  ['is to give back', 'die-at-unlock', 'overtaken'],
])("a landing that is killed the instant that it %s git's lock does not lock the user out", async (_, dying, again) => {
  const repo = await world.repo();
  const [from, to] = [await repo.git('rev-parse', 'HEAD'), await repo.commit({ new: '' })];
  await repo.git('reset', '--hard', from);
  const lander = [packageFile('dist/bin/lander.js'), join(repo.dir, '.git'), repo.dir, 'refs/heads/main', from, to];

  const killed = await world.exec('node', ['--require', packageFile(`test/run/delivery/${dying}.cjs`), ...lander]);
  expect(killed.signal).toBe('SIGKILL');
  expect(read(repo.dir, '.git/index.lock')).toContain('Gaffer is landing');
  expect((await world.exec('node', lander)).stdout).toContain(again);
  expect(['index.lock', 'gaffer-index'].filter((name) => existsSync(join(repo.dir, '.git', name)))).toEqual([]);
  expect(await repo.git('status', '--porcelain')).toBe('');
});

test.each([
  ['has found the checkout', 'worktree.list', ['switch', 'other']],
  ['has written the files', 'read-tree.-m.-u.[0-9a-f]{40}', ['symbolic-ref', 'HEAD', 'refs/heads/other']],
])('only the target moves if the user leaves it once the landing %s', async (_, step, leave) => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script('touch new'), deliver: 'merge' } });
  await repo.git('branch', 'other');
  const pause = { wait: `if ps -o args= $PPID | grep -q lander; then ${gate.wait}; fi` };
  const running = world.json(['run', 'Add a file'], {
    cwd: repo.dir,
    env: { PATH: await pathPausingAfter(world, step, pause) },
  });
  await gate.reached();
  await repo.git(...leave);
  gate.open();
  const run = await running;

  expect(await repo.git('rev-parse', 'main^{tree}', 'other')).toBe(
    await repo.git('rev-parse', `${run.commit}^{tree}`, run.base.commit),
  );
  expect(await repo.git('status', '--porcelain', '--branch')).toBe('## other');
});

test.each([
  ['a submodule', (origin, dir) => ['-c', 'protocol.file.allow=always', 'submodule', 'add', origin, dir]],
  ['a checkout with its git folder elsewhere', (origin, dir) => ['clone', '--separate-git-dir=apart', origin, dir]],
])("the files of %s follow its branch, but never over the user's own", async (_, cloning) => {
  const origin = await world.repo({ config: { agent: script('echo coder > $GAFFER_TASK_ID'), deliver: 'merge' } });
  const outer = await world.repo();
  await outer.git(...cloning(origin.dir, 'inner'));
  const repo = new outer.constructor(world, join(outer.dir, 'inner'));
  await repo.write({ '.gitignore': 'taken\n', taken: 'user\n' });
  const runs = await Promise.all(['free', 'taken'].map((id) => repo.run({ task: { id } })));

  expect(runs.map(({ outcome }) => outcome.reason)).toEqual(['unchecked', 'target_busy']);
  expect([read(repo.dir, 'free'), read(repo.dir, 'taken')]).toEqual(['coder\n', 'user\n']);
  expect(await repo.git('status', '--porcelain')).toBe('?? .gitignore');
});
