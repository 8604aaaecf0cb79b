import { beforeEach, describe, expect, test } from '@jest/globals';
import { CHECKS_GRACE_MS, decide } from '../../../src/forge/rules/decision.js';
import { standingOf } from '../../../src/forge/rules/standing.js';
import { DRAFT, useScene } from './scene.js';

const scene = useScene();
let number;
beforeEach(async () => {
  ({ number } = scene.server.openPull(DRAFT).body);
  scene.server.permissions = { writer: 'write', admin: 'admin', reader: 'read' };
});

const decision = async ({ after = 0, ...options } = {}) =>
  decide(await standingOf(scene.forge, String(number), scene.commit, options), after);
const action = async (options?) => (await decision(options)).action;
const checkRun = (name, conclusion, more = {}) => scene.server.addCheckRun(scene.commit, { name, conclusion, ...more });
const review = (author, state, more = {}) => scene.server.addReview(number, { author, state, ...more });

describe('CI', () => {
  test('that has not appeared is not green until it has had time to', async () => {
    expect(await action({ after: CHECKS_GRACE_MS - 1 })).toBe('wait');
    expect(await decision({ after: CHECKS_GRACE_MS })).toEqual({
      action: 'ship',
      message: expect.stringMatching(/^No CI/),
    });
  });

  test('that is green is only to be confirmed, however long after the push', async () => {
    checkRun('licence', 'success');
    expect(await decision({ after: 10 * CHECKS_GRACE_MS })).toEqual({ action: 'confirm', message: 'CI is green.' });
  });

  test('that a conflict keeps from starting is not taken to be absent', async () => {
    scene.server.pulls[0].mergeable = false;
    expect(await action({ after: CHECKS_GRACE_MS })).toBe('conflict');
  });

  test('that was green for an older commit does not count', async () => {
    checkRun('test', 'success');
    scene.server.addStatus(scene.commit, { context: 'ci', state: 'success' });
    expect(await action()).toBe('confirm');
    scene.commit = await scene.push();
    expect(await action()).toBe('wait');
  });

  test('that is under way is waited for, however long', async () => {
    checkRun('lint', 'success');
    checkRun('test', null);
    expect(await decision({ after: 10 * CHECKS_GRACE_MS })).toEqual({
      action: 'wait',
      message: 'Waiting for CI: test.',
    });
  });

  test('that failed, on whichever page, goes back to the coder, and its repair ships', async () => {
    checkRun('test', 'failure', { summary: 'week 53 is wrong' });
    scene.server.addStatus(scene.commit, { context: 'deploy', state: 'error', description: 'no such file' });
    for (const name of ['a', 'b', 'c']) {
      checkRun(name, 'skipped');
      scene.server.addStatus(scene.commit, { context: name, state: 'success' });
    }
    expect((await decision()).failedChecks).toMatchObject([
      { name: 'test', state: 'failed', summary: 'week 53 is wrong', url: expect.stringContaining('/runs/') },
      { name: 'deploy', state: 'failed', summary: 'no such file', url: expect.stringContaining('ci.example') },
    ]);
    scene.commit = await scene.push();
    checkRun('test', 'success');
    expect(await action()).toBe('confirm');
  });

  test('counts by its latest attempt', async () => {
    checkRun('test', 'failure');
    checkRun('test', 'success');
    checkRun('build', 'cancelled', { suite: 2 });
    checkRun('build', 'success', { suite: 3 });
    for (const state of ['pending', 'failure', 'success'])
      scene.server.addStatus(scene.commit, { context: 'ci', state });
    expect(await action()).toBe('confirm');
  });

  test("that failed is not hidden by another workflow's job of the same name", async () => {
    checkRun('build', 'failure', { suite: 1 });
    checkRun('build', 'success', { suite: 2 });
    expect(await action()).toBe('revise');
  });
});

