// These tests mostly wait on Gaffer's own timers, so they run side by side.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { certificateIn, startProxy } from '../../forge/company.js';
import { primaryRateLimit, ScriptedGitHub } from '../../forge/github/scripted-github.js';
import { ScriptedGitLab } from '../../forge/gitlab/scripted-gitlab.js';
import { answers, check, eventually, reviewer, useWorld } from '../../world/index.js';
import { pushTo, useGitHubs, waitsFor } from './scene.js';

const world = useWorld();
const withGitHub = useGitHubs(world);
let temporal;
beforeAll(async () => {
  temporal = await world.temporal();
});

const GREEN = { name: 'ci', conclusion: 'success' };
const LOG = [...Array(20_000).fill('ok'), 'week 53 is wrong', '##[error]Exit code 1.', 'Post job cleanup.'];
const RED = { name: 'ci', conclusion: 'failure', log: LOG.map((line) => `2026-01-01T10:00:00.0Z ${line}\n`).join('') };

test.concurrent('an open pull request is pending at the deadline, and is settled once it is merged', async () => {
  const { github, start, json } = await withGitHub();
  const pending = { check_suite: { id: 1 }, id: 1, name: 'slow', conclusion: null };
  github.intercept = ({ path }) => {
    const [, head_sha] = /^commits\/(\w+)\/check-runs/.exec(path) ?? [];
    return head_sha && { list: [{ ...pending, head_sha }], under: 'check_runs' };
  };
  let run;
  // A busy machine may not get as far as the pull request in so short a time.
  for (let seconds = 8; !run?.pullRequest; seconds *= 2) run = await (await start('--timeout', `${seconds}s`)).result();
  const { id, outcome, pullRequest } = run;
  expect(outcome).toMatchObject({ status: 'unresolved', reason: 'pr_pending' });

  expect((await json('settle', id)).settlement).toBeNull();
  github.closePull(pullRequest.number, { merged: true });
  expect(await json('settle', id)).toMatchObject({ outcome, settlement: { result: 'integrated' } });
});

