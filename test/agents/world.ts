import { afterAll } from '@jest/globals';
import { useWorld } from '../world/index.js';
import { scriptedPrograms } from './programs.js';

/** A world in which every agent program is installed. `models` has the scripted model of each, once tests run. */
export function useWorldWithPrograms(options) {
  const models = {};
  let programs;
  const world = useWorld({
    async env(home) {
      programs = await scriptedPrograms(home, options);
      Object.assign(models, programs.models);
      return programs.env;
    },
  });
  afterAll(() => programs?.stop());
  return { world, models };
}
