// What is particular to GitLab. The promises that all forges share are in ../promises.test.ts.
import { expect, test } from '@jest/globals';
import { ForgeRefusal, ForgeUnavailable, RateLimited } from '../../../src/forge/errors.js';
import { openHosting } from '../../../src/forge/index.js';
import { CHECKS_GRACE_MS, decide } from '../../../src/forge/rules/decision.js';
import { IssueThread } from '../../../src/forge/rules/issue-thread.js';
import { issueTask } from '../../../src/forge/rules/issues.js';
import { jobLogOf } from '../../../src/forge/rules/job-log.js';
import { ensureReview } from '../../../src/forge/rules/own-review.js';
import { ensurePullRequest } from '../../../src/forge/rules/pull-request.js';
import { standingOf } from '../../../src/forge/rules/standing.js';
import { certificateIn, startProxy } from '../company.js';
import { DRAFT, onGitLab, useStages } from '../stages.js';
import { departures } from './description.js';
import { ScriptedGitLab } from './scripted-gitlab.js';

const stageOn = useStages(openHosting);
const GREEN = { action: 'confirm', message: 'CI is green.' };
const job = (name, status, more = {}) => ({ name, status, ...more });

async function withMergeRequest() {
  const stage = await stageOn(onGitLab);
  await ensurePullRequest(stage.forge, DRAFT);
  const decision = async () => decide(await standingOf(stage.forge, '1', stage.commit), CHECKS_GRACE_MS);
  return Object.assign(stage, { decision, pipeline: (...args) => stage.server.addPipeline(stage.commit, ...args) });
}

test("the description does not allow what GitLab's API lacks", () => {
  const issue = { iid: '1', number: 1, author: { login: 'writer' } };
  expect(departures('GET projects/{id}/issues', { label: 'agent' }, [issue])).toEqual([
    'GET projects/{id}/issues takes no label',
    "Issue's iid is no integer",
    'Issue has no number',
    'UserBasic has no login',
  ]);
});

test('nothing that Gaffer writes is a quick action', async () => {
  const { server, forge, tracker, commit, addIssue } = await stageOn(onGitLab);
  const body = '````text\n```\n/merge\n````\r/close';
  for (const more of ['', '\n/approve']) await ensurePullRequest(forge, { ...DRAFT, body: body + more });
  await ensureReview(forge, '1', { key: 'key', commit, body, comments: [{ path: 'week.js', line: 2, body }] });
  const thread = new IssueThread(tracker, addIssue('writer', 'Parse weeks'));
  for (const more of ['', '\n/lock']) await thread.keepComment('key', body + more);

  expect(server.mergeRequests[0].description).toContain('/approve');
  expect(server.notesOn(server.issues[0])).toMatchObject([{ body: expect.stringContaining('/lock') }]);
  expect(server.quickActions).toEqual([]);
});

test('a review that broke off is finished, with no comment twice', async () => {
  const { server, forge, commit } = await withMergeRequest();
  const comments = [2, 3].map((line) => ({ path: 'week.js', line, body: `Line ${line}` }));
  const review = () => ensureReview(forge, '1', { key: 'key', commit, body: 'Summary', comments });
  server.intercept = ({ parameters }) => (parameters.position?.new_line === 3 ? { status: 502, body: '' } : undefined);
  await expect(review()).rejects.toBeInstanceOf(ForgeUnavailable);
  server.intercept = () => undefined;
  await review();
  expect(server.notesOn(server.mergeRequests[0]).map(({ body }) => body.split('\n')[1])).toEqual([
    'Line 2',
    'Line 3',
    'Summary',
  ]);
});

test('a job counts by allow_failure, at once, and a manual one only if it blocks', async () => {
  const { pipeline, decision } = await withMergeRequest();
  const optional = { allow_failure: true };
  pipeline('success', [job('test', 'success'), job('preview', 'manual', optional)]);
  expect(await decision()).toEqual(GREEN);
  pipeline('running', [job('lint', 'failed', optional), job('test', 'failed'), job('e2e', 'running')]);
  expect((await decision()).failedChecks).toMatchObject([{ name: 'test' }]);
  pipeline('manual', [job('test', 'success'), job('release', 'manual'), job('announce', 'created')]);
  expect(await decision()).toEqual({ action: 'hand_over', message: 'CI waits for a person to act: release.' });
  pipeline('failed');
  expect((await decision()).failedChecks).toMatchObject([{ summary: expect.stringContaining('.gitlab-ci.yml') }]);
});

