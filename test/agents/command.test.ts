import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Turns } from './turns.js';

const turns = new Turns();
beforeAll(() => turns.open());
afterAll(() => turns.close());

const command = (command, ...args) => ({ kind: 'command', command, args });
const endOf = async (agent, options = {}) => (await turns.run(agent, options)).end;

test('a command reads its prompt on stdin, and its stdout is its answer', async () => {
  const prompt = `Review “this” $(now)\n${'x'.repeat(300_000)}\n`;
  expect(await endOf(command('cat; echo noise >&2'), { role: 'reviewer', prompt })).toEqual({
    result: 'completed',
    answer: prompt,
  });
});

test('its args stay words of their own', async () => {
  expect((await endOf(command("printf '[%s]'\n", 'a b', '$(date)'))).answer).toBe('[a b][$(date)]');
});

test('its exit status decides, whatever it prints', async () => {
  expect((await endOf(command('echo rate limit, killed'))).result).toBe('completed');
  expect((await endOf(command('exit 75'))).result).toBe('rate_limited');
  expect(await endOf(command('echo all done; echo no disk >&2; exit 3'))).toEqual({
    result: 'failed',
    message: 'The agent exited with status 3. no disk',
  });
  expect(await endOf(command('kill -KILL $$'))).toEqual({
    result: 'failed',
    message: 'The agent was ended by SIGKILL.',
  });
});

test('a command that was ended has not completed, even if it exits 0', async () => {
  const turn = await turns.start(command("trap 'exit 0' TERM; echo ready; sleep 600 & wait"));
  await turn.until(({ lastText }) => lastText === 'ready');
  await turn.cancel();
  expect((await turn.finish()).end.result).toBe('cancelled');
});

test("an answer over 4 MiB is refused, but a coder's is only its last words", async () => {
  const prints = (bytes) => command(`head -c ${bytes - 3} /dev/zero | tr '\\0' x; printf end`);
  expect((await endOf(prints(4 * 2 ** 20), { role: 'reviewer' })).answer).toHaveLength(4 * 2 ** 20);
  expect(await endOf(prints(4 * 2 ** 20 + 1), { role: 'reviewer' })).toEqual({
    result: 'failed',
    message: expect.stringContaining('4 MiB'),
  });
  expect((await endOf(prints(5 * 2 ** 20))).answer).toMatch(/^x{4093}end$/);
});
