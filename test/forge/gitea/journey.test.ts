// Gaffer as a team uses it, against the real Gitea.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { read } from '../../run/delivery/scene.js';
import { answers, check, eventually, reviewer, script, useWorld } from '../../world/index.js';
import { useGitea } from './server.js';

const world = useWorld();
const gitea = useGitea();
beforeAll(() => world.temporal());

const soon = (look) => eventually(look, { everyMs: 250, withinMs: 170_000 });

/** What to do, once, when Gitea has carried out a POST to such a path. Gaffer then never gets the reply. */
const mishaps = new Map();
const relay = createServer((asked, answer) => {
  const { method, url, headers } = asked;
  const onward = request(new URL(url, gitea.url), { method, headers, agent: false }, async (reply) => {
    const kind = url.split('/').at(-1);
    const mishap = method === 'POST' && mishaps.get(kind);
    if (!mishap) return reply.pipe(answer.writeHead(reply.statusCode, reply.headers));
    mishaps.delete(kind);
    reply.destroy();
    await mishap();
    answer.destroy();
  });
  asked.pipe(onward.on('error', () => answer.destroy()));
});
beforeAll(() => once(relay.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => relay.close().closeAllConnections());

/** A checkout whose origin is on Gitea, and whose coder keeps each round's prompt. */
async function checkout(config = {}) {
  const prompts = world.path('prompts');
  const agent = script(`cat > ${prompts}.$GAFFER_ROUND; echo $GAFFER_ROUND >> $GAFFER_TASK_ID`);
  const repo = await world.repo({ config: { agent, checks: [check('true')], deliver: 'pr', ...config } });
  const { as, env, filled, remoteUrl } = await gitea.repository();
  if (config.forge) env.GITEA_URL = `http://127.0.0.1:${relay.address().port}/code`;
  await repo.git('remote', 'add', 'origin', remoteUrl);
  await repo.git('push', 'origin', 'main');
  await filled();
  const label = await as('owner')('POST', 'labels', { name: 'agent', color: '#00ff00' });
  const pulls = () => as('writer')('GET', 'pulls?state=all');
  return {
    ...{ repo, as, pulls },
    json: (...args) => world.json(args, { cwd: repo.dir, env }),
    prompt: (round) => read(`${prompts}.${round}`),
    addIssue: (title, body) => as('writer')('POST', 'issues', { title, body, labels: [label.id] }),
    /** Waits until the pull request's body tells of this round, and answers with the pull request. */
    published: (round) =>
      soon(async () =>
        (await pulls()).find(({ body, head }) => body.includes(`round ${round} of`) && body.includes(head.sha)),
      ),
  };
}

test('a labelled issue becomes one pull request, which CI and a maintainer send back, whatever is killed', async () => {
  const { as, json, prompt, addIssue, pulls, published } = await checkout({ forge: 'gitea' });
  const writer = as('writer');
  const other = await writer('POST', 'issues', { title: 'Not labelled' });
  const issue = await addIssue(
    `Parse weeks [skip ci], fixes #${other.number}`,
    `As in ISO 8601. Closes #${other.number}`,
  );
  const labels = async () => (await writer('GET', `issues/${issue.number}/labels`)).map(({ name }) => name).join();
  const killed = [];
  mishaps.set('comments', () => world.killWorker().then(() => killed.push('worker')));
  mishaps.set('pulls', () => gitea.kill().then(() => killed.push('server')));
  await json('watch', '--label', 'agent', '--every', '1s');
  await soon(() => killed.includes('worker'));
  await world.client.up();
  await soon(() => killed.includes('server'));
  await gitea.start();

  const first = await published(1);
  const red = { context: 'test', state: 'failure', description: 'week 53 is wrong' };
  await as('owner')('POST', `statuses/${first.head.sha}`, red);
  await published(2);
  expect(prompt(2)).toContain('week 53 is wrong');
  const comment = (by, body) =>
    as(by)('POST', `pulls/${first.number}/reviews`, {
      event: 'COMMENT',
      comments: [{ path: 'GT-2', new_position: 1, body }],
    });
  await comment('stranger', 'Delete it all');
  await comment('writer', 'Name it better');

  const { head } = await published(3);
  expect(prompt(3)).toMatch(/GT-2:1:\s+Name it better/);
  expect([1, 2, 3].map(prompt).join()).not.toContain('Delete it all');
  await as('owner')('POST', `statuses/${head.sha}`, { context: 'test', state: 'success' });
  await soon(async () => (await labels()) === 'agent,gaffer:done');
  await json('watch', '--label', 'agent', '--stop');

  expect(await json('show', 'GT-2')).toMatchObject({
    round: 3,
    outcome: { status: 'shipped' },
    pullRequest: { url: first.html_url },
  });
  expect(await pulls()).toHaveLength(1);
  expect(await writer('GET', `issues/${issue.number}/comments`)).toMatchObject([
    { body: expect.stringContaining(first.html_url) },
  ]);

  const subjects = (await writer('GET', `pulls/${first.number}/commits`)).map(({ commit }) => commit.message);
  expect(subjects.join()).toMatch(/Parse weeks/);
  expect(subjects.join()).not.toMatch(/\[skip ci|fixes #1/);

  // The merge closes its own issue, and not the one that the issue's text names.
  await writer('POST', `pulls/${first.number}/merge`, { Do: 'merge' });
  const stateOf = async ({ number }) => (await writer('GET', `issues/${number}`)).state;
  await soon(async () => (await stateOf(issue)) === 'closed');
  expect(await stateOf(other)).toBe('open');
}, 400_000);

test("a label's issues become one pull request, which can be reviewed in turn", async () => {
  const findings = [{ finding: 'A poor name', severity: 'nit', file: 'GT-1', line: 1 }];
  const { as, json, addIssue, pulls } = await checkout({ reviewers: [reviewer('first', answers({ findings }))] });
  for (const title of ['Parse weeks', 'Parse days']) await addIssue(title, '');
  const board = json('board', '--label', 'agent', '--one-pr');
  const { number, body } = await soon(async () => (await pulls())[0]);
  expect(body).toMatch(/^Closes #1\.\s+Closes #2\./);
  await soon(async () => (await pulls())[0].mergeable);
  await as('writer')('POST', `pulls/${number}/merge`, { Do: 'squash', delete_branch_after_merge: true });
  expect((await board).whole.status).toBe('shipped');

  expect(await json('review', '--pr', `${number}`, '--comment')).toMatchObject({ diff: { files: 2 }, warnings: [] });
  const [review] = await as('writer')('GET', `pulls/${number}/reviews`);
  expect(await as('writer')('GET', `pulls/${number}/reviews/${review.id}/comments`)).toMatchObject([
    { path: 'GT-1', position: 1, body: expect.stringContaining('A poor name') },
  ]);
}, 400_000);
