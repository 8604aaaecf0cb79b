import { expect, test } from '@jest/globals';
import { describeContract } from './contract.js';
import { COST, shell } from './model.js';

describeContract('pi', { lacks: ['structured output', 'reset times'] }, (given) => {
  test('is cancelled once it has passed its budget, with no worker to see it', async () => {
    const { agent, turns, model } = given();
    model.script(shell('true'), shell('sleep 600'));
    const { end, usage } = await turns.run(agent, { budgetUsd: 1.5 * COST });

    expect(end).toEqual({ result: 'cancelled', message: expect.stringContaining('budget') });
    expect(usage.costUsd).toBeCloseTo(2 * COST, 8);
    expect(model.requests).toHaveLength(2);
  });
});
