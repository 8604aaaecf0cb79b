import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { reviewSchema } from '../../src/domain/judge/review.js';
import { describeContract } from './contract.js';
import { answer, call, hangUp, httpError, say, shell } from './model.js';

describeContract('claude', {}, (given) => {
  test('counts having no login as bad credentials', async () => {
    const { agent, turns } = given();
    expect((await turns.run(agent, { env: { ANTHROPIC_API_KEY: '' } })).end.result).toBe('auth_failed');
  });

  test("does not sit out a subagent's rate limit", async () => {
    const { agent, turns, model } = given();
    const delegate = call({ Agent: { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' } });
    model.script(delegate, httpError(429, { 'retry-after': '3600' }));
    expect((await turns.run(agent)).end).toMatchObject({ result: 'rate_limited', resetAt: expect.any(String) });
  });

  test('leaves a provider that does not answer to the workflow', async () => {
    const { agent, turns, model } = given();
    model.script(hangUp);
    expect((await turns.run(agent, { env: { CLAUDE_CODE_MAX_RETRIES: '0' } })).end.result).toBe('unavailable');
  });

  test('gives the real end of a limit that lasts for days', async () => {
    const { agent, turns, model } = given();
    const reset = Math.round(Date.now() / 1000) + 3 * 86_400;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': `${reset}`,
      'anthropic-ratelimit-unified-representative-claim': 'seven_day',
    };
    model.script(httpError(429, headers));
    expect((await turns.run(agent)).end.resetAt).toBe(new Date(reset * 1000).toISOString());
  });

  test("may edit any file in its worktree, but none outside it or against the user's rules", async () => {
    const { agent, turns, model } = given();
    const [cwd, outside] = [await turns.folder(), await turns.folder()];
    await symlink(outside, join(cwd, 'link'));
    const allowed = ['.npmrc', '.husky/pre-commit', '.vscode/settings.json'].map((path) => join(cwd, path));
    const denied = [
      join(outside, '.npmrc'),
      join(cwd, 'link/.bashrc'),
      join(cwd, 'asked.txt'),
      join(cwd, '.idea/asked'),
    ];
    const writes = [...allowed, ...denied].map((path) => call({ Write: { file_path: path, content: 'x' } }));
    model.script(...writes, shell('echo x > .yarnrc'), shell('echo x > .yarnrc; touch asked.txt'), say('Done.'));
    const args = [
      '--settings',
      JSON.stringify({ permissions: { ask: ['Edit(asked.txt)', 'Edit(.idea/asked)', 'Bash(touch *)'] } }),
    ];
    const { events } = await turns.run({ ...agent, args }, { cwd });

    const shelled = join(cwd, '.yarnrc');
    expect([...allowed, ...denied, shelled].filter(existsSync)).toEqual([...allowed, shelled]);
    expect(events.filter(({ type }) => type === 'notice')).toHaveLength(denied.length + 1);
    expect(model.requests[0].tools).not.toContain('AskUserQuestion');
  });

  test('hands over an answer that breaks its schema, so that the violations can be named', async () => {
    const { agent, turns, model } = given();
    model.script(answer({ findings: 'none' }));
    const { end } = await turns.run(agent, { role: 'reviewer', schema: reviewSchema });
    expect(end).toMatchObject({ result: 'completed', structured: { findings: 'none' } });
  });
});
