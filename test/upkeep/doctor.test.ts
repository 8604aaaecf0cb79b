import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { programsOf } from '../../dist/run/checks/programs.js';
import { check, connect, reviewer, script, useWorld } from '../world/index.js';
import { scheduleOf } from './scene.js';

const world = useWorld();

async function examine(repo, env = {}) {
  const gaffer = await connect({ env: { ...world.env, ...env } });
  const { diagnoses } = await gaffer.doctor({ repo: repo.dir }).finally(() => gaffer.close());
  return Object.fromEntries(
    diagnoses.map(({ subject, status, message, fix }) => [subject, `${status}: ${message} ${fix}`]),
  );
}

function folderWith(program, text) {
  const dir = world.path('programs');
  mkdirSync(dir);
  writeFileSync(join(dir, program), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return dir;
}

test('on a sound machine doctor exits 0, and runs, starts and makes nothing', async () => {
  const repo = await world.repo({
    config: { agent: script('touch ran'), checks: [check('CI=1 node --test && touch ran')] },
  });
  const { exitCode, stdout } = await repo.gaffer('doctor');

  expect(stdout).toMatch(/✓ Check test +Found node, touch\./);
  expect(stdout).toMatch(/✓ Temporal +Down, and starts when it is needed/);
  expect(exitCode).toBe(0);
  expect([world.home, join(repo.dir, 'ran')].filter((path) => existsSync(path))).toEqual([]);
});

test('doctor names every missing or broken program with its fix, and exits 1', async () => {
  const command = join(folderWith('codex', 'echo "Missing native module" >&2; exit 1'), 'codex');
  const config = {
    agent: { kind: 'claude' },
    fallbacks: [{ kind: 'codex', command }],
    checks: [check('true && no-such-runner -q'), check('./test.sh', { name: 'script' })],
    reviewers: [reviewer('first', 'echo "unclosed')],
  };
  const repo = await world.repo({ config, files: { 'test.sh': 'true\n' } });

  expect(await examine(repo)).toMatchObject({
    Coder: expect.stringMatching(/^broken: claude was not found.*npm install -g/),
    'Fallback 1': expect.stringMatching(/^broken: .*Missing native module/),
    'Check test': expect.stringMatching(/^broken: no-such-runner is not on PATH\. Install/),
    'Check script': expect.stringMatching(/^broken: \.\/test\.sh is no executable file/),
    'Reviewer first': expect.stringMatching(/^broken: .*unexpected EOF/),
  });
  const { exitCode, stdout } = await repo.gaffer('doctor', '--json');
  expect([exitCode, JSON.parse(stdout).ok]).toEqual([1, false]);
});

test('a program that the set-up may supply is only a warning, and a bad configuration is broken', async () => {
  const repo = await world.repo({
    config: { setup: 'true', agent: script('true'), checks: [check('.venv/bin/pytest')] },
  });
  expect((await examine(repo))['Check test']).toMatch(/^warning: .*Unless the set-up/);
  await repo.write({ 'gaffer.toml': 'round = 2\n' });
  expect((await examine(repo)).Configuration).toMatch(/^broken: .*Did you mean "rounds"/);
});

test('a URL is not mistaken for a missing folder', async () => {
  expect((await examine({ dir: `file://${world.path('origin')}` })).Repository).toMatch(
    /^warning: A URL .* in a clone/,
  );
});

test('doctor finds an old git, a Temporal that is missing or not set up, an open home and a paused Schedule', async () => {
  const repo = await world.repo({ config: { agent: script('true') } });
  const PATH = `${folderWith('git', 'echo git version 2.9.5')}:${world.env.PATH}`;
  expect(await examine(repo, { PATH, GAFFER_TEMPORAL_CLI: world.path('none') })).toMatchObject({
    Git: expect.stringMatching(/^broken: 2\.9\.5 is too old/),
    Temporal: expect.stringMatching(/^broken: GAFFER_TEMPORAL_CLI names/),
  });

  await (await scheduleOf(world)).pause();
  chmodSync(world.home, 0o777);
  expect(await examine(repo)).toMatchObject({
    Temporal: expect.stringMatching(/^ok: It answers/),
    Reconciliation: expect.stringMatching(/^warning: .*is paused/),
    Home: expect.stringMatching(/^broken: Other users can write.*chmod/),
  });

  const TEMPORAL_ADDRESS = (await world.client.status()).temporal.address;
  const cluster = await examine(repo, { TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE: 'absent' });
  expect(cluster.Temporal).toMatch(/^broken: .*absent.*TEMPORAL_NAMESPACE/);

  const workflowExecutionRetentionPeriod = { seconds: 86_400 };
  await (await world.temporal()).workflowService.registerNamespace({
    namespace: 'bare',
    workflowExecutionRetentionPeriod,
  });
  const bare = await examine(repo, { TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE: 'bare' });
  expect(bare.Temporal).toMatch(/^broken: .*lacks search attributes: .*GafferTask/);
});

test.each([
  ['npm ci && npm test | tee log 2>&1', ['npm', 'tee']],
  ['A="x && y" pytest -k "a; b"', ['pytest']],
  ['cd web && ./run', ['cd']],
  ['. .venv/bin/activate; pytest', ['.']],
  ['PATH=bin:/usr/bin tool', []],
  ['gmake || make', []],
  ['"$RUNNER" test', []],
  ['echo $(a; b)', ['echo']],
])('only the programs that %j is sure to need are looked for', (command, programs) => {
  expect(programsOf(command)).toEqual(programs);
});
