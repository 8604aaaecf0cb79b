import { expect, test } from '@jest/globals';
import { useWorld } from '../../world/index.js';
import { canMakeNetworks } from '../../world/namespaces.js';
import { storm } from './storm.js';

const world = useWorld();

(canMakeNetworks ? test : test.skip)(
  'a merging board on three hosts that are killed, cut off and lost lands each task once, and pays for no round twice',
  async () => {
    const { broken, blows, moves } = await storm(world, { tasks: 4, blows: 6, seed: 1, longShare: 0.5 });

    expect(broken).toEqual([]);
    expect(blows).toHaveLength(6);
    expect(moves).toBeGreaterThan(0);
  },
  900_000,
);
