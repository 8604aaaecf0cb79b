import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { ending, STOP_REQUESTED } from '../../dist/domain/outcome.js';
import { self } from '../../dist/process/identity.js';
import { readClaim, readExit, writeClaim } from '../../dist/process/records.js';
import { systemTable } from '../../dist/process/table.js';
import { endRun } from '../../dist/run/ending/end.js';
import { fence } from '../../dist/run/ending/fence.js';
import { recordOutcome } from '../../dist/run/ending/outcome.js';
import { launchKey, startLaunch } from '../../dist/run/launches.js';
import { deliver } from '../../dist/run/phases/delivery.js';
import { verify } from '../../dist/run/phases/verification.js';
import { Slot } from '../../dist/store/slots.js';
import { eventually, isAlive, kill, script, useWorld } from '../world/index.js';
import { admitted, listener } from './scene.js';

const world = useWorld();

const FORCED = ending('stopped', 'forced', 'Stopped by force.');
const FAILED = ending('errored', 'agent_failed', 'The coder could not start.');
const force = (run, table?) => endRun(run, FORCED, { mustProve: true, table });

const cannotTell = () => {
  throw new Error('The process table does not answer.');
};
const blindTable = () => ({ ...systemTable(), entry: cannotTell, entries: cannotTell });

const results = ({ folder }) => folder.events.of('agent.finished').map(({ result }) => result);
const kinds = ({ folder }) => folder.view().warnings.map(({ kind }) => kind);

/** What a keeper leaves when it dies right after its claim. */
function claimAndDie({ open, folder }) {
  const key = launchKey({ round: 1, role: 'coder', name: 'coder', commit: folder.spec.start }, 1);
  const keeper = { ...self(), start: self().start - 1 };
  const claim = { keeper, marker: { variable: 'GAFFER_LAUNCH_0' }, at: Date.now(), graceMs: 200, outputLimit: 1000 };
  return writeClaim(open().launchDir(key), claim);
}

/** A run whose work is ready to be delivered. */
async function verified(config?) {
  const scene = await admitted(world, config);
  scene.gate.open();
  await scene.code();
  await verify(scene.open(), 1);
  return scene;
}

describe('a crash', () => {
  test('between claim and launch starts one coder', async () => {
    const scene = await admitted(world);
    await claimAndDie(scene);
    scene.gate.open();
    await scene.code();
    expect(results(scene)).toEqual(['lost', 'completed']);
    expect(scene.gate.pids()).toHaveLength(1);
  });

  test('of the worker between launch and acknowledgement carries on with the same coder', async () => {
    const scene = await admitted(world);
    const { pid } = await scene.orphanCoder();
    const retries = [scene.code(), scene.code()];
    scene.gate.open();
    await Promise.all(retries);
    expect(scene.gate.pids()).toEqual([pid]);
    expect(results(scene)).toEqual(['completed']);
  });

  test('of the keeper between launch and acknowledgement ends the coder before the next one starts', async () => {
    const scene = await admitted(world);
    const { pid, dir } = await scene.orphanCoder();
    await kill(readClaim(dir).keeper.pid);
    rmSync(join(dir, 'custody', 'journal.jsonl'), { force: true });
    const coding = scene.code();
    const second = await scene.gate.reached(2);
    expect(isAlive(pid)).toBe(false);
    scene.gate.open();
    await coding;
    expect(await scene.repo.git('show', `${scene.folder.spec.branch}:work`)).toBe(`${pid}\n${second}`);
  });

  test('between exit and collection collects the coder, and does not run it again', async () => {
    const scene = await admitted(world);
    const { pid, dir } = await scene.orphanCoder();
    scene.gate.open();
    await eventually(() => readExit(dir));
    await scene.code();
    expect(scene.gate.pids()).toEqual([pid]);
    expect(await scene.repo.filesAt(scene.folder.spec.branch)).toContain('work');
  });

  test('between outcome and announcement announces that outcome once, however many finish the ending', async () => {
    const { open, folder, hook } = await admitted(world);
    await recordOutcome(open(), await fence(open(), FAILED));
    const { outcome } = folder.view();
    await Promise.all([endRun(open(), STOP_REQUESTED), force(open()), endRun(open(), FAILED)]);
    await endRun(open(), STOP_REQUESTED);
    expect(outcome).toMatchObject(FAILED);
    expect(folder.view()).toMatchObject({ outcome, custody: 'released', warnings: [] });
    expect(hook.outcomes()).toEqual([outcome]);
  });

  test("of the hook's keeper is a warning, and the hook is ended and never started again", async () => {
    const gate = world.gate();
    const hook = listener(world, gate.wait);
    const scene = await admitted(world, { on_outcome: hook.command });
    const ended = endRun(scene.open(), FAILED);
    const pid = await gate.reached();
    await kill(readClaim(scene.open().launchDir('on_outcome')).keeper.pid);
    await Promise.all([ended, endRun(scene.open(), FAILED)]);
    expect([hook.outcomes().length, isAlive(pid), scene.folder.custody]).toEqual([1, false, 'released']);
    expect(kinds(scene)).toEqual(['on_outcome_failed']);
  });

  test('in the last step of a release does not rewrite the reports without their redaction', async () => {
    const secret = 'sk-0123456789abcdefghij';
    const scene = await admitted(world, { agent: script('touch work; echo "I used $API_KEY"') });
    const { open, folder } = scene;
    writeFileSync(folder.file('env'), JSON.stringify({ ...world.env, API_KEY: secret }));
    await scene.code();
    await endRun(open(), FAILED);
    rmSync(folder.file('released'));
    await endRun(open(), FAILED);
    const summary = readFileSync(folder.path('summary.md'), 'utf8');
    expect([summary.includes('I used'), summary.includes(secret), folder.custody]).toEqual([true, false, 'released']);
  });

  test('of every keeper spends the budget, and ends the run with that cause', async () => {
    const scene = await admitted(world, { agent: script('kill -9 $PPID; exec sleep 600') });
    await expect(scene.code()).rejects.toMatchObject({
      ending: { status: 'errored', message: expect.stringContaining('cut off 3 times') },
    });
    expect(results(scene)).toEqual(['lost', 'lost', 'lost']);
  });
});