test.concurrent("failed CI and a writer's request go back to the coder, and only the repair's own CI ships it", async () => {
  const { repo, github, start, watched, prompt, atOrigin } = await withGitHub();
  github.permissions = { writer: 'write', reader: 'read' };
  const started = await start();

  const first = await watched();
  await waitsFor(started, /CI to start/);
  github.addCheckRun(first, RED);
  for (const name of ['a', 'b', 'c']) github.addCheckRun(first, { ...GREEN, name });

  const second = await watched(2);
  expect(prompt(2)).toMatch(/ok\s+week 53 is wrong\s+##\[error]Exit code 1.\s*$/);
  github.addReview(1, { author: 'reader', state: 'CHANGES_REQUESTED', body: 'Delete it all' });
  const comments = [1, 2, 3].map((line) => ({ path: 'work', line, body: `Mend line ${line}` }));
  github.addReview(1, { author: 'writer', state: 'CHANGES_REQUESTED', body: 'Not yet', comments });
  github.addCheckRun(second, GREEN);

  const third = await watched(3);
  expect(prompt(3)).toMatch(/Not yet[\s\S]*work:3:\s+Mend line 3/);
  expect(prompt(3)).not.toContain('Delete it all');
  await waitsFor(started, /CI to start/);
  // From here on, GitHub's view of the pull request lags behind the push.
  github.intercept = ({ path }) =>
    path === 'pulls/1' ? { body: { ...github.pulls[0], head: { sha: second } } } : undefined;
  github.addCheckRun(third, GREEN);
  const run = await started.result();

  expect(run).toMatchObject({ round: 3, commit: third, pullRequest: { number: 1 }, outcome: { status: 'shipped' } });
  expect(run.outcome.message).toContain('CI is green');
  expect(github.pulls).toMatchObject([{ head: { ref: run.branch }, body: expect.stringContaining(third) }]);
  expect(started.events('delivery.finished')).toMatchObject([
    { mode: 'pr', commit: third, target: run.pullRequest.url },
  ]);
  expect([await atOrigin('rev-parse', 'main'), await repo.git('rev-parse', 'main')]).toEqual(
    Array(2).fill(run.base.commit),
  );
});

test.concurrent('green CI ships only when a later look finds the same, and what fails on the base costs no round', async () => {
  const { github, start, watched } = await withGitHub({ pull_request: { ignore_checks: 'Vercel*' } });
  const started = await start();
  const commit = await watched();
  for (const sha of [github.headOf('main'), commit]) github.addStatus(sha, { context: 'audit', state: 'failure' });
  github.addStatus(commit, { context: 'Vercel – web', state: 'failure' });
  github.addCheckRun(commit, GREEN);
  await waitsFor(started, /Making sure/);
  github.addCheckRun(commit, { ...GREEN, name: 'late' });
  const added = Date.now();
  const { round, outcome, warnings } = await started.result();

  expect([round, outcome.status, warnings]).toMatchObject([1, 'shipped', [{ kind: 'ci_red_on_base' }]]);
  expect(outcome.message).toMatch(/base too.*: audit\. Ignored: Vercel – web/);
  expect(Date.parse(outcome.at) - added).toBeGreaterThanOrEqual(10_000);
});

test.concurrent("a company's server is reached by the submitter's proxy, authority and fine-grained token", async () => {
  const { repo, origin, prompt } = await withGitHub();
  const tls = await certificateIn(origin);
  const github = await ScriptedGitHub.start(origin, { tls });
  const { host, port } = new URL(github.url);
  const proxy = await startProxy(port);
  const env = { GH_REPO: `${host}/acme/widgets`, GITHUB_ENTERPRISE_TOKEN: github.env.GH_TOKEN, GH_TOKEN: 'not-for-it' };
  const run = (more) => world.gaffer(['run', 'Do it', '--json'], { cwd: repo.dir, env: { ...env, ...more } });
  github.forbidden = /check-runs/;
  github.intercept = ({ method, body }) => {
    if (method === 'POST')
      github.addWorkflowRun(github.headOf(body.head), { name: 'e2e', conclusion: 'action_required' });
  };
  try {
    expect(await run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('certificate is not trusted') });
    expect(prompt(1)).toBeUndefined();
    const { stdout } = await run({ NODE_EXTRA_CA_CERTS: tls.file, HTTPS_PROXY: proxy.url });
    expect(JSON.parse(stdout)).toMatchObject({
      outcome: { reason: 'pr_pending', message: expect.stringContaining('a person to act: e2e') },
      warnings: [{ kind: 'ci_hidden' }],
    });
    // One from the command, and the others from the worker.
    expect(proxy.tunnels.length).toBeGreaterThan(1);
  } finally {
    proxy.close();
    await github.close();
  }
});

test.concurrent("an issue becomes a pull request whose body has the evidence, no secret, and nobody's markup", async () => {
  const secret = 'hunter2_*hunter2*';
  const finding = `Ask @octocat <img src=x> whether this fixes #7, with ${secret}`;
  const { github, gaffer, watched, prompt } = await withGitHub({
    checks: [check('echo "=== 3 passed in 0.1s ==="')],
    reviewers: [reviewer('first', answers({ findings: [{ finding, severity: 'nit' }] }))],
    env: { DEPLOY_KEY: secret },
  });
  github.addIssue({ title: 'Parse $(weeks)', body: `Use ${secret}\r\n\`\`\`\r\n@everyone` });
  const running = gaffer('run', '--issue', '1', '--json');
  await watched();
  github.closePull(2, { merged: true });
  const { stdout, exitCode } = await running;

  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ task: { id: 'GH-1' }, outcome: { status: 'shipped' } });
  expect(prompt(1)).toContain(`Parse $(weeks)\n\nUse ${secret}`);
  const [{ title, body }] = github.pulls;
  expect(title).toBe('Parse $(weeks)');
  expect(body).toMatch(/^Closes #1\.[\s\S]*- test: passed.*3\/3/);
  expect(body).toContain('Ask @\u200boctocat \\<img src=x> whether this fixes #\u200b7');
  expect(body).toContain('````text\nParse $(weeks)\n\nUse [$DEPLOY_KEY]\n```\n@everyone\n````');
  expect(body).not.toContain('hunter2');
});

