import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { answers, check, eventsOf, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();

/** A shell line that keeps the prompt, and a way to read the latest. */
function promptKeeper() {
  const file = world.path('prompt');
  return { keep: `cat > ${file}`, read: () => readFileSync(file, 'utf8') };
}

const finding = (text, severity) => answers({ findings: [{ finding: text, severity }] });

test("a retry goes on from the old branch, against the old base, under today's configuration", async () => {
  const [gate, coder, judge] = [world.gate(), promptKeeper(), promptKeeper()];
  const repo = await world.repo({
    config: {
      agent: script(`echo one > first.txt; ${gate.wait}`),
      reviewers: [reviewer('only', finding('Week 53 is mishandled.', 'blocker'))],
      rounds: 1,
    },
  });
  const first = await repo.start();
  await gate.reached();
  await first.steer('Keep the old name.');
  const early = await repo.gaffer('retry', first.id);
  expect([early.exitCode, early.stderr]).toEqual([1, expect.stringMatching(/still running/)]);
  gate.open();
  const old = await first.result();
  expect(old.outcome.reason).toBe('blockers');

  await repo.git('switch', old.branch);
  const byHand = await repo.commit({ 'by-hand.txt': 'mine\n' });
  await repo.git('switch', 'main');
  const config = {
    agent: script(`${coder.keep}; cat first.txt by-hand.txt > second.txt`),
    reviewers: [reviewer('only', `${judge.keep}; ${finding('The name is vague.', 'nit')}`)],
    checks: [],
  };
  await repo.commit({ 'gaffer.toml': stringify(config), 'later.txt': 'Main has moved on.\n' });

  const run = await repo.json('retry', 'T-1', 'Use ISO 8601.');

  expect(run).toMatchObject({ outcome: { status: 'shipped' }, base: old.base, task: old.task, rounds: 3 });
  expect(await repo.git('show', `${run.branch}:second.txt`)).toBe('one\nmine');
  expect(await repo.git('rev-parse', old.branch)).toBe(byHand);
  const patch = (await (await world.client.get(run.id)).diff()).toString();
  expect(patch.match(/(?<=^\+\+\+ b\/).*/gm)).toEqual(['by-hand.txt', 'first.txt', 'second.txt']);
  for (const text of ['Week 53 is mishandled.', 'Use ISO 8601.', 'Keep the old name.'])
    expect(coder.read()).toContain(text);
  for (const text of ['Use ISO 8601.', 'Keep the old name.', '+++ b/first.txt']) expect(judge.read()).toContain(text);
  // The reviewer is another than before, so its opinion is a fresh one.
  expect(judge.read()).not.toMatch(/later.txt|Week 53/);

  await (await (await world.client.get(run.id)).retry({ text: 'Now the nit.' })).result();
  expect(coder.read()).toMatch(/Use ISO 8601.*Now the nit.*The name is vague/s);
  expect(coder.read()).not.toContain('Week 53');
});

test('a retry starts a coder for a task that looked done, gives it the answer to its question, and drops no text', async () => {
  const [gate, coder] = [world.gate(), promptKeeper()];
  const asks = 'echo "Which zone?" > "$GAFFER_QUESTION_FILE"';
  const agent = script(`${coder.keep}; if [ -e asked ]; then ${gate.wait}; else touch asked; ${asks}; fi`);
  const repo = await world.repo({ config: { agent } });
  const done = await repo.start({ task: { done_when: { files: ['README.md'] } } });
  expect((await done.result()).outcome.status).toBe('already_done');

  const asking = await done.retry();
  expect((await asking.result()).outcome.reason).toBe('needs_input');
  const answered = await asking.retry({ text: 'UTC.' });
  await gate.reached();

  expect(coder.read()).toMatch(/Which zone\?.*UTC\./s);
  expect(await asking.retry({ text: 'UTC.' })).toMatchObject({ id: answered.id, joined: true });
  await expect(asking.retry({ text: 'No, CET.' })).rejects.toThrow(`${answered.id}, and that would not receive`);
  gate.open();
  expect((await answered.result()).outcome.status).toBe('shipped');
});

test('a retry keeps the old flags, and is not told of a check that was mended before the run failed', async () => {
  const [coder, judge] = [promptKeeper(), world.path('judge')];
  const agent = script(`${coder.keep}; if [ -e tried ]; then rm -f broken; else touch tried broken; fi`);
  const repo = await world.repo({ config: { agent, reviewers: [reviewer('only', `cat ${judge}`)] } });
  const old = await repo.start({ checks: ['test ! -e broken || { echo "it is $((6 * 7))"; false; }'], rounds: 2 });
  expect(await old.result()).toMatchObject({ round: 2, outcome: { reason: 'agent_failed' } });
  expect(coder.read()).toContain('it is 42');

  await world.exec('sh', ['-c', `${answers({ findings: [] })} > ${judge}`]);
  const run = await (await old.retry({ rounds: 1, text: 'Look it over.' })).result();

  expect(run).toMatchObject({ outcome: { status: 'shipped' }, rounds: 1, checks: [{ result: 'passed' }] });
  expect(coder.read()).not.toContain('it is 42');
});

test('a retry of a review judges the same commits again, and starts no coder', async () => {
  const judge = promptKeeper();
  const verdict = `grep -q "on purpose" "$GAFFER_PROMPT_FILE" && ${answers({ findings: [] })} || ${finding('No test.', 'blocker')}`;
  const config = {
    agent: script('touch coded'),
    checks: [check('true')],
    reviewers: [reviewer('only', `${judge.keep}; ${verdict}`)],
  };
  const repo = await world.repo({ config });
  await repo.git('switch', '--create', 'feature');
  const commit = await repo.commit({ 'feature.txt': 'new\n' });
  const old = await world.client.review({ repo: repo.dir, base: 'main' });
  expect((await old.result()).outcome.reason).toBe('blockers');

  const run = await (await old.retry({ text: 'It has no test on purpose.' })).result();

  expect(run).toMatchObject({ outcome: { status: 'shipped' }, commit, branch: null });
  expect(judge.read()).toContain('+++ b/feature.txt');
  expect((await eventsOf(world, run, 'agent.started')).map(({ role }) => role)).toEqual(['reviewer']);
});

test("a retry of a URL's run fetches the configuration anew, and one of discarded work starts from the base", async () => {
  const asks = 'touch first.txt; echo Why? > "$GAFFER_QUESTION_FILE"';
  const repo = await world.repo({ config: { agent: script(asks) } });
  const url = pathToFileURL(repo.dir).href;
  await world.client.up({ repos: [url] });
  const old = await repo.start({ repo: url });
  await old.result();
  await repo.commit({ 'gaffer.toml': stringify({ agent: script('touch second.txt'), checks: [] }) });
  const filesOf = async (run) => {
    expect(await run.result()).toMatchObject({ repo: url, outcome: { status: 'shipped' } });
    return (await run.diff()).toString().match(/\w+\.txt$/gm);
  };

  expect(await filesOf(await old.retry({ text: 'Because.' }))).toEqual(['first.txt', 'second.txt']);
  await world.client.settle(old.id, { action: 'discard' });
  expect(await filesOf(await old.retry())).toEqual(['second.txt']);
});
