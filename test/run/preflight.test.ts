import { expect, test } from '@jest/globals';
import { check, eventsOf, script, useWorld } from '../world/index.js';

const world = useWorld();

const TESTS = `const test = require('node:test');\nfor (const name of ['a', 'b', 'c']) test(name, () => require('./week.js'));\n`;
const WEEK = { 'week.js': 'exports.parseIsoWeek = () => 1;\n', 'week.test.js': TESTS };
const DONE_WHEN = { files: ['week.js'], symbols: ['parseIsoWeek'] };

test('a task still marked open whose work is on the base starts no agent', async () => {
  const repo = await world.repo({ config: { agent: script('touch new'), checks: [check('node --test')] } });
  const commit = await repo.commit(WEEK, 'PARSE-12: parse ISO weeks');
  const run = await repo.run({ task: { id: 'PARSE-12', done_when: DONE_WHEN } });

  expect(run.outcome).toMatchObject({ status: 'already_done', reason: 'preflight' });
  for (const fact of [commit.slice(0, 7), 'week.js', '3/3']) expect(run.preflight.note).toContain(fact);
  expect(await eventsOf(world, run, 'agent.started')).toEqual([]);
  expect(await repo.git('branch', '--list', 'gaffer/*')).toBe('');
});
