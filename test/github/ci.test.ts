import { beforeEach, describe, expect, test } from '@jest/globals';
import { CHECKS_GRACE_MS, decide } from '../../src/forge/index.js';
import { DRAFT, useScene } from './scene.js';

const scene = useScene();
let number;
let base;
beforeEach(async () => {
  ({ number } = await scene.github.ensurePullRequest(DRAFT));
  base = scene.server.headOf('main');
});

const decision = async (options?) =>
  decide(await scene.github.standing(number, scene.commit, options), CHECKS_GRACE_MS);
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
    expect(await failing()).toEqual(['lint', 'build']);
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

test.each([job, workflow])('what waits for approval is left to a person at once (%#)', async (add) => {
  status('slow', 'pending');
  add('release', 'action_required');
  expect(await decision()).toEqual({ action: 'hand_over', message: 'CI waits for a person to act: release.' });
});

test('ignore_checks passes over checks and whole workflows, in any state, and the outcome says so', async () => {
  job('test', 'success');
  status('Vercel – web/preview', 'failure');
  job('ci/e2e (linux, 20)', 'action_required');
  workflow('Nightly', null, { suite: 2 });
  job('soak', 'failure', { suite: 2 });
  expect(await decision({ ignoreChecks: ['vercel*', 'ci/e2e (linux, 20)', 'Nightly'] })).toEqual({
    action: 'confirm',
    message: expect.stringMatching(/^The checks that count .* Ignored: ci\/e2e .*soak, Nightly, Vercel/),
  });
  expect(await failing({ ignoreChecks: ['Vercel', 'so.k'] })).toEqual(['soak', 'Vercel – web/preview']);
});

describe('a token', () => {
  test('that cannot read check runs follows the same jobs through their workflows', async () => {
    scene.server.forbidden = /check-runs/;
    expect(await scene.github.hiddenCi('main')).toMatch(/^check runs/);
    workflow('ci', 'failure');
    for (const name of ['a', 'b']) job(name, 'success');
    job('test', 'failure', { log: 'week 53 is wrong' });
    const [failed, ...others] = (await decision()).failedChecks;
    expect([await scene.github.jobLog(failed.job), others]).toEqual(['week 53 is wrong', []]);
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
    expect(await scene.github.hiddenCi('main')).toMatch(/^GitHub Actions/);
    expect(await decision()).toEqual(GREEN);
  });

  test.each([
    [/check-runs|actions/, '"Actions"'],
    [/status$/, '"Commit statuses"'],
  ])('that cannot read %s is refused, and its blindness is never taken for no CI', async (forbidden, permission) => {
    scene.server.forbidden = forbidden;
    await expect(scene.github.hiddenCi('main')).rejects.toThrow(permission);
    await expect(decision()).rejects.toThrow('403');
  });
});
