// What earlier versions left behind, as record.ts recorded it. Mend a failure with `patched` or a migration.
import { readdirSync, readFileSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { packageFile } from '../../dist/files/package.js';
import * as workflows from '../../dist/workflows/index.js';
import { connect, useWorld } from '../world/index.js';
import { SCRATCH } from './anonymous.js';

const world = useWorld();
const RECORDED = packageFile('test/upgrade/recorded');
const readJson = (...path) => JSON.parse(readFileSync(join(RECORDED, ...path), 'utf8'));

const histories = readdirSync(RECORDED).flatMap((version) =>
  readdirSync(join(RECORDED, version, 'histories')).map((file) => {
    const { workflowId, events } = readJson(version, 'histories', file);
    return { name: `${version}/${file}`, workflowId, history: { events } };
  }),
);

/** The failures, each after the name of its history. */
async function replay(some) {
  const options = { workflowBundle: { codePath: packageFile('dist/workflow-bundle.js') } };
  const results = [];
  for await (const result of Worker.runReplayHistories(options, some)) results.push(result);
  expect(results).toHaveLength(some.length);
  return results.flatMap(({ error }, index) => (error ? `${some[index].name}: ${error.name}: ${error.message}` : []));
}

beforeAll(() => {
  Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { forward: {} } } });
});

test('every workflow type has recorded histories, and all of them replay', async () => {
  const types = histories.map(({ history }) => history.events[0].workflowExecutionStartedEventAttributes.workflowType);
  expect(new Set(types.map(({ name }) => name))).toEqual(new Set(Object.keys(workflows)));
  expect(await replay(histories)).toEqual([]);
});

test('a history in which a run took another step does not replay', async () => {
  const sound = JSON.stringify(histories.find(({ name }) => name.endsWith('runTask-three-rounds.json')));
  const spoilt = JSON.parse(sound.replace('"activityType":{"name":"verification"}', '"activityType":{"name":"judge"}'));
  expect(await replay([spoilt])).toEqual([expect.stringContaining('DeterminismViolationError')]);
});

describe.each(readdirSync(RECORDED))('the home of version %s', (version) => {
  async function restored() {
    const home = world.path('home');
    await cp(join(RECORDED, version, 'home'), home, { recursive: true });
    return { home, env: { ...world.env, GAFFER_HOME: home }, ...readJson(version, 'views.json') };
  }

  test('shows each run and board as that version did, with the service down', async () => {
    const { home, env, runs, boards } = await restored();
    const gaffer = await connect({ env });
    for (const run of Object.values(runs)) {
      const handle = await gaffer.get(run.id);
      // A merge used to be shown as a review, and without its checks.
      const merge = run.mode === 'review' && run.deliver === 'merge' && { mode: 'merge', checks: expect.any(Array) };
      expect(await handle.status()).toMatchObject({ ...run, ...merge, dir: run.dir.replace(`${SCRATCH}/state`, home) });
      const types = [];
      for await (const { type } of handle.events()) types.push(type);
      expect([types[0], types.at(-1)]).toEqual(['run.started', 'run.ended']);
    }
    for (const board of Object.values(boards))
      expect(await (await gaffer.getBoard(board.id)).status()).toMatchObject(board);

    const shipped = Object.values(runs).find(({ outcome }) => outcome.status === 'shipped');
    expect((await world.gaffer(['logs', shipped.id], { env })).stdout).toContain(`Wrote ${shipped.task.id}.`);
    expect((await gaffer.status()).temporal.pid).toBeNull();
    await gaffer.close();
  });

  test('names the remedy for a run in a later format, which hides no other', async () => {
    const { home, env, runs } = await restored();
    const [later, ...others] = Object.keys(runs);
    const spec = { ...readJson(version, 'home', 'runs', later, 'spec.json'), format: 99 };
    await writeFile(join(home, 'runs', later, 'spec.json'), JSON.stringify(spec));

    const listed = await world.gaffer(['list', '--json'], { env });
    expect(JSON.parse(listed.stdout).map(({ id }) => id)).toEqual(others.toSorted().reverse());
    expect(listed.stderr).toMatch(/format 99.*Upgrade Gaffer/);
  });
});
