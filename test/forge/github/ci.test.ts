import { beforeEach, describe, expect, test } from '@jest/globals';
import { CHECKS_GRACE_MS, decide } from '../../../src/forge/rules/decision.js';
import { jobLogOf } from '../../../src/forge/rules/job-log.js';
import { standingOf } from '../../../src/forge/rules/standing.js';
import { DRAFT, useScene } from './scene.js';

const scene = useScene();
let number;
let base;
beforeEach(async () => {
  ({ number } = scene.server.openPull(DRAFT).body);
  base = scene.server.headOf('main');
});

const decision = async (options?) =>
  decide(await standingOf(scene.forge, String(number), scene.commit, options), CHECKS_GRACE_MS);
const failing = async (options?) => (await decision(options)).failedChecks?.map(({ name }) => name);
const job = (name, conclusion, more = {}, commit = scene.commit) =>
  scene.server.addCheckRun(commit, { name, conclusion, log: 'a log', ...more });
const workflow = (name, conclusion, more = {}, commit = scene.commit) =>
  scene.server.addWorkflowRun(commit, { name, conclusion, ...more });
const status = (context, state, commit = scene.commit) => scene.server.addStatus(commit, { context, state });
const GREEN = { action: 'confirm', message: 'CI is green.' };
const waitingFor = (name) => ({ action: 'wait', message: `Waiting for CI: ${name}.` });

describe('a workflow', () => {
  test.each(['startup_failure', 'failure'])('that ended as %s with no job is a failure', async (conclusion) => {
    status('licence', 'success');
    workflow('tests', conclusion);
    expect((await decision()).failedChecks).toMatchObject([
      { name: 'tests', summary: `The workflow .github/workflows/tests.yml ended as ${conclusion}.` },
    ]);
  });

  test('is waited for between two of its jobs', async () => {
    const run = workflow('ci', null);
    job('build', 'success');
    expect(await decision()).toEqual(waitingFor('ci'));
    job('test', null);
    expect(await decision()).toEqual(waitingFor('test'));
    job('test', 'success');
    run.conclusion = 'success';
    expect(await decision()).toEqual(GREEN);
  });

  test('counts by its newest run, which a skipped run is not', async () => {
    const ran = (suite, conclusion, more = {}) => {
      workflow('ci', conclusion, { suite, ...more });
      job('test', conclusion, { suite });
    };
    ran(1, 'failure');
    ran(2, 'skipped');
    expect(await failing()).toEqual(['test']);
    ran(3, 'success');
    expect(await decision()).toEqual(GREEN);
    ran(4, 'failure', { at: '2020-01-01T00:00:00Z' });
    expect(await decision()).toEqual(GREEN);
    ran(5, 'failure');
    ran(6, 'success', { event: 'push' });
    expect(await failing()).toEqual(['test']);
  });

  test('that fails fast gives the coder the failure, and not the jobs that it cancelled', async () => {
    const run = workflow('ci', null);
    for (const node of [18, 20, 22]) job(`test (${node})`, 'cancelled');
    job('test (24)', null);
    expect(await decision()).toEqual(waitingFor('test (24)'));
    job('test (24)', 'failure');
    run.conclusion = 'failure';
    expect(await failing()).toEqual(['test (24)']);
  });

  test.each([
    [1, 2],
    [2, 1],
  ])("whose push run %i was cancelled for the pull request's run %i is green", async (...suites) => {
    for (const suite of [1, 2]) {
      const [event, conclusion] = suite === suites[0] ? ['push', 'cancelled'] : ['pull_request', 'success'];
      workflow('ci', conclusion, { suite, event });
      job('test', conclusion, { suite });
    }
    expect(await decision()).toEqual(GREEN);
  });

  test('that passes with a failed continue-on-error job costs no round, unless that job is required', async () => {
    const run = workflow('ci', null);
    job('test', 'success');
    job('nightly rust', 'failure');
    expect(await decision()).toEqual(waitingFor('ci'));
    run.conclusion = 'success';
    expect(await decision()).toEqual({ action: 'confirm', message: expect.stringMatching(/allowed to: nightly rust/) });
    scene.server.required.protection = ['nightly rust'];
    expect(await failing()).toEqual(['nightly rust']);
  });

  test('is known by its id, its path and its own name, whatever its runs are called', async () => {
    status('lint', 'success');
    const { workflow_id } = workflow('Audit', 'failure', { runName: 'Audit of #1' });
    job('scan', 'failure');
    expect(await failing()).toEqual(['scan']);
    for (const name of ['Audit', 'Audit.yml', '.github/workflows/Audit.yml', `${workflow_id}`]) {
      expect((await decision({ ignoreChecks: [name] })).action).toBe('confirm');
    }
    workflow('Audit', 'failure', { suite: 2, runName: 'Audit of main', event: 'push' }, base);
    job('scan', 'failure', { suite: 2 }, base);
    expect((await decision()).excused).toContain('scan');
  });

  test('that a ruleset requires is waited for until it has run', async () => {
    scene.server.required.workflows = ['.github/workflows/policy.yml'];
    expect(await decision()).toEqual(waitingFor('.github/workflows/policy.yml'));
    workflow('policy', 'success');
    expect(await decision()).toEqual(GREEN);
  });

  test('whose job was cancelled for no other failure, as when it hangs, goes to the coder', async () => {
    workflow('ci', 'cancelled');
    job('test', 'cancelled');
    expect(await failing()).toEqual(['test']);
  });
});

