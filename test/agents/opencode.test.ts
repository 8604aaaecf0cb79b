import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { deferred } from '../../src/domain/deferred.js';
import { describeContract } from './contract.js';
import { cutOff, held, say } from './model.js';

describeContract('opencode', {}, (given) => {
  test('starts beside others in a new home, although they race to create one database', async () => {
    const { agent, turns, model } = given();
    const env = { XDG_DATA_HOME: await turns.folder() };
    model.script(say('Done.'));
    const ran = await Promise.all([1, 2, 3, 4].map(() => turns.run(agent, { env })));

    expect(ran.map(({ end }) => end)).toEqual(Array(4).fill({ result: 'completed', answer: 'Done.' }));
    expect(model.requests).toHaveLength(4);
  });

  test('has not completed when its last reply was cut off', async () => {
    const { agent, turns, model } = given();
    model.script(cutOff);
    expect((await turns.run(agent)).end).toEqual({ result: 'failed', message: expect.stringContaining('cut off') });
  });

  test('listens on loopback, and refuses a caller without the password', async () => {
    const { agent, turns, model } = given();
    const command = join(await turns.folder(), 'opencode');
    await writeFile(command, '#!/bin/bash\nexec opencode "$@" > >(tee "$0.log")', { mode: 0o755 });
    const gate = deferred();
    model.script(held(gate.promise, say('Done.')));
    const turn = await turns.start({ ...agent, command });
    await model.asked();

    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(readFileSync(`${command}.log`, 'utf8'));
    expect((await fetch(`${url}/session`)).status).toBe(401);
    gate.resolve();
    expect((await turn.finish()).end.result).toBe('completed');
  });
});
