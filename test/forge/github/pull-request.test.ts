import { expect, test } from '@jest/globals';
import { ForgeRefusal } from '../../../src/forge/errors.js';
import { ensurePullRequest } from '../../../src/forge/rules/pull-request.js';
import { DRAFT, useScene } from './scene.js';

const scene = useScene();

test('a retry finds the pull request and brings its body up to date', async () => {
  await scene.push('other');
  await ensurePullRequest(scene.forge, { ...DRAFT, head: 'other' });
  const first = await ensurePullRequest(scene.forge, DRAFT);
  expect(first).toMatchObject({
    id: '2',
    url: expect.stringMatching(/\/pull\/2$/),
    state: 'open',
    head: scene.commit,
  });
  expect(await ensurePullRequest(scene.forge, { ...DRAFT, body: 'More evidence' })).toMatchObject({ id: '2' });
  expect(scene.server.pulls.map((pull) => pull.body)).toEqual(['Evidence', 'More evidence']);
});

test('the loser of a race adopts the winner', async () => {
  let winner;
  scene.server.intercept = async ({ method }) => {
    if (method !== 'POST') return;
    scene.server.intercept = () => {};
    winner = await ensurePullRequest(scene.forge, DRAFT);
  };
  expect(await ensurePullRequest(scene.forge, DRAFT)).toEqual(winner);
  expect(scene.server.requests.filter(({ method }) => method === 'POST')).toHaveLength(2);
  expect(scene.server.pulls).toHaveLength(1);
});

test('a pull request is found on a later page when GitHub ignores the filter by head', async () => {
  const first = await ensurePullRequest(scene.forge, DRAFT);
  for (const head of ['second', 'third']) {
    await scene.push(head);
    scene.server.openPull({ ...DRAFT, head });
  }
  scene.server.intercept = ({ query }) => void delete query.head;
  expect(await ensurePullRequest(scene.forge, DRAFT)).toEqual(first);
});

test.each(['closed', 'merged'])('a %s pull request is not opened again', async (state) => {
  const { number } = scene.server.openPull(DRAFT).body;
  scene.server.closePull(number, { merged: state === 'merged' });
  expect(await ensurePullRequest(scene.forge, DRAFT)).toMatchObject({ id: String(number), state });
  expect(scene.server.pulls).toHaveLength(1);
});

test("evidence too long for GitHub is cut, and doesn't stop the delivery", async () => {
  await ensurePullRequest(scene.forge, { ...DRAFT, body: '🙂'.repeat(40_000) });
  expect(scene.server.pulls[0].body).toBe(`${'🙂'.repeat(32_767)}…`);
});

test("a base that GitHub does not have is refused with GitHub's reason", async () => {
  const error = await ensurePullRequest(scene.forge, { ...DRAFT, base: 'local-only' }).catch((it) => it);
  expect(error).toBeInstanceOf(ForgeRefusal);
  expect(error.message).toMatch(/422.*"base"/);
});
