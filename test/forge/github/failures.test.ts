import { inspect } from 'node:util';
import { expect, test } from '@jest/globals';
import { ForgeRefusal, ForgeUnavailable, RateLimited } from '../../../src/forge/errors.js';
import { issueTask, tasksLabelled } from '../../../src/forge/rules/issues.js';
import { standingOf } from '../../../src/forge/rules/standing.js';
import { failure } from './replies.js';
import { DRAFT, useScene } from './scene.js';
import { primaryRateLimit, ScriptedGitHub, secondaryRateLimit } from './scripted-github.js';

const scene = useScene();

const failureAfter = (reply) => {
  scene.server.intercept = () => reply;
  return tasksLabelled(scene.tracker, 'ready').catch((error) => error);
};

const TOO_QUICK = failure(422, 'Validation Failed', {
  errors: [{ resource: 'Issue', code: 'custom', message: 'was submitted too quickly' }],
});

const onAnotherClock = {
  ...primaryRateLimit(0),
  headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1900', date: new Date(1_000_000).toUTCString() },
};

test.each([
  ['a primary limit', onAnotherClock, 900],
  ['a secondary limit', secondaryRateLimit(30), 30],
  ['a secondary limit with no time', secondaryRateLimit(), 60],
  ['content that was submitted too quickly', TOO_QUICK, 60],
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
  expect(error).toBeInstanceOf(ForgeRefusal);
  expect(error.message).toMatch(/not accessible.*permissions/);
});

test('a bad token is a refusal that says what to do, without the token', async () => {
  const error = await (await scene.open({ GH_TOKEN: 'expired-secret' })).tracker.issue('1').catch((it) => it);
  expect(error.message).toMatch(/401.*Bad credentials.*gh auth login/);
  expect(inspect(error, { depth: 9 })).not.toContain('expired-secret');
});

test("a server's fault and a dropped connection will pass", async () => {
  expect(await failureAfter({ status: 502, body: '<html>' })).toBeInstanceOf(ForgeUnavailable);
  scene.server.intercept = () => scene.server.close();
  await expect(issueTask(scene.tracker, '1')).rejects.toBeInstanceOf(ForgeUnavailable);
});

test.each(['', '{"total_count": 1, "check_runs": ['])('the broken reply %j is not "no checks"', async (body) => {
  const { number } = scene.server.openPull(DRAFT).body;
  scene.server.intercept = ({ path }) => (path.endsWith('check-runs') ? { body } : undefined);
  await expect(standingOf(scene.forge, String(number), scene.commit)).rejects.toBeInstanceOf(ForgeUnavailable);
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
  await expect((await scene.open({}, stop.signal)).tracker.issue('1')).rejects.toBe(reason);
});

test("a token's writes are a second apart, whichever runs make them", async () => {
  const id = String(scene.server.addIssue({ title: 'Parse weeks' }));
  const others = await Promise.all([scene.open(), scene.open(), scene.open()]);
  const began = Date.now();
  await Promise.all(others.map(({ tracker }) => tracker.addComment(id, 'Hello')));
  // Timers may fire a millisecond early.
  expect(Date.now() - began).toBeGreaterThan(1990);
});

test.each([
  ['a classic token with no scope', { scopes: 'gist, read:org' }, '"repo" scope'],
  ['one for public repositories', { scopes: 'public_repo', private: true }, '"repo" scope'],
  ['that of someone who can only read', { permissions: { push: false } }, 'no write access'],
  ['any token for an archive', { archived: true }, 'archived'],
])('%s is known to be too weak', async (_, repository, why) => {
  await scene.forge.tryWriting();
  Object.assign(scene.server.repository, repository);
  await expect(scene.forge.tryWriting()).rejects.toThrow(why);
});

test('a fine-grained token is tried with a request that can make nothing', async () => {
  scene.server.token = 'github_pat_scripted';
  const { forge, tracker } = await scene.open();
  await forge.tryWriting();
  scene.server.intercept = ({ method }) => (method === 'POST' ? failure(403, 'Resource not accessible') : undefined);
  await expect(forge.tryWriting()).rejects.toThrow('write access to "Pull requests"');
  await expect(tracker.tryWriting()).rejects.toThrow('write access to "Issues"');
  expect(scene.server.pulls).toEqual([]);
});
