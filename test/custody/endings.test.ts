import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { check, eventsOf, eventually, isAlive, script, useWorld } from '../world/index.js';
import { ALL_GONE, escapes, listener } from './scene.js';

const world = useWorld();

const workflowOf = async (run) => (await world.temporal()).workflow.getHandle((await run.status()).workflowId);

test("awkward descendants are gone after a coder's normal finish, before its check, and after that check's timeout", async () => {
  const [ofCoder, ofCheck, gate] = [escapes(world), escapes(world), world.gate()];
  const checks = [check(`[ -e work ] || exit 0\n${ofCheck.script}\n${gate.wait}`, { timeout: 4 })];
  const agent = script(`touch work\n${ofCoder.script}`);
  const run = await (await world.repo({ config: { agent, checks, grace: 0.2, rounds: 1 } })).start();
  await ofCheck.started();
  expect(ofCoder.alive()).toEqual(ALL_GONE);
  expect((await run.result()).checks).toMatchObject([{ error: { kind: 'timeout' } }]);
  expect(ofCheck.alive()).toEqual(ALL_GONE);
});

test('a stop ends awkward descendants, and saves work from a detached HEAD past a stale index lock', async () => {
  const [left, gate, hook] = [escapes(world), world.gate(), listener(world)];
  const commit = 'git add . && git -c user.name=Coder -c user.email=coder@example.com commit -qm Work';
  const agent = script(
    [
      `touch on-branch && ${commit}`,
      `git checkout -q --detach HEAD~ && touch detached && ${commit}`,
      'touch uncommitted "$(git rev-parse --git-dir)/index.lock"',
      left.script,
      gate.wait,
    ].join('\n'),
  );
  const repo = await world.repo({ config: { agent, grace: 0.2, on_outcome: hook.command } });
  const run = await repo.start();
  await gate.reached();
  expect(left.alive()).toEqual([true, true, true, true]);

  const stopped = await repo.json('stop', run.id);
  expect(left.alive()).toEqual(ALL_GONE);
  expect(stopped).toMatchObject({ outcome: { status: 'stopped', reason: 'requested' }, custody: 'released' });
  expect(await repo.filesAt(stopped.branch)).toEqual(expect.arrayContaining(['detached', 'uncommitted']));
  expect(await repo.filesAt(`refs/gaffer/${run.id}/left-1`)).toContain('on-branch');
  expect(await repo.git('log', '-1', stopped.branch)).toMatch(new RegExp(`Gaffer-Task: T-1\\s+Gaffer-Run: ${run.id}`));
  expect((await (await workflowOf(run)).result()).outcome).toEqual(stopped.outcome);
  expect((await repo.gaffer('stop', run.id, '--force')).exitCode).toBe(0);
  expect(hook.outcomes()).toEqual([stopped.outcome]);
});

test.each([
  ['cancelling the workflow', (workflow) => workflow.cancel()],
  ['the stop signal', (workflow) => workflow.signal('stop')],
])('%s is a stop', async (_, interrupt) => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`touch work; ${gate.wait}`) } });
  const workflow = await workflowOf(await repo.start());
  const pid = await gate.reached();
  await interrupt(workflow);
  const ended = await workflow.result();
  expect(ended).toMatchObject({ outcome: { status: 'stopped', reason: 'requested' }, custody: 'released' });
  expect(isAlive(pid)).toBe(false);
  expect(await repo.filesAt(ended.branch)).toContain('work');
});

test("a stop ends the wait for another run's checks, and leaves that run alone", async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script('touch work'), checks: [check(gate.wait)] } });
  const first = await repo.start();
  const pid = await gate.reached();
  const second = await repo.start({ task: { id: 'T-2' } });
  await eventually(async () => (await second.status()).waiting?.reason === 'check_slot');
  await second.stop();
  expect((await (await workflowOf(second)).result()).outcome.status).toBe('stopped');
  expect([gate.pids(), isAlive(pid)]).toEqual([[pid], true]);
  gate.open();
  expect((await first.result()).outcome.status).toBe('shipped');
});

test('backing off uses up the deadline, and does not renew it', async () => {
  const repo = await world.repo({ config: { agent: script('exit 75'), timeout: 3 } });
  const run = await repo.run();
  expect(run.outcome).toMatchObject({ status: 'timed_out', reason: 'deadline' });
  expect(Date.parse(run.deadline) - Date.parse(run.startedAt)).toBe(3000);
});

test('a git filter that hangs does not hold up a stop', async () => {
  const gate = world.gate();
  const repo = await world.repo({
    files: { '.gitattributes': 'large filter=slow\n', large: 'pointer\n' },
    config: { agent: script('touch work'), grace: 0.2 },
  });
  await repo.git('config', 'filter.slow.smudge', gate.wait);
  const run = await repo.start();
  const pid = await gate.reached();
  expect(await run.stop()).toMatchObject({ outcome: { status: 'stopped' }, custody: 'released' });
  expect(isAlive(pid)).toBe(false);
});

test('one task started by several commands at once has one run and one coder', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`touch work; ${gate.wait}`) } });
  const starts = await Promise.all([
    ...[1, 2, 3].map(() => repo.json('run', 'Do the task.', '--id', 'TWICE', '--detach')),
    ...[1, 2, 3, 4].map(() => repo.start({ task: { id: 'TWICE' } })),
  ]);
  expect(new Set(starts.map(({ id }) => id)).size).toBe(1);
  gate.open();
  expect((await starts[3].result()).outcome.status).toBe('shipped');
  expect(gate.pids()).toHaveLength(1);
  expect((await world.client.list()).filter(({ task }) => task.id === 'TWICE')).toHaveLength(1);
  expect(await eventsOf(world, starts[0], 'run.started')).toHaveLength(1);
  expect((await repo.run({ task: { id: 'TWICE' } })).id).not.toBe(starts[0].id);
});

test('a run in a newer format, or with a damaged record, is named as such and hides no other', async () => {
  const repo = await world.repo({ config: { agent: script('true') } });
  const [newer, damaged, sound] = await Promise.all(['NEW', 'BAD', 'OK'].map((id) => repo.run({ task: { id } })));
  const spec = JSON.parse(readFileSync(join(newer.dir, 'spec.json'), 'utf8'));
  writeFileSync(join(newer.dir, 'spec.json'), JSON.stringify({ ...spec, format: 99 }));
  writeFileSync(join(damaged.dir, 'outcome.json'), '{"status": "rej');
  writeFileSync(join(sound.dir, 'events.jsonl'), '{"type": "torn', { flag: 'a' });

  await expect(world.client.get('NEW').then((run) => run.status())).rejects.toMatchObject({
    code: 'unsupported_format',
  });
  const [showNewer, showDamaged, list] = await Promise.all(
    [
      ['show', 'NEW'],
      ['show', 'BAD'],
      ['list', '--json'],
    ].map((args) => repo.gaffer(...args)),
  );
  expect([showNewer.exitCode, showDamaged.exitCode, list.exitCode]).toEqual([1, 1, 0]);
  expect(showNewer.stderr).toMatch(/format 99.*up to 2.*Upgrade Gaffer/s);
  expect(showDamaged.stderr).toContain('outcome.json is damaged');
  expect(JSON.parse(list.stdout)).toContainEqual(sound);
  for (const { id } of [newer, damaged]) expect(list.stderr).toContain(`Run ${id} cannot be read`);
});