test.concurrent("a label's issues each get a pull request, which holds no seat, and a rerun opens no more", async () => {
  const { repo, github, gaffer, watched } = await withGitHub({ coder: 'cp $GAFFER_PROMPT_FILE $GAFFER_TASK_ID' });
  for (const title of ['Parse weeks', 'Parse days'])
    github.addIssue({ title, body: 'From Monday.', labels: ['night'] });
  github.addIssue({ title: 'Not for tonight' });
  await repo.commit({ unpublished: '' });
  const running = gaffer('board', '--label', 'night', '--base', 'main', '--jobs', '1', '--json');
  await watched(2);
  for (const { number } of github.pulls) github.closePull(number, { merged: true });
  const { tasks, warnings } = JSON.parse((await running).stdout);

  expect(tasks).toMatchObject(['GH-1', 'GH-2'].map((id) => ({ id, status: 'shipped' })));
  expect(warnings).toMatchObject([{ kind: 'base_ahead' }]);
  expect(await repo.git('show', `${tasks[0].commit}:GH-1`)).toContain('Parse weeks\n\nFrom Monday.');
  const [again, none] = await Promise.all(
    ['night', 'day'].map((label) => gaffer('board', '--label', label, '--base', 'main')),
  );
  expect(again.stdout).toMatch(/pull\/\d[\s\S]*2 already_done/);
  expect(github.pulls).toHaveLength(2);
  expect([none.exitCode, none.stderr]).toEqual([2, expect.stringContaining('No open issue is labelled "day"')]);
});

test.concurrent('a rate limit and a lost reply are waited out, and open one pull request', async () => {
  const { github, gaffer, start, watched } = await withGitHub();
  const faults = [];
  let limitedUntil = 0;
  github.intercept = ({ method, path, body }) => {
    if (Date.now() < limitedUntil) faults.push('a request during the limit');
    if (method === 'POST') {
      github.openPull(body);
      return { status: 502, body: 'Bad Gateway' };
    }
    if (path !== 'pulls/1' || limitedUntil) return undefined;
    const reply = primaryRateLimit(4);
    limitedUntil = Number(reply.headers['x-ratelimit-reset']) * 1000;
    return reply;
  };
  const started = await start();
  await watched();
  github.closePull(1);
  const run = await started.result();

  expect(faults).toEqual([]);
  expect(github.pulls).toHaveLength(1);
  const waits = started.events('wait.started').map(({ message }) => message);
  expect(waits.join('\n')).toMatch(/unavailable.*\n.*rate limit/);
  expect(run.outcome).toMatchObject({ status: 'unresolved', reason: 'pr_closed' });
  expect((await gaffer('retry', run.id)).stderr).toContain('pull/1 is closed. Reopen it');
});

test.concurrent('a stop in mid-watch leaves the pull request, and a retry updates that same one', async () => {
  const { github, json, start, watched, atOrigin } = await withGitHub();
  const started = await start();
  await waitsFor(started, /CI to start/);
  const stopped = await json('stop', started.id);
  expect(stopped).toMatchObject({ outcome: { status: 'stopped' }, pullRequest: { number: 1 } });
  const closed = await temporal.workflow.getHandle(stopped.workflowId).result();
  expect(closed.outcome).toEqual(stopped.outcome);

  const retried = await started.retry('Say more.');
  const commit = await watched(2);
  github.closePull(1, { merged: true });
  const run = await retried.result();
  expect(run).toMatchObject({ commit, outcome: { status: 'shipped' }, pullRequest: stopped.pullRequest });
  expect(github.pulls).toMatchObject([{ body: expect.stringContaining(run.id) }]);
  expect(await atOrigin('branch', '--format=%(refname:short)')).toBe(`${stopped.branch}\nmain`);
});