describe('a forced stop', () => {
  test('just after the delivery adopts the shipped outcome', async () => {
    const { open, folder, hook } = await verified();
    const { ending: shipped } = await deliver(open(), 1);
    await force(open());
    await endRun(open(), shipped);
    expect(folder.view()).toMatchObject({ outcome: shipped, custody: 'released', warnings: [] });
    expect(hook.outcomes()).toMatchObject([shipped]);
  });

  test('just before the delivery keeps the target from moving', async () => {
    const { open, folder, repo, hook } = await verified({ deliver: 'merge' });
    const late = open();
    const enter = late.enter.bind(late);
    const stopped = new Promise((resolve) => {
      // The fence goes up once the delivery has begun.
      late.enter = (...phase) => {
        enter(...phase);
        writeFileSync(folder.file('ending'), JSON.stringify(FORCED));
        resolve(force(open()));
      };
    });
    await expect(deliver(late, 1)).rejects.toMatchObject({ ending: FORCED });
    await stopped;
    expect(await repo.git('rev-parse', 'main')).toBe(folder.spec.base.commit);
    expect(await repo.filesAt(folder.spec.branch)).toContain('work');
    expect(hook.outcomes()).toMatchObject([FORCED]);
  });

  test('keeps a launch that is in flight from starting', async () => {
    const { open, folder, repo } = await admitted(world);
    // This process last looked for the fence before the stop.
    const inFlight = Object.assign(open(), { assertOpen() {} });
    await force(open());
    await startLaunch(inFlight, 'late', { argv: ['touch', 'started'], cwd: repo.dir, round: 1 });
    expect(await eventually(() => readExit(inFlight.launchDir('late')))).toMatchObject({ cause: 'requested' });
    expect(existsSync(join(repo.dir, 'started'))).toBe(false);
    expect(folder.view().outcome).toMatchObject(FORCED);
  });

  test('that cannot prove who keeps the coder changes nothing, and the run goes on', async () => {
    const scene = await admitted(world);
    const { pid } = await scene.orphanCoder();
    const before = scene.folder.view();
    await expect(force(scene.open(), blindTable())).rejects.toMatchObject({ code: 'unproven' });
    expect([scene.folder.view(), isAlive(pid)]).toEqual([before, true]);
    scene.gate.open();
    await scene.code();
    expect(results(scene)).toEqual(['completed']);
  });

  test("that never gets the run's lock gives up when its time is over, and says what to do", async () => {
    const { open, folder } = await admitted(world);
    await open().once('ending-bound', Date.now);
    await open().locked(() => expect(force(open())).rejects.toThrow(/is still active.*gaffer down/));
    expect(folder.view().outcome).toBeNull();
  });

  test('that cannot confirm absence saves nothing, records nothing, and can be repeated', async () => {
    const { open, folder, orphanCoder, repo } = await admitted(world);
    const { pid, dir } = await orphanCoder();
    await kill(readClaim(dir).keeper.pid);
    await expect(force(open(), { ...systemTable(), entries: cannotTell })).rejects.toThrow('is still active');
    expect(folder.view()).toMatchObject({ outcome: null, commit: null, custody: 'held' });
    await force(open());
    expect([isAlive(pid), folder.custody]).toEqual([false, 'released']);
    expect(await repo.filesAt(folder.spec.branch)).toContain('work');
  });
});

