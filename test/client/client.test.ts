import { copyFile, mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { check, connect, eventually, GafferError, isAlive, script, useWorld } from '../world/index.js';

const world = useWorld();

const node = (args, options) => world.exec(process.execPath, args, options);
const example = (name, args, options) => node([packageFile(`examples/${name}`), ...args], options);
const config = { agent: script('cat > work'), checks: [check('test ! -e work || test ! -e frozen')] };

async function outsideProject() {
  const dir = world.path('project');
  await mkdir(join(dir, 'node_modules'), { recursive: true });
  await symlink(packageFile('.'), join(dir, 'node_modules', 'gaffer'));
  await writeFile(join(dir, 'package.json'), '{"type": "module"}');
  return dir;
}

test('the client example follows a run to its outcome, and exits by itself', async () => {
  const repo = await world.repo({ config });
  const { stdout, exitCode } = await example('client.js', [repo.dir, 'Parse ISO weeks.']);
  expect(stdout).toMatch(/Round 1: coding\n.*test passed\n.*shipped \(checked\), on gaffer\//s);
  expect(exitCode).toBe(0);
  expect((await example('client.js', [world.dir, 'Anything.'])).stderr).toMatch(/^invalid_input: .*git/);
});

test('closing while a call waits to be tried again does not crash the program', async () => {
  const program = `
    import { ClientContext } from './dist/client/context.js';
    const context = new ClientContext({});
    const client = await context.client();
    process.kill((await context.revive()).temporal.pid, 'SIGKILL');
    const { setTimeout: later } = globalThis;
    const retrying = new Promise((resolve) => {
      globalThis.setTimeout = (callback, ...rest) => {
        if (callback.name === 'retry') resolve();
        return later(callback, ...rest);
      };
    });
    const ask = () => client.workflow.count().then(ask);
    const waiting = ask().catch(() => console.log('ended'));
    await retrying;
    await context.close();
    await waiting;`;
  const closed = await node(['--input-type=module', '-e', program], { cwd: packageFile('.') });
  expect(closed).toMatchObject({ stdout: 'ended', stderr: '', exitCode: 0 });
});

test('aborting or closing ends a wait but not the run, and leaves nothing that keeps a process alive', async () => {
  const gate = world.gate();
  const repo = await world.repo({ config: { agent: script(`${gate.wait}; touch work`) } });
  const run = await repo.start();
  const coder = await gate.reached();

  const aborting = new AbortController();
  const { signal } = aborting;
  const waits = [run.result({ signal }), drain(run.events({ signal })), drain(run.transcript({ signal }))];
  aborting.abort('enough');
  waits.push(repo.start({ task: { id: 'NEVER' }, signal }), run.stop({ signal }), world.client.list({ signal }));
  expect(await Promise.allSettled(waits)).toEqual(waits.map(() => ({ status: 'rejected', reason: 'enough' })));
  await expect(world.client.get('NEVER')).rejects.toMatchObject({ code: 'not_found' });

  const program = `
    import { connect } from 'gaffer';
    const gaffer = await connect();
    const run = await gaffer.start({ repo: process.argv[1], task: { id: 'T-1', prompt: 'Do the task.' } });
    await gaffer.reconcile();
    const drain = async (items) => { for await (const _ of items); };
    const waits = Promise.allSettled([run.result(), drain(run.events()), drain(run.transcript())]);
    await run.events().next();
    await gaffer.close();
    console.log(run.joined, ...(await waits).map(({ reason }) => reason.code));`;
  const closed = await node(['--input-type=module', '-e', program, repo.dir], { cwd: await outsideProject() });
  expect(closed).toMatchObject({ stdout: 'true refused refused refused', stderr: '', exitCode: 0 });

  expect(isAlive(coder)).toBe(true);
  gate.open();
  expect((await run.result()).outcome.status).toBe('shipped');
});

test('a failure is a GafferError whose code says what kind it is', async () => {
  const { client } = world;
  const { dir: repo } = await world.repo({ config });
  const task = { prompt: 'Anything.', done_when: { files: ['README.md'] } };
  const ended = await client.start({ repo, task });
  await ended.result();
  const { address } = (await client.status()).temporal;
  const env = { ...world.env, TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'absent' };
  const astray = await connect({ env, home: world.path('home') });

  for (const [call, code, words] of [
    [() => client.start(), 'invalid_input', '"task" is missing'],
    [() => client.start({ repo, task, check: 'npm test' }), 'invalid_input', 'unknown option "check"'],
    [() => client.start({ repo, task, checks: 'npm test' }), 'invalid_input', 'check'],
    [() => client.start({ repo, task, timeout: 'soon' }), 'invalid_input', 'soon'],
    [() => client.start({ repo, task: 'Anything.' }), 'invalid_input', 'task'],
    [() => client.start({ repo: 7, task }), 'invalid_input', '"repo" must be a string'],
    [() => client.review({ repo }), 'invalid_input', '"base" is missing'],
    [() => client.board({ repo, tasks: 'tasks/' }), 'invalid_input', 'tasks'],
    [() => client.list({ status: 'done' }), 'invalid_input', 'shipped'],
    [() => client.gc({ dryrun: true }), 'invalid_input', 'dryRun'],
    [() => client.get(), 'invalid_input', 'string'],
    [() => client.get('absent'), 'not_found', 'absent'],
    [() => ended.steer('Too late.'), 'refused', 'ended'],
    [() => astray.list(), 'service_unavailable', 'absent'],
  ]) {
    const error = await call().catch((thrown) => thrown);
    expect({ typed: error instanceof GafferError, code: error.code, message: error.message }).toEqual({
      typed: true,
      code,
      message: expect.stringContaining(words),
    });
  }
  await astray.close();
});

test('the declarations serve a strict TypeScript project outside this one', async () => {
  const dir = await outsideProject();
  await copyFile(packageFile('test/operators/outside-project.ts'), join(dir, 'main.ts'));
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2022', 'main.ts'];
  const compiled = await world.exec(packageFile('node_modules/.bin/tsc'), options, { cwd: dir });
  expect(compiled).toMatchObject({ stdout: '', stderr: '', exitCode: 0 });
});

test("on a namespace that lacks the search attributes, a team's own worker runs a team's workflow's children", async () => {
  const { address } = (await world.client.up()).temporal;
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team', GAFFER_HOME: world.path('home') };
  const temporal = (...args) => world.exec(world.env.GAFFER_TEMPORAL_CLI, args, { env });
  await temporal('operator', 'namespace', 'create', '--namespace', 'team');
  await eventually(async () => (await temporal('workflow', 'count')).exitCode === 0);
  expect((await temporal('workflow', 'count', '--query', 'GafferTask="ROLL-1"')).stderr).toMatch(/search attribute/);
  expect(await world.json(['list'], { env })).toEqual([]);
  const open = await world.repo({ config });
  const frozen = await world.repo({ config: { ...config, rounds: 1 }, files: { frozen: '' } });

  const worker = example('own-worker/main.js', [open.dir, frozen.dir], { env });
  try {
    let output = '';
    worker.stdout.on('data', (chunk) => (output += chunk));
    await Promise.race([eventually(() => output.includes('Ready.') || worker.exitCode !== null), worker]);
    const parent = await example('child-workflow/main.js', ['Bump the year.', open.dir, frozen.dir], { env });
    expect(JSON.parse(parent.stdout)).toEqual([
      { repo: open.dir, status: 'shipped', branch: expect.stringMatching(/^gaffer\//) },
      { repo: frozen.dir, status: 'rejected', branch: expect.stringMatching(/^gaffer\//) },
    ]);
    expect(await open.git('show', `${JSON.parse(parent.stdout)[0].branch}:work`)).toContain('Bump the year.');
    const pass = await temporal('workflow', 'execute', '--type', 'reconcile', '--task-queue', 'gaffer', '-o', 'json');
    expect(JSON.parse(pass.stdout)).toMatchObject({ status: 'COMPLETED', result: { examined: expect.any(Number) } });
  } finally {
    worker.kill();
  }
  expect(await worker).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('Audit: task ROLL-1 ended shipped'),
  });
}, 300_000);

async function drain(items) {
  for await (const _ of items);
}
