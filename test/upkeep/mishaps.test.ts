import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { eventually, script, useWorld } from '../world/index.js';
import { pauseSchedule, repairsOf, runAtGate } from './scene.js';

const world = useWorld();
beforeAll(() => pauseSchedule(world));

test('a deleted worktree ends its run with the cause, and what the coder had committed stays on the branch', async () => {
  const gate = world.gate();
  const commit = 'echo kept > work.txt; git add .; git -c user.name=C -c user.email=c@example.com commit -qm Work';
  const repo = await world.repo({ config: { agent: script(`${commit}; ${gate.wait}`) } });
  const run = await repo.start();
  await gate.reached();
  const { workspace } = await run.status();
  rmSync(workspace, { recursive: true });
  gate.open();

  const ended = await run.result();
  expect(ended).toMatchObject({ outcome: { status: 'errored', reason: 'git_failed' }, custody: 'released' });
  expect(ended.outcome.message).toContain(`${workspace}, was deleted`);
  expect(await repo.git('show', `${ended.branch}:work.txt`)).toBe('kept');
  expect(existsSync(dirname(workspace))).toBe(false);
});

test('a run whose repository has gone keeps its work through gc, and saves it once the repository is back', async () => {
  const { gate, repo, run } = await runAtGate(world);
  const away = world.path('away');
  renameSync(repo.dir, away);
  gate.open();

  const { outcome, custody, workspace } = await run.result();
  expect([outcome.status, outcome.reason, custody]).toEqual(['errored', 'git_failed', 'retained']);
  expect(outcome.message).toContain(repo.dir);
  expect((await world.client.gc({ olderThan: 0 })).kept).toContainEqual({
    run: run.id,
    reason: expect.stringMatching(/still holds its worktree/),
  });
  expect((await world.client.reconcile()).unproven).toEqual([
    { run: run.id, message: expect.stringContaining(workspace) },
  ]);
  expect((await world.client.doctor()).diagnoses).toContainEqual(
    expect.objectContaining({ subject: `Run ${run.id}`, status: 'broken', fix: expect.stringContaining(workspace) }),
  );
  await expect(run.retry()).rejects.toThrow(/still holds its work/);
  expect(readFileSync(join(workspace, 'work.txt'), 'utf8')).toBe('kept\n');

  renameSync(away, repo.dir);
  expect(repairsOf(await world.client.reconcile(), run)).toEqual(['released']);
  const ended = await run.status();
  expect(ended).toMatchObject({ outcome, custody: 'released' });
  expect(await repo.git('show', `${ended.branch}:work.txt`)).toBe('kept');
});

test('a run whose repository has gone for good is released once its worktree is deleted', async () => {
  const { gate, repo, run } = await runAtGate(world);
  rmSync(repo.dir, { recursive: true });
  gate.open();
  const { outcome, workspace, warnings } = await run.result();
  expect(warnings).toEqual([
    { kind: 'work_unsaved', message: expect.stringContaining(`${repo.dir}, no longer exists`) },
  ]);

  rmSync(workspace, { recursive: true });

  expect(repairsOf(await world.client.reconcile(), run)).toEqual(['released']);
  expect(await run.status()).toMatchObject({ outcome, custody: 'released' });
});

test("when another program takes Temporal's port in mid-run, the run goes on with the same coder", async () => {
  const { gate, run, pid } = await runAtGate(world);
  const { address } = (await world.client.status()).temporal;
  await world.killTemporal();
  const stranger = createServer((socket) => socket.destroy());
  await eventually(() => once(stranger.listen(address.split(':')[1], '127.0.0.1'), 'listening').catch(() => false));
  gate.open();

  const { outcome } = await run.result().finally(() => stranger.close());

  expect([outcome.status, gate.pids()]).toEqual(['shipped', [pid]]);
  expect(world.notices).toContainEqual(expect.stringMatching(/Another program took Temporal's port/));
});