describe('after an outage across the deadline', () => {
  const pullRequest = { type: 'pull_request.opened', number: 1, url: 'https://example.com/pull/1' };

  test.each([
    ['work that was delivered is shipped', (run) => deliver(run, 1), 'unchecked'],
    ['an open pull request is pending', (run) => run.record(pullRequest), 'pr_pending'],
    ['work that was only verified is timed out', () => {}, 'deadline'],
  ])('%s', async (_, beforeOutage, reason) => {
    const { open, folder } = await verified();
    await beforeOutage(open());
    const late = Object.assign(open(), { deadline: Date.now() });
    const { ending } = await deliver(late, 1).catch((error) => error);
    await endRun(late, ending);
    expect(folder.view().outcome.reason).toBe(reason);
    expect(folder.events.of('delivery.finished')).toHaveLength(reason === 'unchecked' ? 1 : 0);
  });
});

describe('custody is retained, and the first error stays the reason,', () => {
  test('while a probe answers unknown, and is released once it answers', async () => {
    const scene = await admitted(world);
    const { open, folder, hook } = scene;
    const { pid, dir } = await scene.orphanCoder();
    const keeper = readClaim(dir).keeper.pid;
    const table = { ...systemTable(), entry: (it) => (it === keeper ? cannotTell() : systemTable().entry(it)) };
    await endRun(open(), FAILED, { table });
    expect(folder.view()).toMatchObject({ outcome: FAILED, custody: 'retained', commit: null });
    expect([isAlive(pid), existsSync(folder.view().workspace), kinds(scene)]).toEqual([
      true,
      true,
      ['custody_retained'],
    ]);
    await expect(scene.admitAgain()).rejects.toThrow('still holds its worktree or processes');

    await endRun(open(), STOP_REQUESTED);
    expect(folder.view()).toMatchObject({ outcome: FAILED, custody: 'released', workspace: null });
    expect([isAlive(pid), hook.outcomes().length]).toEqual([false, 1]);
    expect(await scene.repo.filesAt(folder.spec.branch)).toContain('work');
    expect((await scene.admitAgain()).joined).toBe(false);
  });

  test('when the clean-up after a failed launch fails', async () => {
    const scene = await admitted(world);
    await claimAndDie(scene);
    await endRun(scene.open(), FAILED, { table: { ...systemTable(), entries: cannotTell } });
    expect(scene.folder.view()).toMatchObject({ outcome: FAILED, custody: 'retained' });
    expect(kinds(scene)).toEqual(['custody_retained']);
  });

  test("when a coder's output cannot be read", async () => {
    const scene = await admitted(world);
    const { dir } = await scene.orphanCoder();
    scene.gate.open();
    await eventually(() => readExit(dir));
    rmSync(join(dir, 'stdout'));
    await mkdir(join(dir, 'stdout', 'in-the-way'), { recursive: true });
    await endRun(scene.open(), FAILED);
    expect(scene.folder.view()).toMatchObject({ outcome: FAILED, custody: 'retained' });
    expect(kinds(scene)).toContain('output_unread');
    expect(await scene.repo.filesAt(scene.folder.spec.branch)).toContain('work');
    rmSync(join(dir, 'stdout'), { recursive: true });
  });
});

test('a hook that cannot be launched is a warning, and does not hold up the ending', async () => {
  const scene = await admitted(world);
  const dir = scene.open().launchDir('on_outcome');
  await mkdir(join(dir, 'stdout'), { recursive: true });
  await endRun(scene.open(), FAILED);
  expect([scene.folder.custody, kinds(scene)]).toEqual(['released', ['on_outcome_failed']]);
});

test('a place that a run was handed just after its ending goes to the next run', async () => {
  const { open, folder, admitAgain } = await admitted(world);
  await force(open());
  const { run: next } = await admitAgain();
  expect(new Slot(folder, 'checks').tryTake(1)).toBe(1);
  expect(await new Slot(next, 'checks').take(1, AbortSignal.timeout(60_000))).toBe(1);
  expect(new Slot(folder, 'checks').tryTake(1)).toBeUndefined();
});
