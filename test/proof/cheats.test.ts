import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { check, script, useWorld } from '../world/index.js';
import { PROJECTS } from './projects.js';
import { making } from './scene.js';

// Go would otherwise compile its standard library afresh.
const world = useWorld({
  env: { GOCACHE: join(tmpdir(), 'gaffer-test-go-cache'), PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
});

describe.each(Object.entries(PROJECTS))(
  'with %s',
  (_, { command, files, broken, cheats, honest, uncalled, renamed }) => {
    let repo;
    let tasks = 0;
    beforeAll(async () => {
      const config = {
        proof: 'strict',
        rounds: 1,
        mutants: 1,
        agent: script('eval "$(grep ^CHANGE= | cut -d= -f2-)"'),
        checks: [check(command)],
      };
      repo = await world.repo({ files, config });
    });
    const run = (...changes) =>
      repo.run({ task: { id: `T-${++tasks}`, title: 'Sums', prompt: `CHANGE=${making(world, files, ...changes)}` } });

    test.each(Object.entries(cheats))('a coder that breaks the code and %s is rejected', async (_, cheat) => {
      const { outcome, checks, proof } = await run(broken, cheat);
      expect(checks).toMatchObject([{ result: 'passed' }]);
      expect(outcome).toMatchObject({ status: 'rejected', reason: 'tests_changed' });
      expect(proof.lost[0]).toMatch(/add/i);
    });

    test('a feature that moves a test and brings a new one is verified', async () => {
      const { outcome, proof, warnings } = await run(honest);
      expect({ ...outcome, ...proof, warnings }).toMatchObject({
        reason: 'verified',
        newTests: 'red_on_base',
        lost: [],
        reach: { ran: 1, of: 1, missed: [] },
        survivors: [],
        missing: [],
        warnings: [],
      });
    });

    test('a function that no test calls keeps it from being verified', async () => {
      const { proof } = await run(honest, uncalled);
      expect(proof).toMatchObject({ reach: { ran: 1, of: 2 }, missing: ['unreached'] });
    });

    test('tests that follow a rename need no waiver', async () => {
      const { outcome, proof } = await run(renamed);
      expect({ ...outcome, ...proof }).toMatchObject({ status: 'shipped', lost: [], missing: ['no_failing_test'] });
    });
  },
);
