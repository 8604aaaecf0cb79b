// The screens of runs that are not a script's on a branch of this host.
import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { Fleet } from '../fleet/fleet.js';
import { publish } from '../fleet/scene.js';
import { planOf } from '../plans/scene.js';
import { useGitHubs } from '../run/delivery/scene.js';
import { answers, check, script } from '../world/index.js';
import { serve } from './dashboard.js';
import { useDashboard } from './scene.js';

let [models, fleet] = [];
// Registered before the world's own, so that the worker is gone when it looks for leftovers.
afterAll(() => fleet?.close());
const scene = useDashboard(() => {
  const programs = useWorldWithPrograms();
  models = programs.models;
  return programs.world;
});
const { world, sees, press, region, open, link, verdict, expectAccessible } = scene;
const withGitHub = useGitHubs(world);

async function serveWith(options) {
  await scene.page.goto('about:blank');
  await scene.web.stop();
  scene.web = await serve(world, options);
}

test("Claude Code's tools, words and cost are shown, and so is a steer once it has read that", async () => {
  const gate = world.gate();
  models.claude.script(shell(`echo hello | tee a.txt; ${gate.wait}`), say('Written, with care.'));
  const repo = await world.repo({ config: { agent: PROGRAMS.claude, checks: [check('true')] } });
  const run = await repo.start();
  await open(`/runs/${run.id}`);
  await gate.reached();
  const transcript = region('Transcript');
  await sees('echo hello | tee a.txt', transcript);
  await scene.page.getByLabel('Steer the coder').fill('Take care.');
  await press('Steer');
  await sees('The coder reads it before its next step.');
  gate.open();
  await sees(/Received\s*Take care\./, transcript);
  await verdict('Ready');
  await sees('Written, with care.', transcript);
  await transcript.getByText('echo hello').click();
  await transcript.getByText('hello', { exact: true }).waitFor();
  // Two replies of 110 tokens each.
  await sees(/Cost<\$0\.01Tokens220/, region('Timeline'));
  await expectAccessible();
}, 300_000);

test('a pull request is linked while its CI is awaited, and a plan with needs becomes one', async () => {
  const planner = script(answers(planOf({ A: [], B: ['A'] })));
  const coder = 'touch $GAFFER_TASK_ID.txt';
  const { repo, github, start, watched, json } = await withGitHub({ coder, planner, checks: [check('true')] });
  await serveWith({ cwd: repo.dir, env: github.env });
  const run = await start();
  await open(`/runs/${run.id}`);
  const commit = await watched();
  await sees('Waiting for CI', region('Verdict'));
  expect(await link('Pull request #1').getAttribute('href')).toBe(run.status().pullRequest.url);
  github.addCheckRun(commit, { name: 'ci', conclusion: 'success' });
  await verdict('Ready');
  expect(await region('Verdict').getByRole('button', { name: 'Merge' }).count()).toBe(0);
  await expectAccessible();

  await open(`/runs/${(await json('plan', 'Do both.')).runId}`);
  await press('Run as a board, for one pull request');
  github.addCheckRun(await watched(2), { name: 'ci', conclusion: 'success' });
  await link('Pull request #2').waitFor();
  await sees('Ended');
  await expectAccessible();
}, 300_000);

test("another host's run is listed, steered and stopped, and says where its files are", async () => {
  const [begins, gate] = [world.gate(), world.gate()];
  const heard = world.path('heard');
  const coder = `${begins.wait}; until [ -s "$GAFFER_INBOX" ]; do sleep 0.05; done; cp "$GAFFER_INBOX" ${heard}; ${gate.wait}`;
  const { url } = await publish(world, await world.repo({ config: { agent: script(coder), checks: [check('true')] } }));
  fleet = await Fleet.open(world);
  const laptop = fleet.host('laptop');
  await fleet.host('alpha').work('--repo', url);
  await serveWith({ env: laptop.env });
  const { id } = await laptop.json(['run', 'Work far away', '--repo', url, '--detach']);
  await begins.reached();
  begins.open();

  await open('/');
  await link('Work far away', region('Running')).click();
  await sees(`The files of run ${id} are on the host alpha`);
  await verdict('Coding');
  await scene.page.getByLabel('Steer the coder').fill('Be brief.');
  await press('Steer');
  await gate.reached();
  expect(readFileSync(heard, 'utf8')).toContain('Be brief.');
  expect(await scene.page.getByRole('alert').count()).toBe(0);
  await press('Stop');
  await verdict('Stopped');
  await expectAccessible();
  expect(await region('Verdict').getByRole('button').count()).toBe(0);
}, 300_000);
