// Gaffer's workflows on a real Temporal server, with activities that each test writes itself.
import { afterAll, beforeAll } from '@jest/globals';
import { Context } from '@temporalio/activity';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { blankRun } from '../../dist/domain/fold.js';
import { controlQueueOf } from '../../dist/domain/workflow-interface.js';
import { packageFile } from '../../dist/files/package.js';
import { missingAttributes } from '../../dist/temporal/attributes.js';
import { eventually, useWorld } from '../world/index.js';

const QUEUE = 'stubbed';

export const SHIPPED = { halt: { ending: { status: 'shipped', reason: 'verified', message: 'Done.' } } };

export const inMs = (ms) => new Date(Date.now() + ms).toISOString();

export class Stubbed {
  /** By workflow id: its activities, and the calls that they have had. */
  #workflows = new Map();
  #workers = [];
  #activities = Object.fromEntries(
    'checkStart preflight coding supervision verification joinMergeQueue delivery outcome presence steer startTasks followTask endBoard'
      .split(' ')
      .map((name) => [name, (input) => this.#answer(name, input)]),
  );

  async open(world) {
    Runtime.install({ logger: new DefaultLogger('ERROR'), telemetryOptions: { logging: { forward: {} } } });
    this.client = await world.temporal();
    await eventually(async () => (await missingAttributes(this.client)).length === 0);
    this.connection = await NativeConnection.connect({ address: (await world.client.status()).temporal.address });
    await this.serve(QUEUE, { workflowBundle: { codePath: packageFile('dist/workflow-bundle.js') } });
  }

  async close() {
    for (const { worker } of this.#workers) worker.shutdown();
    await Promise.all(this.#workers.map(({ running }) => running));
    await this.connection.close();
  }

  /** Brings up the host that has this queue. */
  async serve(queue, more?) {
    for (const options of [{ taskQueue: queue, ...more }, { taskQueue: controlQueueOf(queue) }]) {
      const worker = await Worker.create({ connection: this.connection, activities: this.#activities, ...options });
      this.#workers.push({ worker, running: worker.run() });
    }
  }

  #answer(name, input) {
    const { stubs, calls } = this.#workflows.get(Context.current().info.workflowExecution.workflowId);
    calls.push({ name, input, at: Date.now() });
    return stubs[name](input, calls.filter((call) => call.name === name).length);
  }

  #stub(workflowId, stubs) {
    const calls = [];
    this.#workflows.set(workflowId, { stubs, calls });
    const callsOf = (name) => calls.filter((call) => call.name === name);
    const called = (name, count = 1) => eventually(() => callsOf(name)[count - 1]);
    return { handle: this.client.workflow.getHandle(workflowId), callsOf, called };
  }

  /** The input of a run that ships at once, but for its `stubs`. Each gets its input, and how often it was called. */
  ticket(id, { stubs = {}, deadline = inMs(600_000), ...ticket } = {}) {
    const task = { id, title: id };
    const run = blankRun({ workflowId: id, task, repo: '/r', host: 'h', rounds: 3, startedAt: inMs(0), deadline });
    const goOn = () => undefined;
    const phases = Object.entries({ preflight: goOn, coding: goOn, verification: goOn, delivery: () => SHIPPED });
    const stubbed = this.#stub(id, {
      checkStart: () => ({ kind: 'ticket' }),
      presence: goOn,
      steer: goOn,
      joinMergeQueue: ({ queue, round }) => this.askForTurn(queue, id, round),
      outcome: ({ ending }) => ({ ...run, outcome: ending, custody: 'released' }),
      ...stubs,
      ...Object.fromEntries(
        phases.map(([name, usual]) => [name, async (...args) => ({ run, ...(await (stubs[name] ?? usual)(...args)) })]),
      ),
    });
    const none = { reviewed: false, superviseEvery: null, mergeQueue: null, board: null };
    return { ...stubbed, input: { admitted: { run, queue: QUEUE, mode: 'task', ...none, ...ticket } } };
  }

  async run(id, options?) {
    const run = this.ticket(id, options);
    await this.client.workflow.start('runTask', { workflowId: id, taskQueue: QUEUE, args: [run.input] });
    return { ...run, outcome: async () => (await run.handle.result()).outcome };
  }

  /** A board of runs from `ticket`, none of which needs another. */
  async board(id, jobs, runs) {
    const idOf = (run) => run.handle.workflowId;
    const left = [...runs];
    const startOf = (run) => ({ task: idOf(run), title: '', workflowId: idOf(run), joined: false, input: run.input });
    const board = this.#stub(id, {
      startTasks: ({ seats }) => ({
        starts: left.splice(0, seats).map(startOf),
        more: left.length > 0,
        stopped: false,
      }),
      followTask: ({ task }) =>
        this.until(() => this.#workflows.get(task).calls.some(({ name }) => name === 'outcome')),
      endBoard: () => ({ id, tasks: {}, failed: [], stopped: false }),
    });
    const args = [{ board: { id, queue: QUEUE, jobs, mostRuns: 10 } }];
    await this.client.workflow.start('runBoard', { workflowId: id, taskQueue: QUEUE, args });
    return board;
  }

  async askForTurn(queue, workflowId, round) {
    const start = { workflowId: queue, taskQueue: QUEUE, signal: 'requestTurn', signalArgs: [{ workflowId, round }] };
    await this.client.workflow.signalWithStart('mergeQueue', start);
  }

  /** Keeps an activity at work until `holds`. */
  async until(holds) {
    const context = Context.current();
    while (!holds()) {
      context.heartbeat();
      await context.sleep(25);
    }
    return {};
  }
}

export function useStubbed() {
  const stubbed = new Stubbed();
  afterAll(() => stubbed.close());
  const world = useWorld();
  beforeAll(() => stubbed.open(world));
  return stubbed;
}
