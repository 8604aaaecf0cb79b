import { expect, test } from '@jest/globals';
import { issueTask, tasksLabelled } from '../../../src/forge/rules/issues.js';
import { ensurePullRequest } from '../../../src/forge/rules/pull-request.js';
import { DRAFT, useScene } from './scene.js';

const scene = useScene();

test('an issue becomes a task', async () => {
  const number = scene.server.addIssue({ title: 'Parse weeks', body: 'Like `2026-W01`.\r\nÜberall.' });
  const task = { id: 'GH-1', title: 'Parse weeks', prompt: 'Parse weeks\n\nLike `2026-W01`.\nÜberall.' };
  expect(await issueTask(scene.tracker, String(number))).toEqual(task);
});

test('a pull request, an unknown number and a blank label are bad input', async () => {
  const { number } = scene.server.openPull(DRAFT).body;
  const refusal = (text) => ({ code: 'invalid_input', message: expect.stringContaining(text) });
  await expect(issueTask(scene.tracker, String(number))).rejects.toMatchObject(refusal('is a pull request'));
  await expect(issueTask(scene.tracker, '99')).rejects.toMatchObject(refusal('no issue acme/widgets#99'));
  await expect(tasksLabelled(scene.tracker, ' ')).rejects.toMatchObject(refusal('blank'));
});

test('a label gives its open issues from every page, oldest first, and no pull request', async () => {
  const labels = ['good & ready'];
  await ensurePullRequest(scene.forge, DRAFT);
  scene.server.pulls[0].labels = [{ name: labels[0] }];
  for (const title of ['a', 'b', 'c', 'd']) scene.server.addIssue({ title, labels });
  scene.server.addIssue({ title: 'closed', labels, state: 'closed' });
  scene.server.addIssue({ title: 'unlabelled' });
  expect((await tasksLabelled(scene.tracker, labels[0])).map((task) => task.prompt)).toEqual(['a', 'b', 'c', 'd']);
});
