import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Fleet } from '../../fleet/fleet.js';
import { check, script, useWorld } from '../../world/index.js';
import { pathPausingAfter, pushTo, withOrigin } from './scene.js';

let fleet;
// Registered before the world's own, so that the workers are gone when it looks for leftovers.
afterAll(() => fleet?.close());
const world = useWorld();

let url, origin, colleague, atOrigin, alpha, beta, pushing;
/** Each task's coder and check also run the lines that its test gives them. */
const linesOf = (role, task) => `${world.dir}/${role}-${task}`;

beforeAll(async () => {
  const own = (role) => `[ ! -e "${linesOf(role, '$GAFFER_TASK_ID')}" ] || . "${linesOf(role, '$GAFFER_TASK_ID')}"`;
  const config = {
    agent: script(`${own('coder')}; touch $GAFFER_TASK_ID`),
    checks: [check(own('check'))],
    squash: false,
  };
  ({ origin, colleague, atOrigin } = await withOrigin(world, await world.repo({ config })));
  url = pathToFileURL(origin).href;
  fleet = await Fleet.open(world);
  [alpha, beta] = [fleet.host('alpha'), fleet.host('beta')];
  pushing = world.gate();
  alpha.env.PATH = await pathPausingAfter(world, 'force-with-lease=refs/heads/crash', pushing);
  await alpha.work('--repo', url);
}, 200_000);

const start = (id, ...flags) => alpha.json(['run', 'Do it.', '--id', id, '--repo', url, '--detach', ...flags]);
const result = ({ workflowId }) => fleet.client.workflow.getHandle(workflowId).result();

/** Starts a run into main, and holds it in its turn, checking its merge with a colleague's commit. */
async function heldInItsTurn(id) {
  const [coding, checking] = [world.gate(), world.gate()];
  await writeFile(linesOf('coder', id), coding.wait);
  await writeFile(linesOf('check', id), `if [ -e ${id} -a -e before-${id} ]; then ${checking.wait}; fi`);
  const run = await start(id, '--deliver', 'merge');
  await coding.reached();
  const theirs = await pushTo(colleague, 'main', { [`before-${id}`]: '' });
  coding.open();
  await checking.reached();
  return { run, theirs, checking };
}

test("the remote's target moves only from the tip that was checked, even when that was rewound", async () => {
  const { run, theirs, checking } = await heldInItsTurn('rewound');
  await atOrigin('update-ref', 'refs/heads/main', `${theirs}^`);
  checking.open();

  const { outcome, commit } = await result(run);
  expect(outcome.status).toBe('shipped');
  expect(await atOrigin('rev-parse', 'main')).toBe(commit);
});

test('a push that the remote declines ships nothing, and is merged once it is allowed', async () => {
  const hook = join(origin, 'hooks/pre-receive');
  await writeFile(hook, '#!/bin/sh\necho Protected; exit 1\n', { mode: 0o755 });
  const starts = await Promise.all(['branch', 'merge'].map((mode) => start(mode, '--deliver', mode)));
  const runs = await Promise.all(starts.map(result));
  await rm(hook);
  for (const { outcome } of runs) {
    expect(outcome).toMatchObject({ reason: 'push_refused', message: expect.stringContaining('Protected') });
  }

  expect(await alpha.json(['merge', 'merge'])).toEqual({ merged: ['merge'], left: [] });
  expect(await atOrigin('rev-parse', 'main')).toBe(runs[1].commit);
});

test('a push that a crash kept from being recorded is found by the ending', async () => {
  await atOrigin('branch', 'crash', 'main');
  const { id } = await start('crash', '--deliver', 'merge', '--base', 'crash');
  await pushing.reached();
  await alpha.kill();
  pushing.open();

  const { outcome, commit } = await alpha.json(['stop', '--force', id]);
  expect(outcome.status).toBe('shipped');
  expect(await atOrigin('rev-parse', 'crash')).toBe(commit);
  await alpha.work('--repo', url);
});

test("a host that goes away in its run's turn holds up no other host, and lands on top when it is back", async () => {
  const { run, checking } = await heldInItsTurn('away');
  await alpha.shutDown();
  await beta.work('--repo', url);
  const other = await result(await beta.json(['run', 'Do it.', '--id', 'other', '--repo', url, '--deliver', 'merge']));
  expect(other).toMatchObject({ host: 'beta', outcome: { status: 'shipped' } });

  await alpha.work('--repo', url);
  checking.open();
  expect((await result(run)).outcome.status).toBe('shipped');
  expect(await atOrigin('rev-parse', 'main^1')).toBe(other.commit);
  expect(checking.pids()).toHaveLength(2);
}, 200_000);
