import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { costing, REPLY, standIn } from '../agents/stand-in.js';
import { ScriptedGitHub } from '../forge/github/scripted-github.js';
import { pageOf, pageWhen } from '../temporal/scene.js';
import { serve } from '../web/dashboard.js';
import { answers, check, eventually, isAlive, reviewer, script, useWorld } from '../world/index.js';
import { reset, resetPoints } from '../world/reset.js';
import { Fleet } from './fleet.js';
import { inboxWhen, publish, rawStart, statusWhen } from './scene.js';

const SECRET = 'hunter2-0f3a9c7e51b8';
let fleet, github;
// Registered before the world's own, so that the workers are gone when it looks for leftovers.
afterAll(() => Promise.all([fleet?.close(), github?.close()]));
const world = useWorld();

let alpha, beta, laptop;

beforeAll(async () => {
  fleet = await Fleet.open(world);
  [alpha, beta, laptop] = ['alpha', 'beta', 'laptop'].map((name) => fleet.host(name));
  github = await ScriptedGitHub.start('');
  Object.assign(alpha.env, github.env, { DEPLOY_KEY: SECRET });
  Object.assign(beta.env, github.env);
  await alpha.work();
  await beta.work();
}, 400_000);

/** A repository that only alpha has opened. Its coder runs the lines that are given for its host. */
async function openOnAlpha(coders, config = {}) {
  const lines = Object.entries(coders).map(([host, lines]) => `${host}) ${lines} ;;`);
  const agent = script(`case $GAFFER_HOST in ${lines.join('\n')} esac`);
  const origin = await publish(
    world,
    await world.repo({ config: { agent, host_timeout: '5s', proof: 'off', ...config } }),
  );
  await alpha.gaffer(['up', '--repo', origin.url]);
  const refs = async () => (await origin.git('for-each-ref', '--format=%(refname)')).split('\n');
  return {
    ...origin,
    refs,
    checkpoint: async () => (await refs()).find((ref) => ref.startsWith('refs/gaffer/')),
    hook: (name, lines) => writeFileSync(join(origin.dir, 'hooks', name), `#!/bin/sh\n${lines}\n`, { mode: 0o755 }),
    start: (id, ...flags) => laptop.json(['run', 'Do it.', '--id', id, '--repo', origin.url, '--detach', ...flags]),
    openOnBeta: () => beta.gaffer(['up', '--repo', origin.url]),
    /** Waits until the checkpoint has this file. */
    async saved(file) {
      await eventually(
        async () =>
          origin.git('show', `${await this.checkpoint()}:${file}`).then(
            () => true,
            () => false,
          ),
        { everyMs: 500 },
      );
    },
  };
}

const workflowOf = ({ workflowId }) => fleet.client.workflow.getHandle(workflowId);

const itemsOn = async (host, task) => (await host.json(['inbox'])).filter(({ taskId }) => taskId === task);

/** What the dashboard on a host is told, for one of its screens. */
async function dashboardOf({ env }, read) {
  const web = await serve(world, { env });
  try {
    return await (await fetch(web.at(`/api/${read}`))).json();
  } finally {
    await web.stop();
  }
}

function boardOf(...ids) {
  const file = `${world.path('board')}.yaml`;
  writeFileSync(file, JSON.stringify({ tasks: ids.map((id) => ({ id, prompt: 'Do it.' })) }));
  return file;
}

/** What a host's own files say of how a run ended, once it has cleaned up. */
const outcomeOn = (host, { id }) =>
  eventually(() => {
    const read = (name) => JSON.parse(readFileSync(join(host.env.GAFFER_HOME, 'runs', id, `${name}.json`), 'utf8'));
    try {
      return read('released') && read('outcome');
    } catch {
      return undefined;
    }
  });

