import { expect, test } from '@jest/globals';
import { deferred } from '../../src/domain/deferred.js';
import { resultsOf } from '../run/agent/launches.js';
import { check, eventsOf, eventually } from '../world/index.js';
import { answer, COST, hangUp, held, httpError, NO_CREDIT, say, shell, TOKENS } from './model.js';
import { PROGRAMS } from './programs.js';
import { useWorldWithPrograms } from './world.js';

const { world, models } = useWorldWithPrograms();
const { claude, codex, pi, opencode } = PROGRAMS;
const NEVER = new Promise(() => {});

test('Claude Code writes, OpenCode supervises, and Codex and pi review', async () => {
  const steered = deferred();
  models.claude.script(
    shell('echo "hello  world" > greeting.txt'),
    held(steered.promise, shell('true')),
    shell('echo "hello world" > greeting.txt'),
    say('MY OWN ACCOUNT'),
    shell('echo "Hello, world" > greeting.txt'),
    say('Mended.'),
  );
  // The supervisor may look before the coder has done anything. Once it has steered, it has no more to say.
  const steer = { action: 'steer', message: 'Use one space.' };
  models.opencode.script((request) => {
    if (request.text.includes(steer.message)) return NEVER;
    return answer(request.text.includes('New files: greeting.txt') ? steer : { action: 'continue' })(request);
  });
  models.codex.script(
    answer({ findings: [{ finding: 'No capital letter.', severity: 'blocker', file: 'greeting.txt' }] }),
    answer({ findings: [] }),
  );
  models.pi.script(answer({ findings: [{ finding: 'No full stop.', severity: 'nit' }] }));
  const repo = await world.repo({
    config: {
      agent: claude,
      supervisor: { ...opencode, every: 3 },
      reviewers: [codex, pi],
      checks: [check('grep -qi hello greeting.txt')],
    },
  });
  const handle = await repo.start({ task: { prompt: 'Greet the world.' } });
  await eventually(async () => (await eventsOf(world, handle, 'steer.delivered'))[0], { withinMs: 200_000 });
  steered.resolve();
  const run = await handle.result();

  expect(run).toMatchObject({ outcome: { status: 'shipped', reason: 'checked' }, round: 2 });
  expect(await repo.git('show', `${run.branch}:greeting.txt`)).toBe('Hello, world');
  expect(run.findings).toMatchObject([{ description: 'No full stop.', provenance: [{ reviewer_name: 'pi' }] }]);
  expect(run.warnings.map(({ kind }) => kind)).toEqual(['baseline_red']);
  expect(models.claude.requests[3].text).toContain('Use one space.');
  expect(models.claude.requests[4].text).toContain('No capital letter.');
  for (const { text } of [models.codex.requests[0], models.pi.requests[0]]) {
    expect(text).toMatch(/Greet the world\..*Use one space\..*\+hello world/s);
    expect(text).not.toContain('MY OWN ACCOUNT');
  }

  const assessments = (await eventsOf(world, run, 'supervisor.assessed')).length;
  expect(run.usage.outputTokens).toBe((6 + 2 + 2 + assessments) * TOKENS.output);
  // Codex reports no cost.
  expect(run.usage.unpriced).toEqual({ codex: 2 * (TOKENS.input + TOKENS.output) });
  expect((await repo.gaffer('show', run.id)).stdout).toMatch(/tokens, 220 unpriced \(codex\)/);
  expect(run.usage.costUsd).toBeCloseTo((6 + 2 + assessments) * COST, 8);
  const { stdout: logs } = await repo.gaffer('logs', run.id);
  expect(logs).toContain('steer: Use one space.');
  expect(logs).toContain('── supervisor, round 1 ──\n{"action":"steer"');
  expect(logs).toContain('── reviewer codex, round 1 ──\n{"findings"');
}, 300_000);

test('pi takes over from a rate-limited Claude Code, until the two have spent the budget, in mid-turn', async () => {
  models.claude.script(shell('touch first'), httpError(429, { 'retry-after': '3600' }));
  models.pi.script(shell('mv first second'), () => NEVER);
  const repo = await world.repo({ config: { agent: claude, fallbacks: [pi], budget_usd: 1.5 * COST } });
  const run = await repo.run();

  expect(run).toMatchObject({ outcome: { status: 'stopped', reason: 'budget' }, round: 1, custody: 'released' });
  expect(run.usage.costUsd).toBeCloseTo(2 * COST, 8);
  expect(await resultsOf(world, run)).toEqual(['rate_limited', 'cancelled']);
  expect(models.pi.requests[0].text).toMatch(/Do the task\..*interrupted/s);
});

test('pi takes over from a Codex with no credit, and waits out an outage in the same conversation', async () => {
  models.codex.script(NO_CREDIT.openai);
  models.pi.script(shell('touch first'), ...Array(4).fill(hangUp), say('Written.'));
  const run = await (await world.repo({ config: { agent: codex, fallbacks: [pi], rounds: 1 } })).run();

  expect(run.outcome.status).toBe('shipped');
  expect(await resultsOf(world, run)).toEqual(['no_credit', 'unavailable', 'completed']);
  expect((await eventsOf(world, run, 'agent.started')).at(-1).resumed).toBe(true);
  expect(await eventsOf(world, run, 'wait.started')).toMatchObject([
    { message: expect.stringMatching(/codex.*no credit.*pi.*no answer.*Connection error/) },
  ]);
});

test('a conversation that is lost is replaced by a new one, with the whole task and the feedback', async () => {
  const forget = `rm -rf '${world.env.HOME}/.claude/projects'`;
  models.claude.script(shell('touch first'), say('Written.'), shell('touch second'), say('Mended.'));
  const checks = [check(`test -e second || { ${forget}; echo no second file; false; }`)];
  const repo = await world.repo({ config: { agent: claude, checks, rounds: 2 } });
  const run = await repo.run({ task: { prompt: 'Write two files.' } });

  expect(run.outcome.status).toBe('shipped');
  expect(await resultsOf(world, run)).toEqual(['completed', 'resume_failed', 'completed']);
  expect(models.claude.requests[2].text).toMatch(/Write two files\..*no second file/s);
  expect(models.claude.requests[2].text).not.toContain('Written.');
});
