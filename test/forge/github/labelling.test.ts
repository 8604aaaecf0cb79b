import { expect, test } from '@jest/globals';
import { ForgeUnavailable } from '../../../src/forge/errors.js';
import { IssueThread } from '../../../src/forge/rules/issue-thread.js';
import { labellingOf } from '../../../src/forge/rules/labelling.js';
import { useScene } from './scene.js';

const scene = useScene();
const minute = (count) => Date.UTC(2026, 0, 1, 9, count);

/** Why a stranger's issue, labelled at minute 10, is not to be trusted after `story`. */
async function doubtAfter(story, { labeller = 'writer' } = {}) {
  const { server, tracker } = scene;
  server.permissions = { writer: 'write', stranger: 'read' };
  const number = server.issues.add({ title: 'Parse weeks', body: 'Please', author: 'stranger', at: minute(0) });
  server.issues.label(number, 'Agent', { by: labeller, at: minute(10) });
  story((edit) => server.issues.edit(number, edit));
  const [issue] = await tracker.openIssues('agent');
  return (await labellingOf(tracker, issue, 'agent')).doubt();
}

const body = (by, at) => ({ body: 'Changed', by, at: minute(at) });

test.each([
  ['no edit', [], undefined],
  ["a stranger's edit before", [body('stranger', 5)], undefined],
  ["a writer's edit after", [body('writer', 15)], undefined],
  ["a stranger's edit after", [body('stranger', 15)], 'edited after'],
  ["a stranger's edit in the same second", [body('stranger', 10)], 'edited after'],
  ["a stranger's edit under a writer's", [body('stranger', 15), body('writer', 20)], 'edited after'],
  ["a stranger's new title", [{ title: 'Changed', by: 'stranger', at: minute(15) }], 'title was changed'],
])('a labelling, and %s', async (_, edits, doubt) => {
  expect(await doubtAfter((edit) => edits.forEach(edit))).toEqual(doubt && expect.stringContaining(doubt));
});

test("a label from an issue's template vouches for nothing", async () => {
  expect(await doubtAfter(() => {}, { labeller: 'stranger' })).toContain('labelled by someone without write access');
});

test.each([
  [[], undefined],
  [[body('stranger', 15)], 'cannot see how'],
])(
  'where edits are hidden, only an issue that is untouched since its labelling is trusted (%#)',
  async (edits, doubt) => {
    scene.server.forbidden = /graphql/;
    expect(await doubtAfter((edit) => edits.forEach(edit))).toEqual(doubt && expect.stringContaining(doubt));
  },
);

test('a failure to list the edits is not taken for "no edits"', async () => {
  scene.server.intercept = ({ path }) =>
    path.endsWith('graphql') ? { body: { data: null, errors: [{ message: 'Something went wrong' }] } } : undefined;
  await expect(doubtAfter((edit) => edit(body('stranger', 15)))).rejects.toThrow(ForgeUnavailable);
});

test('a comment that someone deleted is posted again, and a copy of it is left alone', async () => {
  const { issues } = scene.server;
  const number = issues.add({ title: 'Parse weeks' });
  const thread = new IssueThread(scene.tracker, String(number));
  const first = await thread.keepComment('key', 'Working');
  issues.deleteComment(Number(first));
  await thread.keepComment('key', 'Still working', first);
  issues.comment(number, issues.commentsOn(number)[0].body, { by: 'stranger' });
  await thread.keepComment('key', 'Done');
  expect(issues.commentsOn(number).map(({ body }) => body.split('\n')[1])).toEqual(['Done', 'Still working']);
});
