// The ways through the workflows that record.ts records. A new branch in a workflow wants a course here.

import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import { packageFile } from '../../dist/files/package.js';
import { continueAsNew } from '../world/continue-as-new.js';
import { eventually } from '../world/processes.js';
import { answers, check, reviewer, script } from '../world/scripts.js';

const works = script('echo "Wrote $GAFFER_TASK_ID."; echo "$GAFFER_ROUND" > "$GAFFER_TASK_ID"');
const waitsAt = (gate) => script(`${gate.wait}; ${works.command}`);
const task = (id, more) => ({ id, prompt: 'Do the task.', ...more });

async function ends(recorder, name, handle, status) {
  const run = await handle.result();
  assert.equal(run.outcome.status, status, `${name}: ${run.outcome.message}`);
  await recorder.closed(`runTask-${name}`, handle.workflowId ?? run.workflowId);
  return run;
}

const startRaw = ({ temporal }, workflowId, input) =>
  temporal.workflow.start('runTask', { workflowId, taskQueue: 'gaffer', args: [input] });

async function find({ temporal }, type, status = 'Running') {
  const first = async () => {
    const query = `WorkflowType="${type}" AND ExecutionStatus="${status}"`;
    for await (const { workflowId } of temporal.workflow.list({ query })) return workflowId;
  };
  return eventually(first);
}

