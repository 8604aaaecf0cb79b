// What makes a run quick, shown by what runs and in which order. Times belong to the benchmark.
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { check, eventsOf, eventually, isAlive, script, useWorld } from '../world/index.js';

const world = useWorld();

const lines = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
const kinds = (run) => run.warnings.map(({ kind }) => kind);

describe('a slow baseline', () => {
  /** On the base, the check waits at `base` before it does `then`. */
  async function beside(then, coder = 'touch work') {
    const [base, coding] = [world.gate(), world.gate()];
    const checks = [check(`if [ ! -e work ]; then ${base.wait}; ${then}; fi`)];
    const repo = await world.repo({ config: { agent: script(`${coding.wait}; ${coder}`), checks } });
    const started = await repo.start();
    const [pid] = await Promise.all([coding.reached(), base.reached()]);
    return { base, coding, started, pid };
  }

  test('runs beside the coder, once, though the worker dies', async () => {
    const { base, coding, started } = await beside('true');
    await world.killWorker();
    coding.open();
    base.open();
    const run = await started.result();
    expect(run).toMatchObject({ outcome: { reason: 'checked' }, checks: [{ baseline: 'passed' }], warnings: [] });
    expect([base.pids().length, coding.pids().length]).toEqual([1, 1]);
  });

  test('ends the coder at once if a program turns out to be missing', async () => {
    const { base, started, pid } = await beside('no-such-runner');
    base.open();
    expect((await started.result()).outcome.reason).toBe('check_error');
    expect(isAlive(pid)).toBe(false);
  });

  test('that is red reaches the coder, and is blamed on the base only once it is red alone too', async () => {
    const heard = world.path('heard');
    const listens = `until grep -q 'failed' $GAFFER_INBOX; do sleep 0.05; done; touch ${heard} work`;
    for (const [then, warned] of [
      ['false', ['baseline_red']],
      [`test -e ${heard}.2`, []],
    ]) {
      const { base, coding, started } = await beside(then, then === 'false' ? listens : `${listens} ${heard}.2`);
      coding.open();
      base.open();
      expect(kinds(await started.result())).toEqual(warned);
      expect(base.pids()).toHaveLength(2);
    }
  });

  test('is not waited for in a large repository, not even while it is checked out', async () => {
    const [coding, checkingOut] = [world.gate(), world.gate()];
    const deep = `${'folder'.repeat(40)}/`.repeat(3);
    const files = Object.fromEntries(Array.from({ length: 1400 }, (_, n) => [deep + n, '']));
    const config = { agent: script(`${coding.wait}; touch work`), checks: [check('true')] };
    const repo = await world.repo({ files: { ...files, slow: 'x', '.gitattributes': 'slow filter=slow' }, config });
    await repo.git('config', 'filter.slow.smudge', `case $PWD in */check-*) ${checkingOut.wait};; esac; cat`);
    const started = await repo.start();
    await Promise.all([coding.reached(), checkingOut.reached()]);
    for (const gate of [coding, checkingOut]) gate.open();
    expect(await started.result()).toMatchObject({ outcome: { reason: 'checked' }, checks: [{ baseline: 'passed' }] });
  });

  test('is waited for if a program is not found, before any agent is paid', async () => {
    const config = { agent: script('touch work'), setup: 'true', checks: [check('sleep 0.3 && no-such-runner')] };
    const run = await (await world.repo({ config })).run();
    expect(run.outcome.reason).toBe('check_error');
    expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
  });
});

