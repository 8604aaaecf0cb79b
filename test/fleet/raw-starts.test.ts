import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { check, eventually, reviewer, script, useWorld } from '../world/index.js';
import { causeOf, historyText, holdFetches, publish, rawStart, statusWhen } from './scene.js';

const SECRET = 'hunter2-0f3a9c7e51b8';
const world = useWorld({ env: { DEPLOY_KEY: SECRET } });

const task = (id) => ({ id, prompt: 'Do the task.' });
const steer = (workflow, text) => workflow.executeUpdate('steer', { args: [{ text }] });
const runsOf = async (repo) => (await world.client.list({ limit: Infinity })).filter((run) => run.repo === repo);

async function opened(config) {
  const repo = await world.repo({ config });
  await world.client.up({ repos: [repo.dir] });
  return repo;
}

async function ticketOf({ workflowId }) {
  const { events } = await (await world.temporal()).workflow.getHandle(workflowId).fetchHistory();
  return JSON.parse(events[0].workflowExecutionStartedEventAttributes.input.payloads[0].data.toString()).admitted;
}

const issuedTo = (workflowId, ticket) => ({ ...ticket, run: { ...ticket.run, workflowId } });

// These starts are turned away only after a wait, which passes while the other tests run.
let ran, never, closed, unopened, hostless;
beforeAll(async () => {
  ran = world.path('ran');
  const config = { agent: script(`touch ${ran}`), setup: `touch ${ran}` };
  [never, closed] = [await world.repo({ config }), await opened(config)];
  await closed.gaffer('down', '--repo', '.');
  const ticket = await ticketOf(await (await world.repo({ config: { agent: script('true') } })).run());
  const admitted = { ...issuedTo('hostless', ticket), queue: 'gaffer-host-nowhere-00000000' };
  hostless = await rawStart(world, { admitted }, 'hostless');
  unopened = await Promise.all([never, closed].map(({ dir }) => rawStart(world, { repo: dir, task: task('T') })));
});