export const COURSES = {
  async 'a task that is done already'(recorder) {
    const repo = await recorder.world.repo({ config: { agent: works } });
    const handle = await repo.start({ task: { done_when: { files: ['README.md'] } } });
    recorder.store('runs', await ends(recorder, 'already-done', handle, 'already_done'));
  },

  async 'a rate limit, a failed check and a blocker, under a supervisor'(recorder) {
    const { world } = recorder;
    const assessed = world.path('assessed');
    const once = `if mkdir '${world.path('once')}' 2> /dev/null; then exit 75; fi`;
    const blocker = answers({ findings: [{ finding: 'Week 53 is rejected.', severity: 'blocker' }] });
    const repo = await world.repo({
      config: {
        agent: script(`${once}; until [ -e '${assessed}' ]; do sleep 0.1; done; ${works.command}`),
        supervisor: {
          ...script(`touch '${assessed}'; ${answers({ action: 'continue', message: 'Fine.' })}`),
          every: 4,
        },
        checks: [check('! grep -sx 1 T-1')],
        reviewers: [reviewer('first', `if grep -qx 2 T-1; then ${blocker}; else ${answers({ findings: [] })}; fi`)],
      },
    });
    await ends(recorder, 'three-rounds', await repo.start(), 'shipped');
  },

  async 'a review that finds a blocker'(recorder) {
    const blocker = answers({ findings: [{ finding: 'Week 53 is rejected.', severity: 'blocker' }] });
    const config = { agent: works, checks: [check('true')], reviewers: [reviewer('first', blocker)] };
    const repo = await recorder.world.repo({ config });
    await repo.commit({ 'week.js': '' });
    const handle = await recorder.world.client.review({ repo: repo.dir, base: 'HEAD~' });
    recorder.store('runs', await ends(recorder, 'review', handle, 'rejected'));
  },

  async 'a cancellation, a stop, a stop from the home, and a deadline'(recorder) {
    const { world, temporal } = recorder;
    const gate = world.gate();
    const repo = await world.repo({ config: { agent: waitsAt(gate) } });
    const ways = {
      cancelled: (workflow) => workflow.cancel(),
      signalled: (workflow) => workflow.signal('stop'),
      forced: (_, handle) => handle.stop({ force: true }),
    };
    for (const [index, [name, stop]] of Object.entries(ways).entries()) {
      const handle = await repo.start();
      const { workflowId } = await handle.status();
      await gate.reached(index + 1);
      if (index === 0) await recorder.open('runTask-coding-open', workflowId);
      await stop(temporal.workflow.getHandle(workflowId), handle);
      await ends(recorder, name, handle, 'stopped');
    }
    await ends(recorder, 'timed-out', await repo.start({ timeout: 4 }), 'timed_out');
  },

  async 'a merge into a target that has moved'(recorder) {
    const { world } = recorder;
    const [coding, combining] = [world.gate(), world.gate()];
    const checks = [check(`[ ! -e moved ] || { ${combining.wait}; }`)];
    const repo = await world.repo({ config: { agent: waitsAt(coding), checks, deliver: 'merge' } });
    const handle = await repo.start();
    await coding.reached();
    await repo.commit({ moved: '' });
    coding.open();
    await combining.reached();
    const queue = await find(recorder, 'mergeQueue');
    await recorder.open('mergeQueue-open', queue);
    combining.open();
    await ends(recorder, 'merged', handle, 'shipped');
    await recorder.closed('mergeQueue', queue);
  },

  async 'starts through Temporal: steered, joined, invalid and not admitted'(recorder) {
    const { world } = recorder;
    const unopened = await startRaw(recorder, 'unopened', { repo: world.path('absent'), task: task('T-1') });
    await recorder.closed('runTask-invalid', (await startRaw(recorder, 'invalid', { task: 7 })).workflowId);

    const gate = world.gate();
    const origin = await world.repo({ config: { agent: waitsAt(gate) } });
    const input = { repo: pathToFileURL(origin.dir).href, task: task('T-1') };
    await world.client.up({ repos: [input.repo] });
    const first = await startRaw(recorder, 'first', input);
    await gate.reached();
    await first.executeUpdate('steer', { args: [{ text: 'Use UTC.' }] });
    const second = await startRaw(recorder, 'second', input);
    await eventually(async () => (await second.query('status').catch(() => {}))?.workflowId === 'first');
    const placement = await find(recorder, 'placement');
    await recorder.open('placement-open', placement);
    gate.open();
    await ends(recorder, 'raw-steered', first, 'shipped');
    await ends(recorder, 'raw-joined', second, 'shipped');
    await recorder.closed('placement', placement);
    await ends(recorder, 'raw-not-admitted', unopened, 'errored');
  },

  async 'a board with one place for three tasks, and one that is stopped'(recorder) {
    const { world } = recorder;
    const tasks = [task('A'), task('B'), task('C', { needs: ['A', 'B'] })];
    const repo = await world.repo({ config: { agent: works, checks: [check('! grep -sx 1 B')] } });
    const board = await (await world.client.board({ repo: repo.dir, tasks, jobs: 1 })).result();
    await recorder.closed('runBoard', board.workflowId);
    const run = await ends(recorder, 'on-a-board', await world.client.get('B'), 'shipped');
    recorder.store('runs', run);
    recorder.store('boards', board);

    const gate = world.gate();
    const slow = await world.repo({ config: { agent: waitsAt(gate) } });
    const handle = await world.client.board({ repo: slow.dir, tasks, jobs: 1 });
    const { workflowId } = await handle.status();
    await gate.reached();
    await recorder.open('runBoard-open', workflowId);
    await handle.stop();
    await recorder.closed('runBoard-stopped', workflowId);
  },

  async 'a board that continues as new'(recorder) {
    const { world, temporal } = recorder;
    const gate = world.gate();
    const repo = await world.repo({ config: { agent: waitsAt(gate) } });
    const handle = await world.client.board({ repo: repo.dir, tasks: [task('D'), task('E')], jobs: 1 });
    const { workflowId } = await handle.status();
    await gate.reached();
    const first = await continueAsNew(temporal.workflow.getHandle(workflowId));
    await recorder.open('runBoard-continued', workflowId, first);
    gate.open();
    await handle.result();
    await recorder.closed('runBoard-continuation', workflowId);
  },

  async 'a board, its answer and its merge, each started through Temporal'(recorder) {
    const { world, temporal } = recorder;
    const asks = 'grep -q "UTC\\|Do more" "$GAFFER_PROMPT_FILE" || echo "Which zone?" > "$GAFFER_QUESTION_FILE"';
    const repo = await world.repo({ config: { agent: script(`${works.command}; ${asks}`), checks: [check('true')] } });
    await world.client.up({ repos: [repo.dir] });
    const tasks = [task('ASK'), task('AFTER', { prompt: 'Do more.', needs: ['ASK'] })];
    const args = [{ repo: repo.dir, tasks }];
    const { id } = await temporal.workflow.execute('runBoard', { workflowId: 'night', taskQueue: 'gaffer', args });
    await recorder.closed('runBoard-raw', 'night');
    const answer = await startRaw(recorder, 'answer', { repo: repo.dir, retry: 'ASK', text: 'UTC.' });
    const answered = await ends(recorder, 'raw-retry', answer, 'shipped');
    const board = await (await world.client.getBoard(id)).result();
    await recorder.closed('runBoard-gone-on', board.workflowId);
    await ends(recorder, 'raw-merge', await startRaw(recorder, 'merge', { repo: repo.dir, merge: [id] }), 'shipped');
    recorder.store('runs', await (await world.client.get(answered.id)).status());
  },

  async 'a merge that lands one task and leaves another, which is then discarded'(recorder) {
    const { world } = recorder;
    const gate = world.gate();
    const checks = [check(`[ ! -e moved ] || { ${gate.wait}; }`)];
    const repo = await world.repo({
      config: { agent: script(`${works.command}; echo $GAFFER_TASK_ID > shared`), checks },
    });
    const runs = [];
    for (const id of ['FIRST', 'CLASH']) runs.push((await repo.run({ task: { id } })).id);
    await repo.commit({ moved: '' });
    const merging = world.client.merge({ runs });
    await gate.reached();
    const [{ workflowId }] = await world.client.list();
    await recorder.open('runTask-merge-open', workflowId);
    gate.open();
    await merging;
    await world.client.settle('CLASH', { action: 'discard' });
    for (const run of await world.client.list({ repo: repo.dir })) recorder.store('runs', run);
  },

  async 'a plan'(recorder) {
    const plan = { tasks: [{ id: 'WEEK-1', title: 'Parse weeks', prompt: 'As in ISO 8601.' }] };
    const repo = await recorder.world.repo({ config: { planner: script(answers(plan)) } });
    await repo.json('plan', 'Support ISO weeks.');
    const [run] = await recorder.world.client.list({ repo: repo.dir });
    await recorder.closed('runTask-plan', run.workflowId);
    recorder.store('runs', run);
  },

  async 'a pull request that waits for CI, and a watch'(recorder) {
    const { github, start, watched, json } = await recorder.withGitHub();
    const run = await start();
    const commit = await watched();
    const { workflowId } = run.status();
    const workflow = recorder.temporal.workflow.getHandle(workflowId);
    await eventually(async () => (await workflow.query('status')).waiting?.until);
    await recorder.open('runTask-pull-request-open', workflowId);
    github.addCheckRun(commit, { name: 'ci', conclusion: 'success' });
    await ends(recorder, 'pull-request', run, 'shipped');

    await json('watch', '--label', 'agent');
    await recorder.closed('watchIssues', await find(recorder, 'watchIssues', 'Completed'));
    await json('watch', '--label', 'agent', '--stop');
  },

  async 'a host that is away'(recorder) {
    const { world, temporal } = recorder;
    const gate = world.gate();
    const checks = [check(`[ ! -e T-1 ] || { ${gate.wait}; }`)];
    const handle = await (await world.repo({ config: { agent: works, checks } })).start();
    const { workflowId } = await handle.status();
    await gate.reached();
    const connection = await NativeConnection.connect({ address: (await world.client.status()).temporal.address });
    const workflowBundle = { codePath: packageFile('dist/workflow-bundle.js') };
    const elsewhere = await Worker.create({ connection, identity: 'build-2', taskQueue: 'gaffer', workflowBundle });
    await world.killWorker();
    const workflow = temporal.workflow.getHandle(workflowId);
    const isAway = async () => (await workflow.query('status')).waiting?.reason === 'host';
    await elsewhere.runUntil(() => eventually(isAway, { everyMs: 1000 }));
    await connection.close();
    await recorder.open('runTask-host-away-open', workflowId);
    gate.open();
    await ends(recorder, 'host-away', handle, 'shipped');
  },

  async 'a reconciliation'(recorder) {
    await recorder.temporal.workflow.execute('reconcile', { workflowId: 'reconcile', taskQueue: 'gaffer' });
    await recorder.closed('reconcile', 'reconcile');
  },
};