describe('with setup_inputs', () => {
  const INSTALL =
    'mkdir -p deps/empty; cp lock deps/version; echo "cat $PWD/code" > deps/run; ln -s $PWD/code deps/link';
  const files = { lock: '1\n', code: 'old\n', '.gitignore': 'deps\n' };
  async function installing(coder, command, setup = INSTALL) {
    const log = world.path('set-ups');
    const config = {
      agent: script(coder),
      setup: `echo >> ${log}; ${setup}`,
      setup_inputs: ['lock'],
      checks: [command].flat().map((line, n) => ({ ...check(line), name: `test${n}` })),
    };
    return { repo: await world.repo({ files, config }), count: () => lines(log).length };
  }

  test('one set-up serves every worktree and run, pristine and with its paths made right', async () => {
    const sees = 'test -d deps/empty && cmp lock deps/version && sh deps/run | cmp - code && cmp deps/link code';
    const { repo, count } = await installing(
      'echo $RANDOM > code; echo spoilt > deps/version',
      `${sees} && rm deps/version`,
    );
    for (const run of [await repo.run(), await repo.run()]) {
      expect(run).toMatchObject({ round: 1, outcome: { reason: 'checked' }, warnings: [] });
      expect(await repo.filesAt(run.branch)).not.toContain('deps/run');
    }
    expect(count()).toBe(1);
  });

  test("a check's set-up is removed while the next coder works", async () => {
    const [coders, where] = [[world.gate(), world.gate()], world.path('where')];
    const { repo, count } = await installing(
      `if [ -e one ]; then ${coders[1].wait}; touch two; else ${coders[0].wait}; touch one; fi`,
      `echo $PWD/deps >> ${where}; test -d deps && test ! -e one -o -e two`,
    );
    const started = await repo.start();
    for (const [round, coder] of coders.entries()) {
      await coder.reached();
      await eventually(() => lines(where).length > round && !existsSync(lines(where)[round]));
      coder.open();
    }
    expect(await started.result()).toMatchObject({ round: 2, outcome: { reason: 'checked' }, warnings: [] });
    expect(count()).toBe(1);
  });

  test('a baseline that is run again alone keeps its set-up, though the worker dies', async () => {
    const [alone, first] = [world.gate(), world.path('first')];
    const redAtFirst = `test -e work || { ! mkdir ${first} && { ${alone.wait}; }; }`;
    const { repo } = await installing('touch work', [redAtFirst, 'test -d deps']);
    const started = await repo.start();
    await alone.reached();
    await world.killWorker();
    alone.open();
    expect(await started.result()).toMatchObject({ outcome: { reason: 'checked' }, warnings: [] });
  });

  test('a change to an input is set up afresh, and that result is kept for nobody', async () => {
    const { repo, count } = await installing('echo 2 > lock', 'cmp lock deps/version');
    for (const expected of [2, 3]) {
      expect((await repo.run()).outcome.reason).toBe('checked');
      expect(count()).toBe(expected);
    }
  });

  const BUILDS = { 'package.json': '{"scripts": {"prepare": "cp code built"}}', '.gitignore': 'built\n' };
  test.each([
    ['match no file', ['lock, code'], ['setup_not_reused']],
    ['leave out what an install script reads', ['package.json'], ['setup_not_reused']],
    ['name it', ['package.json', 'code'], []],
  ])('inputs that %s let no check see a stale build', async (_, setup_inputs, warned) => {
    const [agent, checks] = [script('echo broken > code'), [check('grep -q old built')]];
    const config = { agent, checks, setup: 'cp code built', setup_inputs, rounds: 1 };
    const run = await (await world.repo({ files: { ...files, ...BUILDS }, config })).run();
    expect([run.outcome.reason, kinds(run)]).toEqual(['checks_failed', warned]);
  });

  test('a set-up that changes a tracked file is run each time', async () => {
    const { repo, count } = await installing('touch work', 'grep generated code', 'echo generated >> code');
    expect((await repo.run()).outcome.reason).toBe('checked');
    expect(count()).toBe(3);
  });

  test.each([
    [{}, 1],
    [{ prepare: 'cp code built' }, 3],
  ])('a picked npm ci with the scripts %j runs %i times', async (scripts, times) => {
    const manifest = JSON.stringify({ scripts: { test: 'true', ...scripts } });
    const lock = JSON.stringify({ lockfileVersion: 3, packages: { '': {} } });
    const project = { ...files, 'package.json': manifest, 'package-lock.json': lock, '.gitignore': 'built\n' };
    const repo = await world.repo({ files: project, config: { agent: script('echo new > code'), checks: undefined } });
    const run = await repo.run();
    expect(run.outcome.reason).toBe('checked');
    expect((await eventsOf(world, run, 'command.started')).filter(({ purpose }) => purpose === 'setup')).toHaveLength(
      times,
    );
  });
});