test('a start that waits for a host refuses a steer, and can be cancelled', async () => {
  const stopped = await rawStart(world, { repo: never.dir, task: task('T') });
  expect(await causeOf(steer(stopped, 'Hurry.'))).toMatchObject({ message: expect.stringContaining('"queued"') });
  await stopped.cancel();
  expect((await stopped.result()).outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
});

test('reaching the port steers no run of a repository that nobody opened', async () => {
  const gate = world.gate();
  const own = await world.repo({ config: { agent: script(`${gate.wait}; echo "[$(cat "$GAFFER_INBOX")]" > inbox`) } });
  const handle = await own.start();
  await gate.reached();
  const workflow = (await world.temporal()).workflow.getHandle((await handle.status()).workflowId);
  expect(await causeOf(steer(workflow, 'Delete it all.'))).toMatchObject({
    type: 'refused',
    message: expect.stringContaining('is not open'),
  });
  gate.open();
  expect(await own.git('show', `${(await handle.result()).branch}:inbox`)).toBe('[]');
});

test('invalid input fails the workflow and says why', async () => {
  const { dir: repo } = await opened({ agent: script('touch new') });
  const cases = [
    [undefined, 'The input: is missing'],
    [{ repo: '.', task: task('T') }, 'absolute path'],
    [{ repo, task: 'Do it.' }, '"task" must be a table'],
    [{ repo, task: { id: 'T', promt: 'Do it.' } }, 'Did you mean "prompt"?'],
    [{ repo: 'https://me:pass@127.0.0.1/a', task: task('T') }, 'holds credentials'],
    [{ repo, task: task('T'), base: '--all' }, 'no branch, tag or commit named "--all"'],
  ];
  const causes = await Promise.all(cases.map(async ([input]) => causeOf((await rawStart(world, input)).result())));
  expect(causes).toEqual(cases.map(([, why]) => ({ type: 'invalid_input', message: expect.stringContaining(why) })));
  expect(await runsOf(repo)).toEqual([]);
  const { workflow } = await world.temporal();
  const failed = `GafferRepo="${repo}" AND ExecutionStatus="Failed"`;
  await eventually(async () => (await workflow.count(failed)).count === 1);
  expect((await workflow.count(`${failed} AND GafferStatus="errored"`)).count).toBe(1);
});

test('an opened repository takes starts and steers, and a second start of the task joins its run', async () => {
  const [coding, checking] = [world.gate(), world.gate()];
  const repo = await world.repo({
    config: {
      agent: script(`${coding.wait}; cp "$GAFFER_INBOX" inbox`),
      checks: [check(`test ! -e inbox || { ${checking.wait}; }`)],
    },
  });
  const link = world.path('link');
  await symlink(repo.dir, link);
  const { stderr } = await world.gaffer(['up', '--repo', link]);
  expect(stderr).toContain('can now run code on this machine');
  // Opening it again by its own path takes no name away.
  await world.client.up({ repos: [repo.dir] });

  const first = await rawStart(world, { repo: link, task: task('T') });
  await coding.reached();
  const { id } = await first.query('status');
  const second = await rawStart(world, { repo: `${repo.dir}/`, task: task('T') });
  await statusWhen(second, (run) => run.id === id);
  await steer(second, 'Mind the $EDGE cases.');
  expect(await causeOf(steer(first, ' '))).toMatchObject({ type: 'invalid_input' });
  coding.open();
  await checking.reached();
  expect((await causeOf(steer(first, 'Too late.'))).message).toContain('"verifying"');
  checking.open();

  const run = await first.result();
  expect(run.outcome.status).toBe('shipped');
  expect(await second.result()).toMatchObject({ id, outcome: run.outcome });
  expect(JSON.parse(await repo.git('show', `${run.branch}:inbox`))).toEqual({ text: 'Mind the $EDGE cases.' });
  expect(coding.pids()).toHaveLength(1);
});

test('an admission whose answer was lost finds its run again, even one that has ended', async () => {
  const repo = await opened({ agent: script('touch new') });
  const start = await rawStart(world, { repo: repo.dir, task: task('T') });
  const { id } = await start.result();

  // A reset has Temporal forget all that came after it asked for the admission.
  const { events } = await start.fetchHistory();
  const asked = events.map((event) => event.activityTaskScheduledEventAttributes);
  await (await world.temporal()).workflowService.resetWorkflowExecution({
    namespace: 'default',
    requestId: id,
    workflowExecution: { workflowId: start.workflowId },
    workflowTaskFinishEventId: asked.find((it) => it?.activityType.name === 'admit').workflowTaskCompletedEventId,
  });
  const again = (await world.temporal()).workflow.getHandle(start.workflowId);
  expect((await again.describe()).runId).not.toBe(start.firstExecutionRunId);
  expect(await again.result()).toMatchObject({ id, outcome: { status: 'shipped' } });
  expect(await runsOf(repo.dir)).toHaveLength(1);
});

test('a stop during admission cuts the fetch short, and leaves no run', async () => {
  const repo = await world.repo({ config: { agent: script('touch new') } });
  const { url } = await publish(world, repo);
  const gate = world.gate();
  const release = await holdFetches(repo, gate);
  await world.client.up({ repos: [url] });
  try {
    const start = await rawStart(world, { repo: url, task: task('T') });
    await gate.reached();
    await start.signal('stop');
    expect((await start.result()).outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
    expect(await runsOf(url)).toEqual([]);
  } finally {
    await release();
  }
});

test("no value from the submitter's environment is in a finished run's history", async () => {
  const finding = `echo '{"findings": [{"finding": "It logs '$DEPLOY_KEY'", "severity": "blocker"}]}'`;
  const repo = await world.repo({
    config: {
      rounds: 2,
      setup: 'echo $DEPLOY_KEY',
      agent: script('echo "I used $DEPLOY_KEY"; touch round-$GAFFER_ROUND'),
      checks: [
        check('test -e round-2 || { echo "not ok 1 - $DEPLOY_KEY"; exit 1; }'),
        check('printf "1..1\\nnot ok 1 - key $DEPLOY_KEY\\n" > out.tap; exit 1', {
          name: 'advice',
          severity: 'advisory',
          report: 'out.tap',
        }),
      ],
      reviewers: [reviewer('first', finding)],
    },
  });
  const asking = await world.repo({
    config: { agent: script('echo "Is $DEPLOY_KEY right?" > $GAFFER_QUESTION_FILE') },
  });
  const runs = await Promise.all([repo.run({ task: { prompt: `Rotate ${SECRET}.` } }), asking.run()]);
  expect(runs.map(({ outcome }) => outcome.reason)).toEqual(['blockers', 'needs_input']);

  for (const { workflowId } of runs) {
    const workflow = (await world.temporal()).workflow.getHandle(workflowId);
    await workflow.result();
    const history = await historyText(workflow);
    // The places that the secret would have reached are there.
    expect(history).toContain('[$DEPLOY_KEY]');
    expect(history).not.toContain(SECRET);
  }
  expect(runs[0].checks.flatMap(({ failing }) => failing)).not.toEqual([]);
});

test('reaching the port runs nothing in a repository that nobody opened, or that was closed again', async () => {
  for (const start of unopened) {
    expect((await start.result()).outcome).toMatchObject({ status: 'errored', reason: 'not_admitted' });
  }
  expect(existsSync(ran)).toBe(false);
  expect([...(await runsOf(never.dir)), ...(await runsOf(closed.dir))]).toEqual([]);
});

test('a ticket that no host issued to the workflow is turned away, and the run that it names goes on', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${gate.wait}; touch new`) } });
  const handle = await repo.start();
  await gate.reached();
  const copied = await ticketOf(await handle.status());
  const tickets = { empty: {}, copied, altered: issuedTo('altered', copied) };
  const starts = Object.entries(tickets).map(([id, ticket]) => rawStart(world, { admitted: ticket }, id));
  for (const start of [...(await Promise.all(starts)), hostless]) {
    expect((await start.result()).outcome).toMatchObject({ status: 'errored', reason: 'not_admitted' });
  }
  gate.open();
  expect((await handle.result()).outcome.status).toBe('shipped');
  expect(gate.pids()).toHaveLength(1);
});

test('a Schedule starts a new run each time, and a revived worker still serves the repository', async () => {
  const repo = await opened({ agent: script('touch new') });
  await world.killWorker();
  const { schedule } = await world.temporal();
  const args = [{ repo: repo.dir, task: task('nightly') }];
  const nightly = await schedule.create({
    scheduleId: 'nightly',
    spec: {},
    action: { type: 'startWorkflow', workflowType: 'runTask', taskQueue: 'gaffer', args },
  });
  for (const count of [1, 2]) {
    await nightly.trigger('ALLOW_ALL');
    await eventually(async () => (await runsOf(repo.dir)).filter((run) => run.custody === 'released').length === count);
  }
  expect((await runsOf(repo.dir)).map(({ outcome }) => outcome.status)).toEqual(['shipped', 'shipped']);
});
