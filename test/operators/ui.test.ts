import { expect, test } from '@jest/globals';
import { defaultPayloadConverter } from '@temporalio/common';
import { answers, check, eventually, isAlive, reviewer, script, useWorld } from '../world/index.js';
import { withPage } from './browser.js';

const world = useWorld({ env: { GAFFER_HOST: 'build-1' } });

const decoded = (payload) => payload && defaultPayloadConverter.fromPayload(payload);
const TITLE = 'Parse ISO weeks such as <year>-W<week>';
const FINDING =
  'Week 53 is rejected: the pattern ends in [0-4][0-9]|5[0-2], and *long* years such as <2026> have one more. See go test --short ./... and f(c).';

test('an operator finds a live run by search attribute, reads its phase, cancels it and sees it stopped', async () => {
  const gate = world.gate();
  const repo = await world.repo({
    name: 'calendar',
    config: {
      agent: script(`echo "round $GAFFER_ROUND" > week.js; [ "$GAFFER_ROUND" = 1 ] || { ${gate.wait}; }`),
      checks: [check('true')],
      reviewers: [reviewer('first', answers({ findings: [{ finding: FINDING, severity: 'blocker' }] }))],
    },
  });
  await repo.run({ task: { id: 'OTHER-1', done_when: { files: ['README.md'] } } });
  const run = await repo.start({ task: { id: 'PARSE-12', title: TITLE } });
  const coder = await gate.reached();
  const { workflowId } = await run.status();
  const temporal = await world.temporal();
  const indexed = (query) => eventually(async () => (await temporal.workflow.count(query)).count === 1);
  const list = (await world.gaffer(['ui'])).stdout;

  await withPage(world, async (page) => {
    const openOnly = async (query) => {
      await indexed(query);
      await page.goto(list.replace(/=.*/, `=${encodeURIComponent(query)}`));
      const links = page.getByRole('link', { name: /^gaffer-/ });
      await links.first().waitFor();
      expect(await links.allInnerTexts()).toEqual([expect.stringContaining(workflowId)]);
      await links.click();
      await page.getByRole('tab', { name: 'User Metadata' }).click();
    };
    const pane = (words) => page.frameLocator(`iframe[src*="${words}"]`).getByRole('main');

    await openOnly('GafferPhase="coding" AND GafferHost="build-1"');
    expect(page.url()).toContain((await world.gaffer(['ui', 'PARSE-12'])).stdout);
    const details = pane('Deadline');
    await details.getByText('coding, round 2 of 3').waitFor();
    const text = await details.innerText();
    for (const fact of [`PARSE-12: ${TITLE}`, 'test: passed', `blocker: ${FINDING}`]) expect(text).toContain(fact);
    expect(text).toMatch(/(2 h|1 h 5\d min) left/);
    expect((await pane('content=Parse').innerText()).trim()).toBe(TITLE);

    await page.getByRole('button', { name: 'Request Cancellation' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Confirm' }).click();
    await openOnly('GafferStatus="stopped" AND GafferTask="PARSE-12" AND ExecutionStatus="Completed"');
    await pane('stopped').getByText('stopped (requested)').waitFor();
    await page.getByRole('tab', { name: 'Timeline' }).click();
    await page.getByText('"stopped"').first().waitFor();
  });

  const ended = await run.result();
  expect(ended.outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
  expect(isAlive(coder)).toBe(false);
  expect(await repo.git('show', `${ended.branch}:week.js`)).toBe('round 2');
}, 600_000);

test('every step, handler and heartbeat says what it is, and a long path is indexed by its end', async () => {
  const gate = world.gate();
  const name = `${'deep '.repeat(30)}/${'é'.repeat(120)}/it's "here"`;
  const config = { agent: script(`${gate.wait}; touch work`), checks: [check('true')] };
  const repo = await world.repo({ name, config });
  const run = await repo.start();
  const workflow = (await world.temporal()).workflow.getHandle((await run.status()).workflowId);
  await gate.reached();

  const heartbeat = await eventually(async () => {
    const coding = (await workflow.describe()).raw.pendingActivities?.find((one) => one.activityType.name === 'coding');
    return decoded(coding?.heartbeatDetails?.payloads[0]);
  });
  expect(heartbeat).toMatchObject({ run: run.id, host: 'build-1', phase: 'coding', round: 1 });
  const { definition } = await workflow.query('__temporal_workflow_metadata');
  const handlers = [...definition.queryDefinitions, ...definition.signalDefinitions, ...definition.updateDefinitions];
  expect(handlers.map(({ name }) => name)).toEqual(expect.arrayContaining(['status', 'stop', 'steer']));
  expect(handlers.filter(({ description }) => !description)).toEqual([]);

  gate.open();
  expect(await workflow.result()).toMatchObject({ id: run.id, outcome: { status: 'shipped' } });
  expect((await workflow.describe()).searchAttributes).toMatchObject({
    GafferRun: [run.id],
    GafferRepo: [`…${repo.dir.slice(-254)}`],
    GafferTask: ['T-1'],
    GafferPhase: ['ended'],
    GafferStatus: ['shipped'],
    GafferHost: ['build-1'],
  });

  const { events } = await workflow.fetchHistory();
  const steps = events.filter(
    (event) => event.activityTaskScheduledEventAttributes || event.timerStartedEventAttributes,
  );
  const summaries = steps.map(({ userMetadata }) => decoded(userMetadata?.summary));
  expect(summaries).toEqual(expect.arrayContaining(['The deadline', 'Round 1: code', 'Round 1: run the checks']));
  expect(summaries.filter((summary) => !summary)).toEqual([]);
  // One event for each change of phase, and none besides.
  const upserts = events.flatMap((event) => event.upsertWorkflowSearchAttributesEventAttributes ?? []);
  const phases = upserts.map(({ searchAttributes }) => decoded(searchAttributes.indexedFields.GafferPhase));
  expect(phases).toEqual(['preflight', 'coding', 'verifying', 'delivering', 'ending', 'ended']);
});

test("a cluster's UI is where GAFFER_UI says, and without that the command says what to set", async () => {
  const { address } = (await world.client.up()).temporal;
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team a', GAFFER_HOME: world.path('home') };
  const ui = (GAFFER_UI) => world.gaffer(['ui'], { env: { ...env, GAFFER_UI } });

  expect((await ui('http://127.0.0.1:1/ui/')).stdout).toMatch('http://127.0.0.1:1/ui/namespaces/team%20a/workflows?');
  expect(await ui('')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Set GAFFER_UI') });
  expect(await ui('localhost:8080')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('such as http://') });
});
