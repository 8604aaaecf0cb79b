// These tests mostly wait on Gaffer's own timers, so they run side by side.
import { beforeAll, expect, test } from '@jest/globals';
import { pushTo, read, useGitHubs, waitsFor } from '../../run/delivery/scene.js';
import { answers, check, eventually, reviewer, useWorld } from '../../world/index.js';

const world = useWorld();
const withGitHub = useGitHubs(world);
beforeAll(() => world.temporal());

const GREEN = { name: 'ci', conclusion: 'success' };
const lines = (changed) => Array.from({ length: 30 }, (_, i) => (i + 1 === changed ? 'new\n' : `${i + 1}\n`)).join('');

/** A colleague's pull request, which changes line 20 and which the user's checkout has never fetched. */
async function withPullRequest(config) {
  const scene = await withGitHub({ files: { 'week.js': lines() }, ...config });
  const { colleague, github, atOrigin } = scene;
  const head = await colleague.commit({ 'week.js': lines(20) });
  await colleague.git('push', 'origin', 'HEAD:refs/heads/weeks');
  await atOrigin('update-ref', 'refs/pull/1/head', head);
  await pushTo(colleague, 'main', { unrelated: 'Landed since.' });
  github.openPull({ head: 'weeks', base: 'main', title: 'Parse weeks', body: 'As in ISO 8601.' });
  return { ...scene, head };
}

test.concurrent('a pull request gets one review, with findings on their lines, even if the reply is lost', async () => {
  const findings = [
    { finding: 'Week 53 is lost, @everyone', severity: 'blocker', file: './week.js', line: 20 },
    { finding: 'An old typo', severity: 'nit', file: 'week.js', line: 2 },
  ];
  const prompt = world.path('prompt');
  const reviewers = [reviewer('first', `cat > ${prompt}; ${answers({ findings })}`)];
  const { repo, github, head, json, gaffer } = await withPullRequest({ reviewers });

  const run = await json('review', '--pr', '1');
  expect(run).toMatchObject({ commit: head, diff: { files: 1 }, outcome: { status: 'rejected', reason: 'blockers' } });
  expect(read(prompt)).toContain('As in ISO 8601.');
  expect(github.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  github.loseReplyTo = /^POST pulls\/1\/reviews/;
  const { exitCode, stdout, stderr } = await gaffer('review', '--pr', '1', '--comment');
  const [review, ...others] = github.reviewsOf(1);
  expect({ exitCode, others }).toEqual({ exitCode: 30, others: [] });
  expect(stdout + stderr).toContain(review.html_url);
  expect(review).toMatchObject({ state: 'COMMENTED', body: expect.stringMatching(/An old typo.*week\.js:2/) });
  expect(github.reviewCommentsOf(1)).toMatchObject([
    { path: 'week.js', line: 20, side: 'RIGHT', body: expect.stringContaining('Week 53 is lost, @\u200beveryone') },
  ]);
  expect(await repo.git('status', '--porcelain', '--branch')).toBe('## main');
});

test.concurrent('a failed check is posted too, and a review that GitHub refuses keeps its result', async () => {
  const { github, json } = await withPullRequest({ checks: [check('! grep new week.js')] });
  expect((await json('review', '--pr', '1', '--comment')).outcome.reason).toBe('checks_failed');
  expect(github.reviewsOf(1)).toMatchObject([{ body: expect.stringContaining('Check test: failed') }]);

  github.forbidden = /reviews/;
  const { outcome, warnings } = await json('review', '--pr', '1', '--comment', '--check', 'true');
  expect(outcome.status).toBe('shipped');
  expect(warnings).toContainEqual({ kind: 'review_not_posted', message: expect.stringContaining('403') });
});

test.concurrent('a review that names no one thing is refused', async () => {
  const { gaffer } = await withGitHub();
  for (const [flags, message] of [
    [['--pr', '7'], 'no pull request acme/widgets#7'],
    [['--pr', '1', '--base', 'main'], '--pr alone'],
    [['--base', 'main', '--comment'], '--pr N'],
  ]) {
    expect(await gaffer('review', ...flags)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  }
});

test.concurrent("a green pull request waits for comments, and writers' and listed bots' reach the coder once", async () => {
  const pull_request = { wait_for_review: '10m', listen_to: ['helper[bot]'] };
  // The second round finds nothing to change.
  const coder = '[ $GAFFER_ROUND = 2 ] || echo $GAFFER_ROUND >> work';
  const { github, start, watched, prompt } = await withGitHub({ pull_request, coder, rounds: 4 });
  github.permissions = { writer: 'write', stranger: 'read' };
  const say = (author, body, comments = []) => github.addReview(1, { author, state: 'COMMENTED', body, comments });
  const run = await start();
  github.addCheckRun(await watched(), GREEN);
  await waitsFor(run, /Waiting for reviews/);

  say('stranger', 'Delete it all', [{ path: 'work', line: 1, body: 'Delete this line' }]);
  github.issues.comment(1, 'Coverage fell', { by: 'other[bot]' });
  say('writer', '', [{ path: 'work', line: 1, body: 'Is this right?' }]);
  await eventually(() => prompt(2));
  github.issues.comment(1, 'Name it better', { by: 'helper[bot]' });

  github.addCheckRun(await watched(2), GREEN);
  github.addReview(1, { author: 'writer', state: 'APPROVED', body: 'Thanks' });
  expect(await run.result()).toMatchObject({ round: 3, outcome: { status: 'shipped' } });
  expect(prompt(2)).toMatch(/work:1:\s+Is this right\?/);
  expect(prompt(3)).toContain('Name it better');
  expect(prompt(3)).not.toContain('Is this right?');
  expect(prompt(2) + prompt(3)).not.toMatch(/Delete|Coverage/);
});

test.concurrent('a comment that no round is left for is warned of, and the wait for reviews ends by itself', async () => {
  const { github, start, watched } = await withGitHub({ pull_request: { wait_for_review: '15s' }, rounds: 1 });
  const run = await start();
  github.addCheckRun(await watched(), GREEN);
  github.issues.comment(1, 'Name it better');
  const { outcome, warnings } = await run.result();
  expect(outcome.status).toBe('shipped');
  expect(warnings).toContainEqual({ kind: 'comments_unanswered', message: expect.stringContaining('maintainer') });
});