test.concurrent("a colleague's commits are never forced over, and a retry merges them in", async () => {
  const { github, start, watched, colleague, atOrigin } = await withGitHub();
  const started = await start();
  const first = await watched();
  const branch = github.pulls[0].head.ref;
  const theirs = await pushTo(colleague, branch, { theirs: '' });
  github.addCheckRun(first, RED);
  expect(await started.result()).toMatchObject({ round: 2, outcome: { status: 'unresolved', reason: 'push_refused' } });
  expect(github.headOf(branch)).toBe(theirs);

  const retried = await started.retry();
  const combined = await watched(2);
  github.closePull(1, { merged: true });
  const run = await retried.result();
  expect(run.outcome.status).toBe('shipped');
  expect(await atOrigin('rev-parse', `${combined}^@`)).toBe(`${theirs}\n${run.commit}`);
});

test.concurrent('a base that is behind is warned of, and the conflict that GitHub finds goes back to the coder', async () => {
  const { github, start, watched, colleague, prompt, atOrigin } = await withGitHub({ coder: 'echo mine > work' });
  const theirs = await pushTo(colleague, 'main', { work: 'theirs\n' });
  const started = await start();
  await watched();
  github.pulls[0].mergeable = false;
  const resolved = await watched(2);
  github.closePull(1, { merged: true });

  expect((await started.result()).warnings).toMatchObject([{ kind: 'base_behind' }]);
  expect(prompt(2)).toContain('conflicts with new commits on main');
  expect(await atOrigin('rev-parse', `${resolved}^2`)).toBe(theirs);
});

test.concurrent("a push that origin's hook declines ends with the hook's words, and no pull request", async () => {
  const { github, start, origin } = await withGitHub();
  await writeFile(join(origin, 'hooks/pre-receive'), '#!/bin/sh\necho The scan timed out; exit 1\n', { mode: 0o755 });
  const { outcome } = await (await start()).result();

  expect(outcome).toMatchObject({ reason: 'push_refused', message: expect.stringContaining('The scan timed out') });
  expect(github.pulls).toEqual([]);
});

