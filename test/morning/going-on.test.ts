import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { journal } from '../board/scene.js';
import { check, script, useWorld } from '../world/index.js';

const world = useWorld();

test('finished work that was never checked goes straight to the checks, and to a coder only if they fail', async () => {
  const [gate, coded, verdict] = [world.gate(), journal(world), world.path('verdict')];
  const agent = script(`${coded.note('$GAFFER_ROUND')}; echo more >> work.txt; echo Wrote it.`);
  const checks = [check(`test ! -e work.txt || { ${gate.wait}; test $(wc -l < work.txt) -ge $(cat ${verdict}); }`)];
  const repo = await world.repo({ config: { agent, checks } });
  const first = await repo.start();
  await gate.reached();
  const { commit } = await first.stop();
  const second = await first.retry();
  await gate.reached(2);
  await second.stop();
  writeFileSync(verdict, '1');
  gate.open();

  const third = await (await second.retry()).result();
  expect(third).toMatchObject({ commit, summary: 'Wrote it.', outcome: { reason: 'checked' }, supersededBy: null });
  expect(await repo.git('rev-parse', third.branch)).toBe(commit);
  expect((await first.status()).supersededBy).toBe(second.id);
  expect(coded.lines()).toEqual(['1']);

  writeFileSync(verdict, '2');
  await repo.git(
    'branch',
    '--force',
    third.branch,
    await repo.git('commit-tree', `${commit}^{tree}`, '-p', commit, '-m', 'Mine'),
  );
  const fourth = await (await first.retry()).result();
  expect(fourth).toMatchObject({ round: 2, outcome: { reason: 'checked' } });
  expect(coded.lines()).toEqual(['1', '2']);
  expect((await repo.json('show', third.id)).supersededBy).toBe(fourth.id);
});

test('a coder that was cut short is started again, and is told of the commits made by hand', async () => {
  const [gate, prompt] = [world.gate(), world.path('prompt')];
  const repo = await world.repo({ config: { agent: script(`cat > ${prompt}; echo more >> work.txt; ${gate.wait}`) } });
  const first = await repo.start();
  await gate.reached();
  const { branch } = await first.stop();
  expect(readFileSync(prompt, 'utf8')).not.toContain('a person has added');
  gate.open();
  await repo.git('switch', branch);
  const byHand = await repo.commit({ 'mine.txt': '' }, 'Handle week 53');
  await repo.git('switch', 'main');

  const run = await (await first.retry()).result();

  expect(await repo.git('show', `${run.branch}:work.txt`)).toBe('more\nmore');
  expect(readFileSync(prompt, 'utf8')).toMatch(`- ${byHand.slice(0, 7)} Handle week 53\n\nYou are the coder`);
});
