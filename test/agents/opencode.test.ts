import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { deferred } from '../../src/domain/deferred.js';
import { describeContract } from './contract.js';
import { held, say } from './model.js';

describeContract('opencode', {}, (given) => {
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
