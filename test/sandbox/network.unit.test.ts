import { promisify } from 'node:util';
import { expect, jest, test } from '@jest/globals';
import { networkRules } from '../../src/sandbox/proxy.js';

const rules = (network) => ({ network, ports: [], ownHosts: [] });
const at = (address) => [{ address, family: 4 }];

test('a burst of connections to one host asks for its address once, and a failure is not remembered', async () => {
  const ask = jest.fn().mockRejectedValueOnce(new Error('No answer.')).mockResolvedValue(at('198.51.100.7'));
  const { refusal, lookupFor } = networkRules(rules(true), ask);
  const dial = () => promisify(lookupFor(443))('packages.invalid', {});

  await expect(dial()).rejects.toThrow('No answer.');
  const burst = Array.from({ length: 50 }, async () => (await refusal('packages.invalid', 443)) ?? dial());
  expect(new Set(await Promise.all(burst))).toEqual(new Set(['198.51.100.7']));
  expect(ask).toHaveBeenCalledTimes(2);
});

test('a name that leads to this machine is refused, and one that is not allowed is never looked up', async () => {
  const ask = jest.fn().mockResolvedValue(at('127.0.0.1'));
  const { refusal } = networkRules(rules(['packages.invalid']), ask);

  expect(await refusal('packages.invalid', 443)).toMatchObject({ isThisMachine: true });
  expect(await refusal('other.invalid', 443)).toMatchObject({ isThisMachine: false });
  expect(ask.mock.calls).toEqual([['packages.invalid']]);
});
