import { expect, test } from '@jest/globals';
import { defaultPayloadConverter } from '@temporalio/common';
import { eventually } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { inMs, SHIPPED, useStubbed } from './stubbed.js';

const stubbed = useStubbed();

/** A query or a history costs the server more than a look at a stub. */
const SELDOM = { everyMs: 300 };
const DAY = 86_400_000;
const waitOf = (ms, reason = 'rate_limit') => ({ wait: { reason, message: 'Limited.', until: inMs(ms) } });
const waitingFor = ({ handle }, reason) =>
  eventually(async () => (await handle.query('status').catch(() => ({}))).waiting?.reason === reason, SELDOM);
const historyOf = async ({ handle }) => (await handle.fetchHistory()).events;
const timersOf = async (workflow, summary) =>
  (await historyOf(workflow))
    .filter((event) => event.timerStartedEventAttributes)
    .filter(({ userMetadata }) => defaultPayloadConverter.fromPayload(userMetadata.summary) === summary)
    .map((event) => Number(event.timerStartedEventAttributes.startToFireTimeout.seconds));

/** An activity that works until the test lets it finish. */
function held(answer?) {
  const hold = { over: false, stub: () => stubbed.until(() => hold.over).then(() => answer) };
  return hold;
}

// The tests only wait, so they do that side by side.
test.concurrent('a host that takes no activity is waited for, and the phase is then asked for once', async () => {
  const run = await stubbed.run('away', { queue: 'away' });
  await waitingFor(run, 'host');
  await stubbed.serve('away');
  expect(await run.outcome()).toMatchObject({ status: 'shipped' });
  expect([run.callsOf('presence').length, run.callsOf('preflight').length]).toEqual([1, 1]);
});

test.concurrent('a merge queue passes over a holder that lets its grants go unanswered', async () => {
  await stubbed.run('deaf', { stubs: { coding: () => waitOf(DAY) } });
  await stubbed.askForTurn('queue-deaf', 'deaf', 1);
  const next = await stubbed.run('after-deaf', { mergeQueue: 'queue-deaf' });
  expect(await next.outcome()).toMatchObject({ status: 'shipped' });
  expect((await timersOf(next, 'Waiting for a turn to merge')).slice(0, 2)).toEqual([1, 8]);
});

test.concurrent('a holder keeps its turn for as long as it delivers, and loses it when it is terminated', async () => {
  const mergeQueue = 'queue-slow';
  const slow = await stubbed.run('slow', { mergeQueue, stubs: { delivery: () => waitOf(DAY, 'remote') } });
  await slow.called('delivery');
  const next = await stubbed.run('after-slow', { mergeQueue });
  // One more than a holder may leave unanswered.
  const grants = async () => (await historyOf(slow)).filter((event) => event.workflowExecutionSignaledEventAttributes);
  await eventually(async () => (await grants()).length > 5 || next.callsOf('delivery').length > 0, SELDOM);
  expect(next.callsOf('delivery')).toEqual([]);
  await slow.handle.terminate();
  expect(await next.outcome()).toMatchObject({ status: 'shipped' });
});

test.concurrent('a run whose request was lost with its merge queue asks again', async () => {
  const joinMergeQueue = ({ queue, round }, count) => count > 1 && stubbed.askForTurn(queue, 'lost', round);
  const run = await stubbed.run('lost', { mergeQueue: 'queue-lost', stubs: { joinMergeQueue } });
  expect(await run.outcome()).toMatchObject({ status: 'shipped' });
  expect(run.callsOf('joinMergeQueue').slice(0, 2)).toMatchObject([
    { input: { again: false } },
    { input: { again: true } },
  ]);
});

test.concurrent('a phase that asks for a wait is asked again when that is over, in the same round', async () => {
  const waits = [waitOf(3000), waitOf(-DAY)];
  const coding = (_, count) => waits[count - 1];
  const run = await stubbed.run('waits', { stubs: { coding } });
  expect(await run.outcome()).toMatchObject({ status: 'shipped' });
  expect(run.callsOf('coding').map(({ input }) => input.round)).toEqual([1, 1, 1]);
  expect(run.callsOf('coding')[1].at).toBeGreaterThanOrEqual(Date.parse(waits[0].wait.until));
});

test.concurrent.each([
  ['signal', 'stop'],
  ['cancel', undefined],
])("a %s ends a day's wait", async (action, name) => {
  const run = await stubbed.run(`waits-${action}`, { stubs: { coding: () => waitOf(DAY) } });
  await eventually(async () => (await timersOf(run, 'Limited.')).length === 1, SELDOM);
  await run.handle[action](name);
  expect(await run.outcome()).toMatchObject({ status: 'stopped', reason: 'requested' });
  expect(run.callsOf('coding')).toHaveLength(1);
});

