import { expect, test } from '@jest/globals';
import { describeContract } from './contract.js';
import { COST, cutOff, hangUp, httpError, shell } from './model.js';

describeContract('pi', { lacks: ['structured output', 'reset times'] }, (given) => {
  test('leaves a provider that does not answer to the workflow', async () => {
    const { agent, turns, model } = given();
    model.script(hangUp);
    expect((await turns.run(agent)).end.result).toBe('unavailable');
  });

  test('has not completed when its last reply was cut off', async () => {
    const { agent, turns, model } = given();
    model.script(cutOff);
    expect((await turns.run(agent)).end).toEqual({ result: 'failed', message: expect.stringContaining('cut off') });
  });

  test('tells a spend limit from a rate limit', async () => {
    const { agent, turns, model } = given();
    model.script(httpError(429, {}, { code: 'project_spend_limit_exceeded' }));
    expect((await turns.run(agent)).end.result).toBe('no_credit');
  });

  test('is cancelled once it has passed its budget, with no worker to see it', async () => {
    const { agent, turns, model } = given();
    model.script(shell('true'), shell('sleep 600'));
    const { end, usage } = await turns.run(agent, { budgetUsd: 1.5 * COST });

    expect(end).toEqual({ result: 'cancelled', message: expect.stringContaining('budget') });
    expect(usage.costUsd).toBeCloseTo(2 * COST, 8);
    expect(model.requests).toHaveLength(2);
  });
});