test.concurrent('a delivery that cannot work is refused before a coder starts', async () => {
  const { repo, github, gaffer, prompt } = await withGitHub();
  const expectRefusal = async (words, ...args) =>
    expect(await gaffer('run', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
  await repo.git('branch', 'unpublished');
  await expectRefusal('origin has no branch unpublished', 'Do it', '--base', 'unpublished');
  await repo.commit({ private: '' });
  await expectRefusal("1 commit that origin's main lacks", 'Do it');
  await repo.git('reset', '--hard', 'HEAD~');
  await expectRefusal('no issue acme/widgets#9', '--issue', '9');
  await repo.git('remote', 'set-url', '--push', 'origin', world.path('nowhere'));
  await expectRefusal('git push failed', 'Do it');
  await repo.git('config', '--unset', 'remote.origin.pushurl');
  github.forbidden = /check-runs|actions/;
  await expectRefusal('Give it read access to "Actions"', 'Do it');
  github.intercept = () => ({ status: 401, body: { message: 'Bad credentials' } });
  await expectRefusal('Renew the token', 'Do it');
  expect(prompt(1)).toBeUndefined();
});

test.concurrent('a commit that is taken off origin in mid-run is not published again', async () => {
  const gate = world.gate();
  const { repo, github, start, atOrigin } = await withGitHub({ coder: `${gate.wait}; touch new` });
  await repo.commit({ private: '' });
  await repo.git('push', 'origin', 'main');
  const started = await start();
  await atOrigin('update-ref', 'refs/heads/main', 'main~');
  gate.open();

  const { outcome } = await started.result();
  expect(outcome).toMatchObject({ reason: 'push_refused', message: expect.stringContaining('would publish') });
  expect([github.pulls, await atOrigin('branch', '--format=%(refname:short)')]).toEqual([[], 'main']);
});

test.concurrent("on GitLab, an issue becomes a merge request whose failed job's log goes to the coder", async () => {
  const { repo, origin, prompt } = await withGitHub();
  const gitlab = await ScriptedGitLab.start(origin);
  await repo.git('remote', 'set-url', 'origin', gitlab.remoteUrl);
  await repo.git('config', `url.${origin}.insteadOf`, gitlab.remoteUrl);
  gitlab.addIssue('writer', { title: 'Parse weeks', description: 'It fixes #7.\n/merge' });
  const running = world.json(['run', '--issue', '1'], { cwd: repo.dir, env: gitlab.env });
  const request = await eventually(() => gitlab.mergeRequests[0]);
  gitlab.addPipeline(request.sha, 'failed', [{ name: 'test', status: 'failed', log: 'week 53 is wrong' }]);
  await eventually(() => request.description.includes('round 2 of'));
  request.state = 'merged';

  const run = await running;
  await gitlab.close();
  expect(run).toMatchObject({
    task: { id: 'GL-1' },
    outcome: { status: 'shipped' },
    pullRequest: { url: request.web_url },
  });
  expect(prompt(2)).toContain('week 53 is wrong');
  expect(request.description).toMatch(/^Closes #1\./);
  expect(request.description).not.toMatch(/fixes #7|^\/merge/m);
});

test.concurrent('the files that Git LFS keeps are pushed too', async () => {
  const { repo, json, start, origin, watched } = await withGitHub({
    coder: 'echo large > data.bin',
    files: { '.gitattributes': '*.bin filter=lfs -text\n' },
  });
  await repo.git('lfs', 'install', '--local');
  const started = await start();
  const commit = await watched();
  await json('stop', started.id);

  const [, a, b, rest] = /sha256:(..)(..)(\w+)/.exec(await repo.git('cat-file', 'blob', `${commit}:data.bin`));
  expect(existsSync(join(origin, 'lfs/objects', a, b, a + b + rest))).toBe(true);
});

test.concurrent("work that a colleague has added to ships by its own CI, and is a person's matter once forced out", async () => {
  const [kept, dropped] = await Promise.all([withGitHub(), withGitHub()]);
  const runs = await Promise.all([kept.start(), dropped.start()]);
  const [commit] = await Promise.all([kept.watched(), dropped.watched()]);
  await pushTo(kept.colleague, kept.github.pulls[0].head.ref, { theirs: '' });
  kept.github.addCheckRun(commit, GREEN);
  await dropped.colleague.commit({ instead: '' });
  await dropped.colleague.git('push', '--force', 'origin', `HEAD:${dropped.github.pulls[0].head.ref}`);

  const outcomes = await Promise.all(runs.map(async (run) => (await run.result()).outcome));
  expect(outcomes).toMatchObject([{ status: 'shipped' }, { reason: 'push_refused' }]);
});

test.concurrent('an origin that is down is waited for, and a push that hangs holds up no stop', async () => {
  const gate = world.gate();
  const { repo, json, start } = await withGitHub({ coder: `${gate.wait}; touch new` });
  let requests = 0;
  const server = createServer((_, response) => ++requests === 1 && response.writeHead(503).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const started = await start();
    await repo.git('remote', 'set-url', '--push', 'origin', `http://127.0.0.1:${server.address().port}/widgets.git`);
    gate.open();
    await waitsFor(started, /Waiting for origin.*503/);
    await eventually(() => requests === 2);
    expect(await json('stop', started.id)).toMatchObject({ outcome: { status: 'stopped' }, custody: 'released' });
  } finally {
    server.close().closeAllConnections();
  }
});
