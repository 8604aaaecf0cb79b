import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { nextAttempt } from '../../src/domain/recovery.js';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const iso = (seconds) => new Date(NOW + seconds * 1000).toISOString();
const attempt = (result, { resetAt, ...more } = {}) => ({
  agent: 0,
  at: iso(0),
  end: { result, message: 'No.', resetAt },
  ...more,
});
const move = (attempts, more) =>
  nextAttempt({ role: 'coder', name: 'coder', agents: [{ kind: 'pi' }], attempts, earlier: [], now: NOW, ...more });
const WITH_FALLBACK = { agents: [{ kind: 'pi' }, { kind: 'codex' }] };

test('with no reset time, the pause doubles with each refusal in a row, up to five minutes', () => {
  const refusals = (count) => Array(count).fill(attempt('rate_limited'));
  expect([1, 2, 3, 9, 2000].map((count) => move(refusals(count)).wait.until)).toEqual([2, 4, 8, 300, 300].map(iso));
  expect(move(refusals(1), { earlier: [...refusals(5), attempt('completed')] }).wait.until).toBe(iso(2));
});

test('the first agent that is not limited is chosen, and otherwise the wait is for the first reset', () => {
  const property = fc.property(fc.array(fc.integer({ min: -9, max: 60 }), { minLength: 1, maxLength: 4 }), (resets) => {
    const attempts = resets.map((reset, agent) =>
      attempt('rate_limited', { agent, at: iso(-99), resetAt: iso(reset) }),
    );
    const free = resets.findIndex((reset) => reset <= 0);
    expect(move(attempts, { agents: resets.map(() => ({ kind: 'pi' })) })).toMatchObject(
      free === -1 ? { wait: { until: iso(Math.min(...resets)) } } : { agent: free },
    );
  });
  fc.assert(property, { seed: 1 });
});

test('each agent resumes only its own conversation', () => {
  const earlier = [
    attempt('rate_limited', { session: { id: 'own' }, resetAt: iso(60) }),
    attempt('completed', { agent: 1, session: { id: 'other' } }),
  ];
  expect(move([], { ...WITH_FALLBACK, earlier })).toEqual({ agent: 1, resume: { id: 'other' } });
  expect(move([], { ...WITH_FALLBACK, earlier, now: NOW + 60_000 })).toEqual({ agent: 0, resume: { id: 'own' } });
});

test('a second stall ends the run, though the first was in an earlier round', () => {
  const earlier = [attempt('stalled'), attempt('completed')];
  expect(move([], { earlier })).toEqual({ agent: 0 });
  expect(move([attempt('stalled')], { earlier }).ending.reason).toBe('stalled');
});

test('a failure names the agent that failed', () => {
  const { message } = move([attempt('auth_failed', { agent: 1 })], WITH_FALLBACK).ending;
  expect(message).toBe('The fallback coder (codex) needs a valid login or key: No.');
});

test('outages and limits in a row lengthen the same pause', () => {
  const { wait } = move([attempt('unavailable'), attempt('rate_limited'), attempt('unavailable')]);
  expect(wait).toMatchObject({ until: iso(8), message: 'The coder (pi) gets no answer from its provider: No.' });
});

test("an agent with no credit is not tried again, and when none is left the run ends in the providers' words", () => {
  const earlier = [attempt('no_credit', { at: iso(-86_400) }), attempt('completed', { agent: 1 })];
  expect(move([], { ...WITH_FALLBACK, earlier })).toEqual({ agent: 1 });
  expect(move([attempt('no_credit', { agent: 1 })], { ...WITH_FALLBACK, earlier }).ending).toEqual({
    status: 'errored',
    reason: 'agent_failed',
    message: 'The coder (pi) has no credit left: No. The fallback coder (codex) has no credit left: No.',
  });
});
