import { expect, test } from '@jest/globals';
import { reviewSchema } from '../../src/domain/judge/review.js';
import { describeContract } from './contract.js';
import { answer, call, httpError } from './model.js';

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

  test('hands over an answer that breaks its schema, so that the violations can be named', async () => {
    const { agent, turns, model } = given();
    model.script(answer({ findings: 'none' }));
    const { end } = await turns.run(agent, { role: 'reviewer', schema: reviewSchema });
    expect(end).toMatchObject({ result: 'completed', structured: { findings: 'none' } });
  });
});