test('a merged-results pipeline counts only for the commit that it merged', async () => {
  const stage = await withMergeRequest();
  const { server, git, base, commit, decision } = stage;
  const merge = await git('commit-tree', `${commit}^{tree}`, '-p', base, '-p', commit, '-m', 'Merge');
  await git('push', 'remote.git', `${merge}:refs/merge-requests/1/merge`);
  const where = { ref: 'refs/merge-requests/1/merge', source: 'merge_request_event' };
  server.mergeRequests[0].head_pipeline = server.addPipeline(merge, 'success', [job('test', 'success')], where);
  server.project.only_allow_merge_if_pipeline_succeeds = true;
  expect(await decision()).toEqual(GREEN);
  await stage.push('1', { more: '' });
  expect(await decision()).toEqual({ action: 'wait', message: 'Waiting for CI: pipeline.' });
});

test("a failed child pipeline gives its job's log, without the runner's marks", async () => {
  const { server, forge, commit, pipeline, decision } = await withMergeRequest();
  const log = 'section_start:1:step_script\r\u001b[0K$ npm test\n2026-01-01T10:00:00.0Z 01O week 53 is wrong\n';
  const child = server.addPipeline(commit, 'failed', [job('unit', 'failed', { log })], { source: 'parent_pipeline' });
  pipeline('failed', [job('tests', 'failed', { downstream_pipeline: child })]);
  const [failed, ...others] = (await decision()).failedChecks;
  expect([await jobLogOf(forge, failed.log), others]).toEqual(['$ npm test\nweek 53 is wrong', []]);
});

test('hidden pipelines are no CI only where CI is turned off', async () => {
  const { server, forge, decision } = await withMergeRequest();
  server.intercept = ({ path }) => (path.endsWith('pipelines') ? { status: 403, body: {} } : undefined);
  await expect(forge.blindSpots('main')).rejects.toBeInstanceOf(ForgeRefusal);
  server.project.builds_access_level = 'disabled';
  expect((await decision()).action).toBe('ship');
});

test('a confidential issue and a reporter are refused', async () => {
  const { server, forge, tracker } = await stageOn(onGitLab);
  server.addIssue('writer', { title: 'A hole', confidential: true });
  await expect(issueTask(tracker, '1')).rejects.toThrow('confidential');
  server.project.permissions.group_access.access_level = 20;
  await expect(forge.tryWriting()).rejects.toThrow('Developer');
});

test('no request is repeated, and the token follows no redirect', async () => {
  const [{ server, tracker }, other] = await Promise.all([stageOn(onGitLab), stageOn(onGitLab)]);
  for (const [reply, failure] of [
    [{ status: 502, body: '' }, ForgeUnavailable],
    [{ status: 302, headers: { location: `${other.server.url}/api/v4/user` }, body: '' }, ForgeRefusal],
    [{ status: 429, headers: { 'retry-after': '30' }, body: 'Retry later' }, RateLimited],
  ]) {
    server.intercept = () => reply;
    await expect(tracker.addComment('1', 'Hello')).rejects.toBeInstanceOf(failure);
  }
  expect([server.requests.length, other.server.requests]).toEqual([3, []]);
});

test("a company's server is reached by the submitter's proxy and authority", async () => {
  const { remote } = (await stageOn(onGitLab)).server;
  const tls = await certificateIn(remote);
  const server = await ScriptedGitLab.start(remote, { tls });
  const proxy = await startProxy(new URL(server.url).port);
  const ask = async (env) =>
    (await openHosting({ remoteUrl: server.remoteUrl, env: { ...server.env, ...env } })).forge.tryWriting();
  try {
    await expect(ask({})).rejects.toThrow('NODE_EXTRA_CA_CERTS');
    await ask({ NODE_EXTRA_CA_CERTS: tls.file, HTTPS_PROXY: proxy.url });
    expect(proxy.tunnels).toContain(new URL(server.url).host);
  } finally {
    proxy.close();
    await server.close();
  }
});