test.concurrent.each(['a wait', 'a phase', 'the line to merge'])('the deadline ends %s', async (what) => {
  const [id, deadline] = [`deadline in ${what}`, inMs(4000)];
  const stubs = {
    'a wait': { coding: () => waitOf(DAY) },
    'a phase': { coding: () => stubbed.until(() => run.callsOf('outcome').length > 0) },
    'the line to merge': { joinMergeQueue: () => undefined },
  }[what];
  const run = await stubbed.run(id, { deadline, mergeQueue: `queue of ${id}`, stubs });
  expect(await run.outcome()).toMatchObject({ status: 'timed_out', reason: 'deadline' });
  expect(run.callsOf('outcome')).toHaveLength(1);
  expect(run.callsOf('outcome')[0].at).toBeGreaterThanOrEqual(Date.parse(deadline));
});

test.concurrent('assessments come one at a time, a pause apart, and only while the coder works', async () => {
  const [coding, ends] = [held(), []];
  const supervision = async (_, count) => {
    const longerThanAPause = Date.now() + 1500;
    await stubbed.until(() => count > 1 || Date.now() > longerThanAPause);
    ends.push(Date.now());
    coding.over = count >= 2;
  };
  const run = await stubbed.run('supervised', { superviseEvery: 1000, stubs: { coding: coding.stub, supervision } });
  await run.outcome();
  const assessments = run.callsOf('supervision');
  expect(assessments.slice(0, 2).map(({ input }) => input.number)).toEqual([1, 2]);
  expect(assessments[1].at - ends[0]).toBeGreaterThanOrEqual(1000);
  expect(run.callsOf('verification')[0].at).toBeGreaterThanOrEqual(ends.at(-1));
});

test.concurrent('a board starts nothing while a run is rate-limited, nor until 30 s after', async () => {
  const [coding, checking] = [held(), held()];
  const first = stubbed.ticket('limited-1', {
    board: 'limited',
    stubs: { coding: coding.stub, verification: checking.stub },
  });
  const other = stubbed.ticket('limited-2', { board: 'limited', stubs: { coding: () => waitOf(DAY) } });
  const last = stubbed.ticket('limited-3', { board: 'limited' });
  const board = await stubbed.board('limited', 2, [first, other, last]);
  const limits = () => timersOf(board, 'No new task while a run is rate-limited');
  await eventually(async () => (await limits()).length > 0, SELDOM);
  coding.over = true;
  await first.called('verification');

  const resumed = Date.now() - 28_000;
  await board.handle.signal('rateLimited', { workflowId: 'limited-2', until: new Date(resumed).toISOString() });
  expect((await last.called('preflight')).at).toBeGreaterThanOrEqual(resumed + 30_000);
  await board.handle.signal('stop');
  checking.over = true;
  await board.handle.result();
});

test.concurrent('a run that waits for a seat goes on when its board is terminated', async () => {
  const objection = { halt: { ending: { status: 'rejected' }, answerable: true } };
  const verification = ({ round }) => (round > 1 ? undefined : hog.called('coding').then(() => objection));
  const second = stubbed.ticket('seat-1', { board: 'seats', stubs: { verification } });
  const hog = stubbed.ticket('seat-2', { board: 'seats', stubs: { coding: () => waitOf(DAY, 'remote') } });
  const board = await stubbed.board('seats', 1, [second, hog]);
  await hog.called('coding');
  await waitingFor(second, 'coder_slot');
  expect(second.callsOf('coding')).toHaveLength(1);
  await board.handle.terminate();
  expect((await second.handle.result()).outcome.status).toBe('shipped');
  expect(second.callsOf('coding')).toHaveLength(2);
});

test.concurrent('a history in which a Reset has put updates and signals into one task replays', async () => {
  const delivery = (_, count) => (count === 1 ? waitOf(DAY, 'remote') : SHIPPED);
  const run = await stubbed.run('mixed', { mergeQueue: 'queue-mixed', stubs: { delivery } });
  await eventually(async () => (await timersOf(run, 'Limited.')).length === 1, SELDOM);
  const point = (await resetPoints(stubbed.client, 'mixed')).at(-1);
  await run.handle.executeUpdate('steer', { args: [{ text: 'First.' }] });
  for (const round of [1, 7]) await run.handle.signal('mergeTurnGranted', round);
  await run.handle.signal('steer', 'Second.');
  await run.handle.signal('stop');
  await run.outcome();

  const again = await reset(stubbed.client, point);
  await again.result();
  // A closed workflow answers a query by replaying.
  expect((await again.query('status')).outcome.status).toBe('stopped');
});
