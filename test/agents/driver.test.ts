import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { result, sends, standIn } from './stand-in.js';
import { Turns } from './turns.js';

const turns = new Turns();
beforeAll(() => turns.open());
afterAll(() => turns.close());

const RESULT = result();
const retry = (attempt, status) =>
  sends({ type: 'system', subtype: 'api_retry', attempt, retry_delay_ms: 1, error_status: status, error: 'trouble' });

const agentThat = async (...lines) => standIn(join(await turns.folder(), 'agent'), ...lines);
const run = async (lines, options = {}) => turns.run(await agentThat(...lines), { graceMs: 300, ...options });
const DONE = { result: 'completed', answer: 'Done.' };

test('a result counts when the agent exits at once, badly, leaving a child that holds its output', async () => {
  expect((await run(['sleep 600 &', RESULT, 'exit 1'])).end).toEqual(DONE);
});

test('unknown events and a banner are passed over', async () => {
  const unknown = [sends({ type: 'novelty' }), sends({ type: 'system', subtype: 'novelty' })];
  expect((await run(['echo Welcome', ...unknown, RESULT])).end).toEqual(DONE);
});

test.each([
  ['broken JSON', ['echo \'{"type":\'', 'sleep 600'], /cannot read/],
  ['endless text', ['yes nonsense'], /text instead of JSON/],
  ['a known event in an unknown shape', [sends({ type: 'assistant' }), 'sleep 600'], /cannot read/],
  ['an endless line', ["tr '\\0' x < /dev/zero"], /32 MiB/],
  ['an exit with no result', ['sleep 600 &', 'echo unknown option >&2', 'exit 0'], /status 0.*unknown option/],
])('%s is a failure that names the version', async (_, lines, cause) => {
  const { end } = await run(lines);
  expect(end).toEqual({ result: 'failed', message: expect.stringContaining('(version 9.8.7)') });
  expect(end.message).toMatch(cause);
});

test.each(['claude', 'codex', 'pi', 'opencode', 'acp'])(
  'a missing %s program is a failure that names it',
  async (kind) => {
    const { end } = await turns.run({ kind, command: './no-such-agent', args: [] });
    expect(end).toEqual({ result: 'failed', message: expect.stringContaining('no-such-agent') });
  },
);

describe('a program that fails', () => {
  const RESUMING = { resume: { id: 'conversation' }, graceMs: 300 };
  const startsOf = ({ cwd }) => readFileSync(join(cwd, 'starts'), 'utf8').length;

  /** An agent that runs `first` before it answers anything, and `then` once it has its prompt. */
  async function counted(first, then = RESULT) {
    const agent = await agentThat(then);
    const command = `${agent.command}-counted`;
    const lines = [
      '#!/bin/bash',
      '[ "$1" = --version ] && exit',
      'printf x >> starts',
      first,
      `exec '${agent.command}' "$@"`,
    ];
    await writeFile(command, lines.join('\n'), { mode: 0o755 });
    return { ...agent, command };
  }

  test('as it opens is started again, and keeps its conversation', async () => {
    const turn = await turns.run(await counted('[ "$(cat starts)" = xxx ] || exit 1'), RESUMING);
    expect(turn.end).toEqual(DONE);
    expect(startsOf(turn)).toBe(3);
  });

  test('every time is given up, in its own words without their colours', async () => {
    const turn = await turns.run(await counted(String.raw`printf '\e[91mError:\e[0m locked' >&2; exit 1`), RESUMING);
    expect(turn.end).toEqual({ result: 'resume_failed', message: expect.stringMatching(/status 1 .* Error: locked$/) });
    expect(startsOf(turn)).toBe(3);
  });

  test.each([
    ['with its prompt, which may have been paid for,', '', 'exit 1'],
    ['for want of a command', 'no-such-agent || exit'],
  ])('%s is not started again', async (_, first, then = RESULT) => {
    const turn = await turns.run(await counted(first, then), RESUMING);
    expect(turn.end.result).toMatch(/failed$/);
    expect(startsOf(turn)).toBe(1);
  });
});

test("a tool's output is clipped, and a reviewer's answer is never cut short", async () => {
  const long = (message) => `${sends(message).replace('LONG', `'"$(head -c 5000000 /dev/zero | tr '\\0' x)"'`)}`;
  const content = [{ type: 'tool_result', tool_use_id: '1', content: 'LONG' }];
  const lines = [long({ type: 'user', message: { content } }), long({ type: 'result', result: 'LONG' })];
  const { events, end } = await run(lines, { role: 'reviewer' });

  expect(events[0].output).toMatch(/^x{2048}\n…\nx{2048}$/);
  expect(end).toEqual({ result: 'failed', message: expect.stringContaining('4 MiB') });
});

test('an agent gets one retry to renew its login, and six for a server error', async () => {
  const endAfter = async (attempt, status, then) => (await run([retry(attempt, status), then])).end.result;
  expect(await endAfter(1, 401, RESULT)).toBe('completed');
  expect(await endAfter(2, 403, 'sleep 600')).toBe('auth_failed');
  expect(await endAfter(6, 500, RESULT)).toBe('completed');
  expect(await endAfter(7, 500, 'sleep 600')).toBe('unavailable');
  expect(await endAfter(7, null, 'sleep 600')).toBe('unavailable');
  expect(await endAfter(7, 529, 'sleep 600')).toBe('rate_limited');
});

test('a steer that the agent never read is left for the next turn', async () => {
  const limited = sends({ type: 'result', is_error: true, api_error_status: 429, result: 'Slow down.' });
  const turn = await turns.start(await agentThat('touch started', 'read -r steer', limited));
  await turn.until(() => existsSync(join(turn.cwd, 'started')));
  turn.steer('Use tabs.');

  expect((await turn.finish()).end.result).toBe('rate_limited');
  expect(turn.reader.unreadSteers()).toEqual(['Use tabs.']);
});
