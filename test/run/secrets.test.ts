import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { writeFiles } from '../sandbox/scene.js';
import { check, eventually, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();
const PASSWORD = 'correct-horse';
// In parts, so that no scanner takes this file for a leak.
const TOKEN = ['ghp', 'Zk3vQ9xT7bLm2Wc8Yd4Rf6Hn1Js5Pa0EuGiO'].join('_');
const AWS_KEY = ['AKIA', 'Q7ZK3VX9TB2LMW8C'].join('');

/** All that a run's hooks, Temporal and git's branches were given. */
async function whatLeft(repo, run, told) {
  const history = await (await world.temporal()).workflow.getHandle(run.workflowId).fetchHistory();
  const payloads = JSON.stringify(history).replace(/(?<="data":")[^"]+/g, (data) => Buffer.from(data, 'base64'));
  return [payloads, readFileSync(told, 'utf8'), await repo.git('log', '--all', '--decorate')];
}

test.each([
  ['a question', { agent: script('touch a; echo "Is $(cat .env) right?" > "$GAFFER_QUESTION_FILE"') }],
  [
    'a finding',
    { reviewers: [reviewer('first', `echo '{"findings":[{"severity":"minor","finding":"It logs ${PASSWORD}."}]}'`)] },
  ],
])("neither a copied password in %s nor a token in the task's text leaves the home", async (_, config) => {
  const told = world.path('told');
  const hooks = { notify: `cat >> ${told}`, on_outcome: `cat >> ${told}` };
  const repo = await world.repo({ files: { '.gitignore': '.env\nown.toml\n' } });
  await repo.write({
    '.env': `DB_PASSWORD=${PASSWORD}\n`,
    'own.toml': stringify({
      agent: script('touch a'),
      copy: ['**/.env'],
      checks: [check('true')],
      ...hooks,
      ...config,
    }),
  });
  const run = await repo.json('run', `Try ${PASSWORD} and ${TOKEN}`, '--config', 'own.toml');
  await eventually(async () => (await repo.json('show', run.id)).custody === 'released');

  const [history, notices, commits] = await whatLeft(repo, run, told);
  expect([history, notices, commits].join()).not.toMatch(new RegExp(`${PASSWORD}|${TOKEN.slice(4, 12)}`, 'i'));
  for (const text of [history, notices, commits]) expect(text).toContain('Try [DB_PASSWORD in .env] and [credential]');
  expect(notices).toMatch(/(PASSWORD=|It logs )\[DB_PASSWORD in \.env\]/);
});

test('a key that a coder finds in the home and copies goes back to it, though nothing named that key', async () => {
  await writeFiles(world.env.HOME, { '.aws/credentials': `[default]\naws_access_key_id = ${AWS_KEY}\n` });
  const coder = `if [ $GAFFER_ROUND = 1 ]; then cp ~/.aws/credentials notes; echo >> old; else
    rm notes; grep 'AWS access key, in' "$GAFFER_PROMPT_FILE" > heard; echo AKIAIOSFODNN7EXAMPLE > sample; fi`;
  const repo = await world.repo({ files: { old: TOKEN }, config: { agent: script(coder) } });
  const run = await repo.run();

  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped' } });
  expect(await repo.git('show', `${run.branch}:heard`)).toContain('an AWS access key, in notes');
  expect(await repo.git('log', '-p', '--all')).not.toContain(AWS_KEY);
});

test('work that is rejected for a secret is on no branch, nor is its retry until the secret has gone', async () => {
  const [gate, found] = [world.gate(), world.path('key')];
  writeFileSync(found, AWS_KEY);
  const coder = `if [ -e key ]; then ${gate.wait}; rm key; else cp ${found} key; touch work; fi`;
  const repo = await world.repo({ config: { agent: script(coder), rounds: 1 } });
  const published = () => repo.git('log', '-p', '--branches');
  const run = await repo.run();
  expect(run).toMatchObject({ outcome: { reason: 'secret_in_change' }, branch: null, state: 'failed' });
  await repo.git('gc', '--prune=now');
  expect((await repo.gaffer('diff', run.id)).stdout).toContain(AWS_KEY);

  const retry = await (await world.client.get(run.id)).retry();
  await gate.reached();
  expect(await published()).not.toContain(AWS_KEY);
  gate.open();
  expect(await repo.filesAt((await retry.result()).branch)).toContain('work');
  expect(await published()).not.toContain(AWS_KEY);
});
