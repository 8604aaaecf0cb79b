import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from '@jest/globals';
import { launchFiles } from '../../src/process/records.js';
import { denialsOf } from '../../src/sandbox/denials.js';
import { wardenFiles } from '../../src/sandbox/policy.js';
import { folder } from '../config/scratch.js';

test('an agent that gets no answer from a model on this machine is told the port, unless it has it', async () => {
  const model = createServer().listen(0, '127.0.0.1').unref();
  await once(model, 'listening');
  const { port } = model.address();
  const denials = (result, ports) => {
    const dir = folder({});
    const policy = { ports, providerPorts: [port], granted: { ports }, withheld: [] };
    writeFileSync(wardenFiles(dir).policy, JSON.stringify(policy));
    const end = { result, message: "Claude Code's request failed with no response." };
    writeFileSync(launchFiles(dir).stdout, JSON.stringify({ type: 'finished', end }));
    return denialsOf(dir);
  };

  expect(denials('unavailable', [])).toEqual([expect.stringContaining(`ports = [${port}]`)]);
  expect([denials('unavailable', [port]), denials('failed', [])]).toEqual([[], []]);
  model.close();
});
