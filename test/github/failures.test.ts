import { inspect } from 'node:util';
import { expect, test } from '@jest/globals';
import { GitHubRefusal, GitHubUnavailable, RateLimited } from '../../src/forge/index.js';
import { DRAFT, useScene } from './scene.js';
import { primaryRateLimit, ScriptedGitHub, secondaryRateLimit } from './scripted-github.js';

const scene = useScene();

const failureAfter = (reply) => {
  scene.server.intercept = () => reply;
  return scene.github.issuesLabelled('ready').catch((error) => error);
};

const onAnotherClock = {
  ...primaryRateLimit(0),
  headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1900', date: new Date(1_000_000).toUTCString() },
};

test.each([
  ['a primary limit', onAnotherClock, 900],
  ['a secondary limit', secondaryRateLimit(30), 30],
  ['a secondary limit with no time', secondaryRateLimit(), 60],
  ['a bare 429', { status: 429, body: {} }, 60],
])('%s says until when, and is not retried', async (_, reply, seconds) => {
  const before = Date.now();
  const error = await failureAfter(reply);
  expect(error).toBeInstanceOf(RateLimited);
  expect(Date.parse(error.until)).toBeGreaterThanOrEqual(before + seconds * 1000);
  expect(Date.parse(error.until)).toBeLessThanOrEqual(Date.now() + seconds * 1000);
  expect(scene.server.requests).toHaveLength(1);
});

test('a 403 that is no rate limit is a refusal', async () => {
  const headers = { 'x-ratelimit-remaining': '4999', 'x-ratelimit-reset': '900' };
  const error = await failureAfter({ status: 403, headers, body: { message: 'Resource not accessible' } });
  expect(error).toBeInstanceOf(GitHubRefusal);
  expect(error.message).toMatch(/not accessible.*permissions/);
});

test('a bad token is a refusal that says what to do, without the token', async () => {
  const error = await (await scene.open({ GH_TOKEN: 'expired-secret' })).issue(1).catch((it) => it);
  expect(error.message).toMatch(/401.*Bad credentials.*gh auth login/);
  expect(inspect(error, { depth: 9 })).not.toContain('expired-secret');
});

test("a server's fault and a dropped connection will pass", async () => {
  expect(await failureAfter({ status: 502, body: '<html>' })).toBeInstanceOf(GitHubUnavailable);
  scene.server.intercept = () => scene.server.close();
  await expect(scene.github.issue(1)).rejects.toBeInstanceOf(GitHubUnavailable);
});

test.each(['', '{"total_count": 1, "check_runs": ['])('the broken reply %j is not "no checks"', async (body) => {
  const { number } = await scene.github.ensurePullRequest(DRAFT);
  scene.server.intercept = ({ path }) => (path.endsWith('check-runs') ? { body } : undefined);
  await expect(scene.github.standing(number, scene.commit)).rejects.toBeInstanceOf(GitHubUnavailable);
});

test('the token does not follow a link to another server', async () => {
  const other = await ScriptedGitHub.start(scene.dir);
  const error = await failureAfter({ body: [], headers: { link: `<${other.url}/issues?page=2>; rel="next"` } });
  await other.close();
  expect(error.message).toContain('not given the token');
  expect(other.requests).toEqual([]);
});

test('a stop ends a request in flight', async () => {
  const stop = new AbortController();
  const reason = new Error('stopped');
  scene.server.intercept = () => new Promise(() => stop.abort(reason));
  await expect((await scene.open({}, stop.signal)).issue(1)).rejects.toBe(reason);
});