test.each(['protection', 'ruleset'])('a check that a %s requires is waited for until it reports', async (source) => {
  scene.server.required[source] = ['lint', 'types', 'e2e'];
  job('lint', 'success');
  status('types', 'success');
  expect(await decision()).toEqual(waitingFor('e2e'));
  expect(await decision({ ignoreChecks: ['e2e'] })).toEqual(GREEN);
  job('e2e', 'success');
  expect(await decision()).toEqual(GREEN);
});

describe('no CI', () => {
  const absent = (name) => ({
    action: 'hand_over',
    message: expect.stringContaining(`did not run on the pull request: ${name}.`),
  });
  const SHIPS = { action: 'ship', message: expect.not.stringContaining('green') };

  test.each(['skipped', 'success'])(
    'is what a workflow gives that ends as %s with every job skipped',
    async (conclusion) => {
      workflow('ci', conclusion);
      job('test', 'skipped');
      expect(await decision()).toEqual(absent('test'));
      expect(await decision({ ignoreChecks: ['*'] })).toEqual(SHIPS);
    },
  );

  test('is left to a person where a file of the base asks for it', async () => {
    const ciFiles = async () => ['.github/workflows/ci.yml'];
    expect(await decision({ ciFiles })).toEqual(absent('.github/workflows/ci.yml'));
    expect(await decision({ ciFiles, ignoreChecks: ['*'] })).toEqual(SHIPS);
  });

  test('is left to a person where the base has CI, which a scheduled workflow is not', async () => {
    workflow('stale issues', 'success', { event: 'schedule' }, base);
    expect(await decision()).toEqual(SHIPS);
    status('test', 'success', base);
    expect(await decision()).toEqual(absent('test'));
    expect(await decision({ ignoreChecks: ['*'] })).toEqual(SHIPS);
  });
});