test("another host goes on in mid-turn with the files, feedback, steers, rounds and deadline, and no secret's value", async () => {
  const [gate, second, told] = [world.gate(), world.gate(), world.path('told')];
  const origin = await openOnAlpha(
    {
      alpha: `[ $GAFFER_ROUND = 1 ] && touch one && exit
        touch half; until [ -s "$GAFFER_INBOX" ]; do sleep 0.1; done; ${gate.wait}`,
      beta: `cp "$GAFFER_PROMPT_FILE" ${told}; ${second.wait}; touch two`,
    },
    { checks: [check('[ ! -e one ] || [ -e two ] || { echo "two is missing, says $DEPLOY_KEY"; exit 1; }')] },
  );
  const first = await origin.start('moved', '--deliver', 'merge');
  await origin.saved('half');
  await laptop.gaffer(['steer', first.id, 'Be brief.']);
  const coder = await gate.reached();
  const note = async () => origin.git('log', '-1', '--format=%B', await origin.checkpoint());
  expect(await eventually(async () => (await note()).includes('Be brief.') && note(), { everyMs: 500 })).not.toContain(
    SECRET,
  );
  await alpha.kill();

  // With no other host it waits, and every view says for whom.
  await statusWhen(workflowOf(first), ({ waiting }) => waiting?.message.includes('another host'));
  const [inbox, doctor, activity] = await Promise.all([
    laptop.gaffer(['inbox']),
    laptop.json(['doctor']),
    dashboardOf(laptop, 'activity'),
  ]);
  expect(activity.running).toMatchObject([
    { id: first.id, waiting: { reason: 'host', message: expect.stringContaining('alpha') } },
  ]);
  expect(await pageOf(workflowOf(first))).toContain('alpha, is away');
  expect(inbox.stdout).toContain('1 waiting for alpha');
  expect(doctor.diagnoses).toContainEqual(
    expect.objectContaining({ subject: 'Host alpha', message: expect.stringContaining(first.id) }),
  );

  await origin.openOnBeta();
  await second.reached();

  // A Reset to any point from the loss on, or to before the first run, comes back to the second.
  const points = await resetPoints(fleet.client, first.workflowId);
  const { events } = await workflowOf(first).fetchHistory();
  const lostAt = Number(events.find((it) => it.activityTaskTimedOutEventAttributes).eventId);
  for (const point of [points[0], ...points.filter(({ eventId }) => Number(eventId) > lostAt)]) {
    const workflow = await reset(fleet.client, point);
    await statusWhen(workflow, ({ host, phase }) => host === 'beta' && phase === 'coding');
  }
  second.open();
  const last = await workflowOf(first).result();
  expect(second.pids()).toHaveLength(1);
  expect(last).toMatchObject({
    host: 'beta',
    rounds: 2,
    round: 1,
    deadline: first.deadline,
    outcome: { status: 'shipped' },
  });
  expect(readFileSync(told, 'utf8')).toMatch(/(?=.*another machine)(?=.*Be brief\.)(?=.*two is missing)/s);
  expect((await origin.git('ls-tree', '--name-only', 'main')).split('\n')).toEqual(
    expect.arrayContaining(['one', 'half', 'two']),
  );
  expect(await origin.refs()).toEqual(['refs/heads/main']);

  expect(isAlive(coder)).toBe(true);
  await alpha.work();
  expect(await outcomeOn(alpha, first)).toMatchObject({ status: 'stopped', reason: 'moved' });
  expect(isAlive(coder)).toBe(false);
  expect(await Promise.all([alpha.json(['show', first.id]), alpha.json(['inbox'])])).toMatchObject([
    { id: last.id },
    [],
  ]);

  // So does one of the ended workflow, when the checkpoint is gone.
  for (const point of points.filter((_, index) => index % 4 === 0))
    expect(await (await reset(fleet.client, point)).result()).toMatchObject({ id: last.id, outcome: last.outcome });
  expect([gate.pids().length, second.pids().length, await origin.refs()]).toEqual([1, 1, ['refs/heads/main']]);
}, 400_000);

