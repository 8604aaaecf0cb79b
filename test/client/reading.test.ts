import { expect, test } from '@jest/globals';
import { check, eventually, script, useWorld } from '../world/index.js';

const world = useWorld();

test("one stream tells of all that changes in a home, and a log's ranges add up to the log", async () => {
  const stop = new AbortController();
  const stream = world.client.changes(stop)[Symbol.asyncIterator]();
  expect((await stream.next()).value).toEqual({ runs: [], output: [], boards: [], service: false });
  const told = [];
  const following = (async () => {
    for await (const change of stream) told.push(change);
  })();
  const hears = (kind, id) =>
    eventually(() => told.some((change) => change[kind] === true || change[kind].includes?.(id)));

  const gate = world.gate();
  const output = `${'é€😀\n'.repeat(300)}${'€'.repeat(9000)}\nend`;
  const coder = `echo oops >&2; cat output; ${gate.wait}; touch a`;
  const repo = await world.repo({ files: { output }, config: { agent: script(coder), checks: [check('true')] } });
  const board = await world.client.board({ repo: repo.dir, tasks: [{ id: 'T-1', prompt: 'Do it.' }] });
  await gate.reached();
  const run = await world.client.get((await board.status()).tasks[0].runId);
  await Promise.all([hears('service'), hears('boards', board.id), hears('runs', run.id), hears('output', run.id)]);

  const [log, errors] = (await run.logs()).filter(({ role }) => role === 'coder');
  expect(log).toMatchObject({ source: 'coder, round 1', running: true, size: Buffer.byteLength(output) });
  expect((await run.readLog(errors.name)).entries).toMatchObject([{ type: 'output', text: 'oops\n' }]);
  expect((await run.readLog(log.name, { from: -10 })).entries).toMatchObject([{ text: 'end' }]);
  for (const length of [101, 1000, 7001]) {
    let read = '';
    for (let from = 0; from < log.size; from += length) {
      read += (await run.readLog(log.name, { from, length })).entries.map(({ text }) => text).join('');
    }
    expect(read).toBe(output);
  }

  gate.open();
  await board.result();
  const later = world.client.changes(stop)[Symbol.asyncIterator]();
  await later.next();
  await world.client.settle(run.id, { action: 'discard' });
  for await (const { runs } of later) if (runs.includes(run.id)) break;
  expect(await world.client.list({ since: new Date() })).toEqual([]);
  expect(await world.client.list({ since: new Date(Date.now() - 3_600_000) })).toHaveLength(1);
  stop.abort(new Error('Enough.'));
  await expect(following).rejects.toThrow('Enough.');
});