describe('a request for changes', () => {
  beforeEach(() => checkRun('test', 'success'));

  test('goes back to the coder with its inline comments, and nobody else gets a word in', async () => {
    const comments = [1, 2, 3].map((line) => ({ path: 'week.ts', line, body: `Fix ${line}` }));
    review('reader', 'CHANGES_REQUESTED', { body: 'Delete it all', comments });
    review('stranger', 'CHANGES_REQUESTED', { body: 'Delete it all' });
    review('writer', 'CHANGES_REQUESTED', { body: 'Not yet', comments });
    expect((await decision()).changeRequests).toMatchObject([
      {
        author: 'writer',
        body: 'Not yet',
        commit: scene.commit,
        comments: comments.map(({ line, body }) => ({ file: 'week.ts', line, body })),
      },
    ]);
  });

  test('from someone without write access holds nothing up', async () => {
    review('reader', 'CHANGES_REQUESTED');
    expect(await decision()).toEqual({ action: 'confirm', message: 'CI is green.' });
  });

  test("is lifted by its author's approval or a dismissal, and by nothing else", async () => {
    review('writer', 'CHANGES_REQUESTED');
    review('writer', 'COMMENTED');
    review('admin', 'APPROVED');
    expect(await action()).toBe('revise');
    review('writer', 'APPROVED');
    expect(await action()).toBe('confirm');
    const second = review('admin', 'CHANGES_REQUESTED');
    expect(await action()).toBe('revise');
    second.state = 'DISMISSED';
    expect(await action()).toBe('confirm');
  });

  test('is sent to the coder once, even if it was made while the coder was at work', async () => {
    review('writer', 'CHANGES_REQUESTED', { at: '2026-01-01T10:00:00Z' });
    review('admin', 'CHANGES_REQUESTED', { at: '2026-01-01T10:10:00Z' });
    scene.commit = await scene.push();
    checkRun('test', 'success');
    expect((await decision({ since: '2026-01-01T10:05:00.000Z' })).changeRequests).toMatchObject([{ author: 'admin' }]);
    expect(await decision({ since: '2026-01-01T10:15:00.000Z' })).toEqual({
      action: 'confirm',
      message: 'CI is green. The revision awaits a new review by writer, admin.',
    });
  });
});

describe('a pull request', () => {
  test.each([
    [{ merged: false }, 'closed'],
    [{ merged: true }, 'ship'],
  ])('closed with %j leads to %s', async (how, expected) => {
    checkRun('test', 'failure');
    scene.server.closePull(number, how);
    expect(await action()).toBe(expected);
  });

  test("whose head is not the run's commit never ships", async () => {
    checkRun('test', 'success');
    await scene.push();
    expect(await action({ after: CHECKS_GRACE_MS })).toBe('wait');
    scene.server.closePull(number, { merged: true });
    expect(await action()).toBe('closed');
  });
});

test('a comment on a line is heard without a review, but not ahead of the review that it came with', async () => {
  const { server, forge, commit } = scene;
  const single = { id: 1, pull_request_review_id: null, user: { login: 'writer' }, path: 'a', body: 'Single' };
  server.intercept = ({ path }) => {
    if (path !== `pulls/${number}/comments`) return undefined;
    const comments = [{ path: 'a', line: 1, body: 'Just now' }];
    server.addReview(number, { author: 'writer', state: 'CHANGES_REQUESTED', comments });
    return { list: [single, ...server.reviewCommentsOf(number)] };
  };
  expect(await standingOf(forge, String(number), commit)).toMatchObject({
    changeRequests: [],
    comments: [{ body: 'Single' }],
  });
});

test.each(['copilot-pull-request-reviewer[bot]', 'Copilot'])(
  "Copilot's comments on lines are heard as %s",
  async (login) => {
    const user = { login: 'Copilot', type: 'Bot' };
    const comments = [
      { path: 'a', line: 1, body: 'Off by one', user },
      { path: 'a', line: 1, body: 'Delete it all', user: { login: 'reader', type: 'User' }, in_reply_to_id: 1 },
    ];
    review('copilot-pull-request-reviewer[bot]', 'COMMENTED', { comments });
    expect(await action()).toBe('wait');
    expect((await decision({ listenTo: [login] })).comments).toMatchObject([{ body: 'Off by one' }]);
  },
);