test('the next run has only the money that is left, and a host that is lost as it announces the end is not echoed', async () => {
  const [gate, hook, heard] = [world.gate(), world.gate(), world.path('heard')];
  const lines = [
    `[ $GAFFER_HOST$GAFFER_ROUND = alpha2 ] && { ${gate.wait}; }`,
    'touch $GAFFER_HOST',
    REPLY,
    costing(0.75),
  ];
  const origin = await openOnAlpha(
    {},
    {
      agent: await standIn(world.path('agent'), ...lines),
      budget_usd: 1,
      checks: [check('[ ! -e alpha ] || [ -e beta ]')],
      on_outcome: `echo $GAFFER_HOST >> ${heard}; ${hook.wait}`,
    },
  );
  const first = await origin.start('costly');
  await gate.reached();
  await origin.openOnBeta();
  await alpha.kill();
  await hook.reached();
  await beta.kill();
  hook.open();
  await alpha.work();

  expect(await workflowOf(first).result()).toMatchObject({
    host: 'alpha',
    usage: { costUsd: 1.5 },
    outcome: { reason: 'budget', message: expect.stringContaining('$0.25') },
  });
  await beta.work();
  await eventually(async () => (await beta.json(['list', '--status', 'active'])).length === 0);
  await outcomeOn(alpha, first);
  expect(readFileSync(heard, 'utf8')).toBe('beta\n');
}, 400_000);

test.each([
  ['before', 'pre-receive', 'beta'],
  ['after', 'post-receive', 'alpha'],
])(
  'a host that falls silent just %s its push delivers once, and nothing is paid for again',
  async (when, hook, deliverer) => {
    const [gate, paid] = [world.gate(), world.path('paid')];
    const coder = `echo coder >> ${paid}; touch new`;
    const reviewers = [reviewer('only', `echo reviewer >> ${paid}; ${answers({ findings: [] })}`)];
    const origin = await openOnAlpha({ alpha: coder, beta: coder }, { reviewers, on_outcome: `echo hook >> ${paid}` });
    origin.hook(hook, `if grep -q refs/heads/ && [ $GAFFER_HOST = alpha ]; then ${gate.wait}; fi`);
    const first = await origin.start(when);
    const pushing = await gate.reached();
    await origin.openOnBeta();
    const thaw = alpha.freeze();

    const last = await workflowOf(first)
      .result()
      .finally(() => gate.open());
    await eventually(() => !isAlive(pushing)).finally(thaw);
    expect(last).toMatchObject({ host: 'beta', outcome: { status: 'shipped' } });
    expect(await outcomeOn(alpha, first)).toMatchObject({ reason: 'moved' });
    expect(last.branch).toBe(`gaffer/${when}-${{ alpha: first, beta: last }[deliverer].id}`);
    expect(await origin.refs()).toEqual([`refs/heads/${last.branch}`, 'refs/heads/main']);
    expect(readFileSync(paid, 'utf8')).toBe('coder\nreviewer\nhook\n');
  },
  400_000,
);

test('another host goes on watching the same pull request', async () => {
  const origin = await openOnAlpha({ alpha: 'touch new', beta: 'false' }, { deliver: 'pr' });
  github.remote = origin.dir;
  const first = await origin.start('watched');
  const { commit, pullRequest } = await statusWhen(workflowOf(first), (run) => run.pullRequest);
  await alpha.kill();
  github.addCheckRun(commit, { name: 'ci', conclusion: 'success' });
  await origin.openOnBeta();

  const last = await workflowOf(first).result();
  expect(last).toMatchObject({ host: 'beta', commit, pullRequest, outcome: { status: 'shipped' } });
  expect(github.pulls).toHaveLength(1);
  expect(await origin.refs()).toEqual([`refs/heads/gaffer/watched-${first.id}`, 'refs/heads/main']);
  await alpha.work();
}, 400_000);