describe('a failure that the base has too', () => {
  beforeEach(() => {
    job('test', 'success');
    for (const commit of [base, scene.commit]) status('deploy', 'failure', commit);
  });

  test('costs no round, and is not called green', async () => {
    const { action, message } = await decision();
    expect(action).toBe('confirm');
    expect(message).toBe('The checks that count have passed in CI. Failing on the base too, and not required: deploy.');
  });

  test("excuses neither another failure nor another workflow's job of that name", async () => {
    job('lint', 'success', {}, base);
    workflow('nightly', 'failure', { suite: 2 }, base);
    job('build', 'failure', { suite: 2 }, base);
    job('lint', 'failure');
    workflow('ci', 'failure', { suite: 3 });
    job('build', 'failure', { suite: 3 });
    expect(await failing()).toEqual(['build', 'lint']);
  });

  test("is looked for on the run's own base while the target's tip has no result", async () => {
    const tip = await scene.push('main');
    expect(await failing({ base })).toBeUndefined();
    status('deploy', 'success', tip);
    expect(await failing({ base })).toEqual(['deploy']);
  });

  test('is left to a person if it is required', async () => {
    scene.server.required.ruleset = ['deploy'];
    job('slow', null);
    expect(await decision()).toEqual({ action: 'hand_over', message: expect.stringMatching(/base too: deploy/) });
  });
});

test.each(
  [
    [job, 'action_required'],
    [workflow, 'action_required'],
    [job, 'stale'],
    [job, null, { status: 'waiting' }],
    [workflow, null, { status: 'waiting' }],
  ].map(([add, conclusion, more]) => ({ add, conclusion, more })),
)('what waits for a person is left to one at once (%#)', async ({ add, conclusion, more }) => {
  status('slow', 'pending');
  add('release', conclusion, more);
  expect(await decision()).toEqual({ action: 'hand_over', message: 'CI waits for a person to act: release.' });
});

test('ignore_checks passes over checks and whole workflows, in any state, and the outcome says so', async () => {
  job('test', 'success');
  status('Vercel – web/preview', 'failure');
  job('ci/e2e (linux, 20)', 'action_required');
  workflow('Nightly', 'failure', { suite: 2 });
  job('soak', 'failure', { suite: 2 });
  expect(await decision({ ignoreChecks: ['vercel*', 'ci/e2e (linux, 20)', 'Nightly'] })).toEqual({
    action: 'confirm',
    message: expect.stringMatching(/^The checks that count .* Ignored: soak, ci\/e2e .*Vercel/),
  });
  expect(await failing({ ignoreChecks: ['Vercel', 'so.k'] })).toEqual(['soak', 'Vercel – web/preview']);
});

describe('a token', () => {
  test('that cannot read check runs follows the same jobs through their workflows', async () => {
    scene.server.forbidden = /check-runs/;
    expect(await scene.forge.blindSpots('main')).toMatchObject([
      { message: expect.stringContaining('read check runs') },
    ]);
    workflow('ci', 'failure');
    for (const name of ['a', 'b']) job(name, 'success');
    job('test', 'failure', { log: 'week 53 is wrong' });
    const [failed, ...others] = (await decision()).failedChecks;
    expect([await jobLogOf(scene.forge, failed.log), others]).toEqual(['week 53 is wrong', []]);
  });

  test("that cannot see a required check takes GitHub's word that it has passed", async () => {
    scene.server.forbidden = /check-runs/;
    scene.server.required.protection = ['other-ci'];
    status('lint', 'success');
    scene.server.pulls[0].mergeable_state = 'blocked';
    expect(await decision()).toEqual(waitingFor('other-ci'));
    scene.server.pulls[0].mergeable_state = 'clean';
    expect(await decision()).toEqual({ action: 'confirm', message: expect.stringContaining('can see only') });
  });

  test('that cannot read workflows or rules still follows check runs', async () => {
    scene.server.forbidden = /^(actions|rules|branches)/;
    job('test', 'success');
    expect(await scene.forge.blindSpots('main')).toMatchObject([
      { message: expect.stringContaining('read GitHub Actions') },
    ]);
    expect(await decision()).toEqual(GREEN);
  });

  test.each([
    [/check-runs|actions/, '"Actions"'],
    [/status$/, '"Commit statuses"'],
  ])('that cannot read %s is refused, and its blindness is never taken for no CI', async (forbidden, permission) => {
    scene.server.forbidden = forbidden;
    await expect(scene.forge.blindSpots('main')).rejects.toThrow(permission);
    await expect(decision()).rejects.toThrow('403');
  });
});
