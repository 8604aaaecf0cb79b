import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { LEAVE_FILE, only } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

const ASK = 'grep -q UTC "$GAFFER_PROMPT_FILE" || echo "Which zone?" > "$GAFFER_QUESTION_FILE"';
const config = {
  agent: script(`${LEAVE_FILE}; ${only('ASK', ASK)}; echo "I did $GAFFER_TASK_ID."`),
  checks: [check('test ! -e BAD.txt')],
  rounds: 1,
};

const inboxOf = async (...repos) =>
  (await world.client.inbox())
    .filter(({ repo }) => repos.some(({ dir }) => dir === repo))
    .map(({ kind, taskId }) => `${kind} ${taskId}`);
const runAll = (repo, ...ids) => Promise.all(ids.map((id) => repo.run({ task: { id } })));

test('the inbox has all that needs a person, most urgent first, until it is answered, given up or done afresh', async () => {
  expect((await world.gaffer(['inbox'])).stdout).toBe('Nothing needs you.');
  const [one, two] = await Promise.all([world.repo({ config }), world.repo({ config })]);
  const [[good, bad], [asking]] = await Promise.all([runAll(one, 'GOOD', 'BAD'), runAll(two, 'ASK')]);
  await Promise.all([two.run({ task: { id: 'MERGED' }, deliver: 'merge' }), runAll(two, 'BAD')]);

  const items = await world.json(['inbox']);
  expect(items).toMatchObject([
    { kind: 'question', runId: asking.id, boardId: null, repo: two.dir, message: 'Which zone?' },
    { kind: 'failed', runId: bad.id, next: `gaffer retry ${bad.id} 'what to do differently'` },
    { kind: 'failed', taskId: 'BAD', repo: two.dir },
    { kind: 'ready', runId: good.id, commit: good.commit, summary: 'I did GOOD.', proof: good.proof },
  ]);
  const { stdout } = await world.gaffer(['inbox']);
  expect(stdout).toMatch(/^Questions\n.*Which zone\?.*Failed.*Ready to land.*Coder: I did GOOD\..*2 failed, 1 ready$/s);
  expect((await world.json(['list', '--repo', one.dir])).map(({ repo }) => repo)).toEqual([one.dir, one.dir]);

  await two.json('retry', 'ASK', 'UTC.');
  expect((await one.json('settle', 'BAD', '--discard')).settlement.result).toBe('discarded');
  await two.run({ task: { id: 'BAD', prompt: 'Said better.' }, checks: ['true'], deliver: 'merge' });
  expect(await inboxOf(one, two)).toEqual(['ready GOOD', 'ready ASK']);
  await one.json('settle', 'GOOD', '--discard');
  expect(await inboxOf(one)).toEqual([]);
});

test('work leaves the inbox when it lands by any route, and comes back if that is undone', async () => {
  const repo = await world.repo({ config });
  const [merged, squashed, picked, bad] = await runAll(repo, 'MERGED', 'SQUASHED', 'PICKED', 'BAD');
  const start = await repo.commit({ 'other.txt': '' });
  const all = (await inboxOf(repo)).sort();
  expect(all).toEqual(['failed BAD', 'ready MERGED', 'ready PICKED', 'ready SQUASHED']);

  await repo.git('merge', '--no-edit', merged.branch);
  await repo.git('merge', '--squash', squashed.branch);
  await repo.git('commit', '--message', 'All in one');
  expect(await inboxOf(repo)).toEqual(['failed BAD', 'ready PICKED']);
  await repo.git('cherry-pick', picked.commit);
  await repo.git('switch', bad.branch);
  await repo.git('mv', 'BAD.txt', 'MENDED.txt');
  await repo.git('commit', '--amend', '--message', 'Mended by hand');
  await repo.git('switch', 'main');
  await repo.git('merge', '--no-edit', bad.branch);
  expect(await inboxOf(repo)).toEqual([]);

  await repo.git('reset', '--hard', start);
  expect((await inboxOf(repo)).sort()).toEqual(all);
  writeFileSync(join(world.home, 'landed.json'), '{"refs": 7');
  expect((await inboxOf(repo)).sort()).toEqual(all);
});