test("a board's task ends at its deadline without its host, is in the inbox, and is retried from its checkpoint", async () => {
  const gate = world.gate();
  const origin = await openOnAlpha({ alpha: `touch half; ${gate.wait}`, beta: 'test -e half && touch whole' });
  const rivals = await origin.start('rivals', '--rivals', '2', '--timeout', '45s');
  expect(rivals.warnings).toContainEqual({ kind: 'no_failover', message: expect.stringContaining('at its deadline') });
  const { id } = await beta.json([
    'board',
    boardOf('late'),
    '--repo',
    origin.url,
    '--timeout',
    '45s',
    '--deliver',
    'merge',
    '--detach',
  ]);
  await Promise.all([origin.saved('half'), gate.reached(3)]);
  await alpha.kill();
  expect(await laptop.gaffer(['show', id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('on the host beta'),
  });

  const [task] = (await beta.json(['attach', id])).tasks;
  expect(task).toMatchObject({
    status: 'timed_out',
    host: 'alpha',
    message: expect.stringContaining('alpha, was away'),
  });
  const item = {
    kind: 'failed',
    runId: task.runId,
    host: 'alpha',
    next: `gaffer retry ${id}`,
    message: expect.stringContaining('alpha'),
  };
  expect([await itemsOn(beta, 'late'), await eventually(async () => (await itemsOn(laptop, 'late'))[0])]).toMatchObject(
    [[item], item],
  );

  await origin.openOnBeta();
  expect(await workflowOf(rivals).result()).toMatchObject({ id: rivals.id, outcome: { status: 'timed_out' } });
  expect(await eventually(async () => (await itemsOn(laptop, 'rivals'))[0])).toMatchObject({ kind: 'failed' });
  expect((await beta.json(['retry', id, '--timeout', '1h'])).tasks).toMatchObject([
    { status: 'shipped', host: 'beta' },
  ]);
  expect((await origin.git('ls-tree', '--name-only', 'main')).split('\n')).toEqual(
    expect.arrayContaining(['half', 'whole']),
  );
  expect(await origin.refs()).toEqual(['refs/heads/main']);
  expect(await itemsOn(laptop, 'late')).toEqual([]);
  await alpha.work();
  // The retry has taken its ref, but the run had ended before that.
  expect(await outcomeOn(alpha, { id: task.runId })).toMatchObject({ status: 'timed_out', message: task.message });
  expect(await itemsOn(alpha, 'late')).toEqual([]);
  expect(await outcomeOn(alpha, rivals)).toMatchObject({ status: 'timed_out' });
  expect(gate.pids().filter(isAlive)).toEqual([]);
}, 400_000);

test('a stop does not wait for a lost host; the work, less a secret, is saved on another and retried from anywhere', async () => {
  const [gate, leaked] = [world.gate(), world.gate()];
  const origin = await openOnAlpha(
    {
      alpha: `[ $GAFFER_ROUND = 1 ] || { ${leaked.wait}; }; touch half; ${gate.wait}; echo $DEPLOY_KEY > key`,
      beta: 'touch whole',
    },
    { host_timeout: '12s' },
  );
  const { id } = await beta.json(['board', boardOf('stopped'), '--repo', origin.url, '--detach']);
  await origin.saved('half');
  gate.open();
  await leaked.reached();
  expect(await origin.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(SECRET);
  await origin.openOnBeta();
  await alpha.kill();

  expect(await beta.gaffer(['stop', id, '--force'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('stopped on alpha'),
  });
  const [task] = (await beta.json(['stop', id])).tasks;
  expect(task).toMatchObject({ status: 'stopped', reason: 'requested', host: 'beta' });
  const retried = await laptop.json(['retry', task.runId]);
  expect(retried).toMatchObject({ host: 'beta', outcome: { status: 'shipped' } });
  expect((await origin.git('ls-tree', '--name-only', retried.branch)).split('\n')).toEqual([
    'README.md',
    'gaffer.toml',
    'half',
    'whole',
  ]);
  await alpha.work();
  await eventually(() => !isAlive(leaked.pids()[0]));
}, 400_000);

test('a board whose own host is away says so, and its running task still gets its next round and lands', async () => {
  const [gate, checking] = [world.gate(), world.gate()];
  const origin = await openOnAlpha(
    { alpha: `${gate.wait}; touch $GAFFER_TASK_ID.$GAFFER_ROUND` },
    { deliver: 'merge', checks: [check(`[ ! -e running.1 ] || { ${checking.wait}; [ -e running.2 ]; }`)] },
  );
  const board = await beta.json(['board', boardOf('running', 'next'), '--repo', origin.url, '--jobs', '1', '--detach']);
  await gate.reached();
  await beta.kill();
  gate.open();

  // By now the board has set the one seat aside for the next task, which its host cannot admit.
  await pageWhen(workflowOf(board), 'Its host, beta, is away');
  checking.open();
  const [shown] = await Promise.all([laptop.gaffer(['show', board.id]), laptop.gaffer(['attach', 'running'])]);
  expect(shown.stderr).toContain('beta, which is away');
  expect(await origin.git('ls-tree', '--name-only', 'main', 'running.2', 'next.1')).toBe('running.2');
  await beta.work();
  expect((await beta.json(['attach', board.id])).tasks).toMatchObject([{ status: 'shipped' }, { status: 'shipped' }]);
}, 400_000);

test('failed work keeps its checkpoint until it is discarded, merged or collected', async () => {
  const origin = await openOnAlpha(
    { alpha: `touch $GAFFER_TASK_ID; [ $GAFFER_TASK_ID != merged ] || echo 'Is it right?' > $GAFFER_QUESTION_FILE` },
    { rounds: 1, checks: [check('[ ! -e discarded ] && [ ! -e collected ]')] },
  );
  const tasks = ['collected', 'discarded', 'merged'];
  await Promise.all(tasks.map(async (id) => workflowOf(await origin.start(id)).result()));
  const kept = async () => (await origin.refs()).flatMap((ref) => ref.match(/(?<=gaffer\/tasks\/)[a-z]+/) ?? []);
  expect(await kept()).toEqual(tasks);

  await alpha.json(['settle', 'discarded', '--discard']);
  expect(await kept()).toEqual(['collected', 'merged']);
  expect((await alpha.json(['merge', 'merged'])).merged).toEqual(['merged']);
  origin.hook('pre-receive', 'exit 1');
  expect((await alpha.gaffer(['settle', 'collected', '--discard'])).stderr).toContain('stays at origin');
  expect(await kept()).toEqual(['collected']);
  origin.hook('pre-receive', 'exit 0');
  await alpha.json(['gc', '--older-than', '1s']);
  expect(await kept()).toEqual([]);
});

test("a retry goes on from the task's latest run, whichever host had that", async () => {
  const [gate, paid] = [world.gate(), world.path('paid')];
  const origin = await openOnAlpha(
    { alpha: `echo alpha >> ${paid}; touch half; false`, beta: `echo beta >> ${paid}; ${gate.wait}; touch whole` },
    { host_timeout: '1h' },
  );
  const first = await workflowOf(await origin.start('twice')).result();
  const retry = () => laptop.json(['retry', first.id, '--detach']);
  const indexed = (id, kind) => inboxWhen(laptop, (items) => items.some((it) => it.runId === id && it.kind === kind));
  /** Until then, a start of the task goes to the host that had it. */
  const unplaced = async () => {
    const query = "WorkflowId STARTS_WITH 'gaffer-placement-twice-'";
    const found = async () => (await fleet.client.workflow.list({ query })[Symbol.asyncIterator]().next()).value;
    await workflowOf(await eventually(found)).result();
  };
  await Promise.all([indexed(first.id, 'failed'), unplaced(), origin.openOnBeta()]);
  await alpha.gaffer(['down', '--repo', origin.url]);

  // While the second run is live, another retry must not take its checkpoint.
  const second = await retry();
  await gate.reached();
  await inboxWhen(alpha, (items) => !items.some(({ taskId }) => taskId === 'twice'));
  expect(await retry()).toMatchObject({
    host: 'beta',
    outcome: { message: expect.stringContaining(`${second.id} is still running`) },
  });
  gate.open();
  expect(await workflowOf(second).result()).toMatchObject({ id: second.id, outcome: { status: 'shipped' } });

  // Once it has shipped there is no checkpoint, and the first run's work is out of date.
  await Promise.all([indexed(second.id, 'ready'), unplaced(), alpha.gaffer(['up', '--repo', origin.url])]);
  await beta.gaffer(['down', '--repo', origin.url]);
  expect((await retry()).outcome.message).toContain(
    `${second.id}, left no checkpoint. Retry that one, while its host, beta`,
  );
  expect(await alpha.gaffer(['retry', first.id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`a later run, ${second.id}`),
  });
  expect(readFileSync(paid, 'utf8')).toBe('alpha\nbeta\n');
}, 400_000);

test('a task builds on work that another host squashed onto the target', async () => {
  const origin = await openOnAlpha(
    { alpha: 'touch first', beta: 'test -e first && touch second' },
    { deliver: 'merge' },
  );
  const need = await workflowOf(await origin.start('first')).result();
  await origin.openOnBeta();
  await alpha.gaffer(['down', '--repo', origin.url]);

  const start = await rawStart(fleet, {
    repo: origin.url,
    task: { id: 'second', prompt: 'Do it.' },
    after: [need.commit],
  });
  expect(await start.result()).toMatchObject({ host: 'beta', outcome: { status: 'shipped' } });
});

test('a start says so if the remote refuses checkpoints, and "none" pushes none', async () => {
  const pushed = world.path('pushed');
  const [strict, none] = await Promise.all(
    [{}, { host_timeout: 'none' }].map((it) => openOnAlpha({ alpha: 'touch new' }, it)),
  );
  strict.hook('pre-receive', 'if grep -qv refs/heads/; then echo "Only branches here."; exit 1; fi');
  none.hook('pre-receive', `cat >> ${pushed}`);
  const starts = await Promise.all([strict.start('strict'), none.start('none')]);

  expect(starts[0].warnings).toEqual([
    { kind: 'no_failover', message: expect.stringContaining('Only branches here.') },
  ]);
  const runs = await Promise.all(starts.map((start) => workflowOf(start).result()));
  expect(runs.map(({ outcome }) => outcome.status)).toEqual(['shipped', 'shipped']);
  expect(readFileSync(pushed, 'utf8').match(/refs\/.*/g)).toEqual([`refs/heads/${runs[1].branch}`]);
});

test('with no host to take it a detached start fails, and with no worker at all every view says so', async () => {
  const gate = world.gate();
  const origin = await openOnAlpha({ alpha: `${gate.wait}; touch new` });
  const [first, unopened] = await Promise.all([
    origin.start('alone'),
    laptop.gaffer(['run', 'Do it.', '--repo', `${origin.url}-unopened`, '--detach']),
    gate.reached(),
  ]);
  expect(unopened).toMatchObject({ exitCode: 40, stdout: expect.stringContaining('No host that opened') });
  await Promise.all([alpha.kill(), beta.kill()]);

  const [shown, forced] = await Promise.all([
    laptop.gaffer(['show', first.id]),
    laptop.gaffer(['stop', '--force', first.id]),
  ]);
  expect(shown.stdout).toContain('No worker answers');
  expect(shown.stdout).not.toMatch(/round \d|past its deadline/);
  expect(forced.stderr).toContain(`gaffer stop ${first.id}`);
  const away = async () => (await laptop.json(['doctor'])).diagnoses.find(({ subject }) => subject === 'Host alpha');
  expect((await eventually(away, { everyMs: 3000 })).message).toContain(first.id);

  gate.open();
  await Promise.all([alpha.work(), beta.work()]);
  expect((await workflowOf(first).result()).outcome.status).toBe('shipped');
}, 400_000);
