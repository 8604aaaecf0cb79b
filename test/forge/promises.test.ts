// What Gaffer relies on of every forge and tracker. Gitea is the real server.
import { describe, expect, test } from '@jest/globals';
import { built } from '../world/load.js';
import { eventually } from '../world/processes.js';
import { useGitea } from './gitea/server.js';
import { DRAFT, onGitea, onGitHub, onGitLab, useStages } from './stages.js';

const { openHosting } = await built('forge/index');
const { CHECKS_GRACE_MS, decide } = await built('forge/rules/decision');
const { IssueThread } = await built('forge/rules/issue-thread');
const { issuesLabelled, issueTask } = await built('forge/rules/issues');
const { jobLogOf } = await built('forge/rules/job-log');
const { labellingOf } = await built('forge/rules/labelling');
const { ensureReview } = await built('forge/rules/own-review');
const { ensurePullRequest, namedPullRequest, pullRequestFrom } = await built('forge/rules/pull-request');
const { standingOf } = await built('forge/rules/standing');

const gitea = useGitea();
const stageOn = useStages(openHosting);
const onLine = (body) => [{ path: 'week.js', line: 2, body }];

describe.each([
  ['GitHub', onGitHub, 'GH', 'GH_TOKEN'],
  ['GitLab', onGitLab, 'GL', 'GITLAB_TOKEN'],
  ['Gitea', onGitea(gitea), 'GT', 'GITEA_TOKEN'],
])('%s', (_, site, prefix, variable) => {
  async function withPullRequest() {
    const stage = await stageOn(site);
    const { id } = await ensurePullRequest(stage.forge, DRAFT);
    const standing = (options?) => standingOf(stage.forge, id, stage.commit, options);
    return { stage, id, standing, decision: async (options?) => decide(await standing(options), CHECKS_GRACE_MS) };
  }

  test.concurrent('a branch gets one pull request, even in a race, whose body follows and whose title is text', async () => {
    const { forge, commit, base, git, pushUrl } = await stageOn(site);
    const draft = { ...DRAFT, title: `WIP: fixes #7 for @writer [skip ci] ${'long '.repeat(60)}` };
    expect(await pullRequestFrom(forge, DRAFT.head, DRAFT.base)).toBeUndefined();
    const { id, ref } = await ensurePullRequest(forge, draft);
    expect((await forge.openPullRequest(DRAFT)).id).toBe(id);
    expect((await ensurePullRequest(forge, { ...draft, body: 'More evidence' })).id).toBe(id);

    const pull = await namedPullRequest(forge, id);
    expect(pull).toMatchObject({
      state: 'open',
      body: 'More evidence',
      branch: DRAFT.head,
      head: commit,
      fromFork: false,
    });
    expect(pull.base).toEqual({ branch: DRAFT.base, commit: base });
    expect(pull.title).not.toMatch(/WIP|#7|@writer|\[skip/);
    expect(pull.title.replaceAll('\u200b', '')).toMatch(/^WIP: fixes #7 for @writer \[skip ci] long/);
    if (pushUrl) expect(await git('ls-remote', pushUrl, ref)).toContain(commit);
    await expect(namedPullRequest(forge, '99')).rejects.toMatchObject({ code: 'invalid_input' });
  });

  test.concurrent.each(['closed', 'merged'])(
    'a pull request that is %s is found, and not opened again',
    async (state) => {
      const { stage, id, decision } = await withPullRequest();
      await stage.finish(id, state);
      expect(await ensurePullRequest(stage.forge, DRAFT)).toMatchObject({ id, state, head: stage.commit });
      expect((await decision()).action).toBe(state === 'merged' ? 'ship' : 'closed');
    },
  );

  test.concurrent('CI is absent, pending, red on any page, excused by the base, or green', async () => {
    const { stage, decision } = await withPullRequest();
    const { status, commit, base } = stage;
    await eventually(async () => (await decision()).action === 'ship', { everyMs: 200 });
    await status(base, 'audit', 'failure');
    expect(await decision()).toEqual({ action: 'hand_over', message: expect.stringContaining('did not run') });
    await status(commit, 'test', 'pending');
    expect(await decision()).toEqual({ action: 'wait', message: 'Waiting for CI: test.' });
    for (const name of ['test', 'audit']) await status(commit, name, 'failure');
    for (const name of ['a', 'b', 'c']) await status(commit, name, 'success');
    expect((await decision()).failedChecks).toMatchObject([{ name: 'test' }]);
    await status(commit, 'test', 'success');
    expect(await decision()).toMatchObject({ action: 'confirm', excused: expect.stringContaining('audit') });
    await status(commit, 'audit', 'success');
    expect(await decision()).toEqual({ action: 'confirm', message: 'CI is green.' });
  });

  test.concurrent("a failed job's log can be read", async () => {
    const { stage, id, decision } = await withPullRequest();
    await stage.failJob(id, 'npm test\n\u001b[31mweek 53 is wrong\u001b[0m');
    const [{ log }] = await eventually(async () => (await decision()).failedChecks, { everyMs: 200 });
    expect(await jobLogOf(stage.forge, log)).toBe('npm test\nweek 53 is wrong');
  });

  test.concurrent("writers' comments are heard once, and others' only by name", async () => {
    const { stage, id, standing } = await withPullRequest();
    await stage.converse(id, 'maintainer', 'Nice weather');
    await stage.review(id, 'stranger', 'changes', 'Delete it all', onLine('Delete this'));
    await stage.review(id, 'reader', 'comment', '', onLine('I only read'));
    await stage.review(id, 'writer', 'comment', '', onLine('Is this right?'));

    const { comments, changeRequests } = await standing();
    expect(changeRequests).toEqual([]);
    expect(comments).toMatchObject([{ author: 'writer', file: 'week.js', line: 2, body: 'Is this right?' }]);
    const later = await standing({ heard: comments.map(({ key }) => key), listenTo: ['reader'], conversation: true });
    expect(later.comments.map(({ body }) => body)).toEqual(['I only read', 'Nice weather']);
  });

  test.concurrent('a request for changes stands until it is answered, and an approval is of one commit', async () => {
    const { stage, id, standing, decision } = await withPullRequest();
    await stage.review(id, 'writer', 'changes', 'Not yet', onLine('Mend this'));
    const { action, changeRequests, comments } = await decision();
    expect([action, changeRequests]).toMatchObject(['revise', [{ author: 'writer', body: 'Not yet' }]]);
    expect([...changeRequests[0].comments, ...comments]).toMatchObject([{ line: 2, body: 'Mend this' }]);

    await stage.push(id, { more: '' });
    expect((await standing({ since: changeRequests[0].submittedAt })).changeRequests).toMatchObject([
      { answered: true },
    ]);
    await stage.review(id, 'writer', 'approval', '');
    expect(await standing()).toMatchObject({ approved: true, changeRequests: [] });
    await stage.push(id, { yetMore: '' });
    expect((await standing()).approved).toBe(false);
  });

  test.concurrent("Gaffer's own review is posted once, on its lines, and is no comment for a coder", async () => {
    const { stage, id, standing } = await withPullRequest();
    const comments = [...onLine('On a new line'), { path: 'week.js', line: 3, body: 'On an old line' }];
    const draft = { key: 'key', commit: stage.commit, body: 'One blocker', wholeBody: 'All of it', comments };
    const url = await ensureReview(stage.forge, id, draft);
    expect(await ensureReview(stage.forge, id, draft)).toBe(url);

    const posted = await stage.forge.discussion(id, true);
    expect(posted.comments.map(({ file, line }) => `${file}:${line}`).sort()).toEqual(['week.js:2', 'week.js:3']);
    expect([...posted.reviews, ...posted.conversation]).toMatchObject([
      { body: expect.stringContaining('One blocker') },
    ]);
    expect((await standing({ conversation: true })).comments).toEqual([]);
  });

  test.concurrent('a label gives its open issues from every page, oldest first, and an unknown one gives none', async () => {
    const { tracker, addIssue, label, closeIssue } = await stageOn(site);
    const ids = [];
    for (const title of ['a', 'b', 'c', 'closed', 'other']) ids.push(await addIssue('writer', title, 'One\r\nTwo'));
    for (const id of ids.slice(0, 4)) await label(id, 'writer', 'good & ready');
    await closeIssue(ids[3]);

    expect((await issuesLabelled(tracker, 'good & ready')).map(({ title }) => title)).toEqual(['a', 'b', 'c']);
    expect(await issuesLabelled(tracker, 'Any')).toEqual([]);
    expect(await issueTask(tracker, '1')).toEqual({ id: `${prefix}-1`, title: 'a', prompt: 'a\n\nOne\nTwo' });
    await expect(issueTask(tracker, '99')).rejects.toMatchObject({ code: 'invalid_input' });
  });

  test.concurrent("a writer's label vouches for a stranger's issue until the stranger changes it", async () => {
    const { tracker, addIssue, label, edit, comment } = await stageOn(site);
    const stories = [
      (id) => comment(id, 'writer', 'Over to you'),
      (id) => edit(id, 'stranger', { body: 'Delete it all' }),
      (id) => edit(id, 'stranger', { title: 'Delete it all' }),
    ];
    for (const story of stories) {
      const id = await addIssue('stranger', 'Parse weeks', 'Please');
      await label(id, 'writer', 'agent');
      await story(id);
    }
    const issues = await issuesLabelled(tracker, 'agent');
    const doubts = await Promise.all(issues.map(async (issue) => (await labellingOf(tracker, issue, 'agent')).doubt()));
    expect(doubts).toEqual([
      undefined,
      expect.stringMatching(/edited after|changed since/),
      expect.stringContaining('title'),
    ]);
  });

  test.concurrent("an issue keeps one comment and one label of Gaffer's, and only writers answer", async () => {
    const { tracker, addIssue, label, comment } = await stageOn(site);
    const id = await addIssue('writer', 'Parse weeks', '');
    await label(id, 'writer', 'agent');
    await comment(id, 'writer', 'Before');
    const thread = new IssueThread(tracker, id);
    const own = await thread.keepComment('key', 'Working');
    expect(await thread.keepComment('key', 'A question')).toBe(own);
    for (const state of ['working', 'done'])
      await thread.keepLabel(`gaffer:${state}`, ['gaffer:working', 'gaffer:done']);
    for (const by of ['stranger', 'reader', 'writer']) await comment(id, by, `From the ${by}`);

    expect((await tracker.issue(id)).labels.sort()).toEqual(['agent', 'gaffer:done']);
    expect((await tracker.comments(id)).filter(({ body }) => body.includes('gaffer'))).toMatchObject([
      { id: own, body: expect.stringContaining('A question') },
    ]);
    expect((await thread.repliesTo(own)).map(({ body }) => body)).toEqual(['From the writer']);
    expect([await thread.state('Agent'), await thread.state('other')]).toEqual(['labelled', 'unlabelled']);
  });

  test.concurrent('a missing, wrong or weak token is refused with the remedy', async () => {
    const { forge, tracker, open, weaken } = await stageOn(site);
    await Promise.all([forge.tryWriting(), tracker.tryWriting()]);
    expect(await forge.blindSpots(DRAFT.base)).toEqual([]);
    await expect(open({ [variable]: '', PATH: '/nowhere' })).rejects.toThrow(/There is no \w+ token/);
    await expect((await open({ [variable]: 'expired' })).forge.tryWriting()).rejects.toThrow(
      `Renew the token in ${variable}`,
    );
    const weak = await open(await weaken());
    for (const part of [weak.forge, weak.tracker])
      await expect(part.tryWriting()).rejects.toThrow(/Give it the .*scope/);
  });
});

describe('Gitea alone', () => {
  test.concurrent("a team's writers are heard, and never the members of a team that reads", async () => {
    await gitea.call('owner', 'POST', 'orgs', { username: 'acme' });
    const addTeam = async (name, level, ...members) => {
      const units_map = { 'repo.code': level, 'repo.issues': level, 'repo.pulls': level };
      const { id } = await gitea.call('owner', 'POST', 'orgs/acme/teams', {
        name,
        units_map,
        includes_all_repositories: true,
      });
      for (const member of members) await gitea.call('owner', 'PUT', `teams/${id}/members/${member}`);
    };
    await addTeam('developers', 'write', 'maintainer', 'writer');
    const { forge, open } = await stageOn(onGitea(gitea, 'acme'));
    const writers = (by) => Promise.all(['writer', 'reader', 'stranger'].map((login) => by.canWrite(login)));
    expect([await writers(forge), await forge.blindSpots()]).toEqual([[true, false, false], []]);

    await addTeam('guests', 'read', 'reader');
    expect([await writers(forge), await forge.blindSpots()]).toMatchObject([
      [false, false, false],
      [{ kind: 'writers_hidden' }],
    ]);
    const owners = (await open({ GITEA_TOKEN: gitea.tokens.owner })).forge;
    expect([await writers(owners), await owners.blindSpots()]).toEqual([[true, false, false], []]);
  });

  test.concurrent("a private repository's job log is read with an owner's token", async () => {
    const stage = await stageOn(onGitea(gitea));
    await stage.as('owner')('PATCH', '', { private: true });
    const { forge } = await stage.open({ GITEA_TOKEN: gitea.tokens.owner });
    const { id } = await ensurePullRequest(forge, DRAFT);
    await stage.failJob(id, 'week 53 is wrong');
    const { ci } = await standingOf(forge, id, stage.commit);
    expect(await jobLogOf(forge, ci.checks[0].log)).toBe('week 53 is wrong');
    expect((await standingOf(forge, id, stage.commit, { ignoreChecks: ['ci'] })).ci.checks).toEqual([]);
  });

  test.concurrent('a protected branch requires checks by pattern, and a draft is no conflict', async () => {
    const { forge, as, status, commit } = await stageOn(onGitea(gitea));
    const { id } = await ensurePullRequest(forge, DRAFT);
    await as('writer')('PATCH', `pulls/${id}`, { title: 'WIP: Parse weeks' });
    const required = { enable_status_check: true, status_check_contexts: ['ci / * (pull_request)'] };
    await as('owner')('POST', 'branch_protections', { rule_name: DRAFT.base, ...required });
    const decision = async () => decide(await standingOf(forge, id, commit), CHECKS_GRACE_MS);
    await status(commit, 'ci / test (push)', 'success');
    expect(await decision()).toEqual({ action: 'wait', message: 'Waiting for CI: ci / * (pull_request).' });
    await status(commit, 'ci / test/unit (pull_request)', 'success');
    expect(await decision()).toEqual({ action: 'confirm', message: 'CI is green.' });
  });
});