describe('the merge queue', () => {
  /** Four runs that have passed alone. One has its turn and waits for the place of a fifth's check, and three wait for it. */
  async function queued(together = 'true') {
    const [blocking, combined, judging, log] = [world.gate(), world.gate(), world.gate(), world.path('checks')];
    const command = `echo $(ls T-* 2> /dev/null) >> ${log}; if [ -e slow ]; then ${blocking.wait}; false; elif [ -e moved -a -n "$(ls T-* 2> /dev/null)" ]; then ${combined.wait}; ${together}; fi`;
    const agent = script('if [ $GAFFER_TASK_ID = slow ]; then touch slow; else touch $GAFFER_TASK_ID; fi');
    const reviewers = [{ name: 'r', ...script(`${judging.wait}; echo '{"findings": []}'`) }];
    const repo = await world.repo({
      config: { agent, reviewers, checks: [check(command)], deliver: 'merge', rounds: 1 },
    });
    const runs = await Promise.all([1, 2, 3, 4].map((n) => repo.start({ task: { id: `T-${n}` } })));
    await judging.reached(4);
    const slow = await repo.start({ task: { id: 'slow' } });
    await blocking.reached();
    await repo.commit({ moved: '' });
    judging.open();
    await eventually(async () =>
      (await Promise.all(runs.map((run) => run.status()))).every(({ phase }) => phase === 'delivering'),
    );
    const before = lines(log).length;
    blocking.open();
    await Promise.all([slow.result(), combined.reached()]);
    return { repo, runs, combined, checked: () => lines(log).slice(before) };
  }
  const outcomes = async (runs) =>
    (await Promise.all(runs.map((run) => run.result()))).map(({ outcome }) => outcome.status);
  const landed = async (repo) => (await repo.filesAt('main')).filter((file) => file.startsWith('T-'));

  test('checks all that waits at once, and what it has checked is the next baseline', async () => {
    const { repo, runs, combined, checked } = await queued();
    await world.killWorker();
    combined.open();
    expect(await outcomes(runs)).toEqual(['shipped', 'shipped', 'shipped', 'shipped']);
    expect(checked()).toEqual(['T-1 T-2 T-3 T-4']);
    await repo.run({ task: { id: 'T-5' } });
    expect(checked()).toEqual(['T-1 T-2 T-3 T-4', 'T-1 T-2 T-3 T-4 T-5']);
  });

  test('halves a red batch, and the target only ever points at what passed', async () => {
    const { repo, runs, combined, checked } = await queued('test ! -e T-3');
    combined.open();
    expect(await outcomes(runs)).toEqual(['shipped', 'shipped', 'rejected', 'shipped']);
    for (const tip of (await repo.git('reflog', 'main', '--format=%H', '--grep-reflog=gaffer')).split('\n')) {
      const files = (await repo.filesAt(tip)).filter((file) => file.startsWith('T-'));
      expect(checked()).toContain(files.join(' '));
      expect(files).not.toContain('T-3');
    }
  });

  test('never lands a run that was stopped while its batch was checked', async () => {
    const { repo, runs, combined } = await queued();
    const index = (await Promise.all(runs.map((run) => run.status()))).findIndex(
      ({ waiting }) => waiting?.reason === 'merge_queue',
    );
    await runs[index].stop();
    combined.open();
    expect(await outcomes(runs)).toEqual(runs.map((_, i) => (i === index ? 'stopped' : 'shipped')));
    expect(await landed(repo)).toEqual([1, 2, 3, 4].filter((n) => n !== index + 1).map((n) => `T-${n}`));
  });
});
