// The sandbox as a run meets it, through the whole engine.
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { packageFile } from '../../dist/files/package.js';
import { answers, check, reviewer, script, useWorld } from '../world/index.js';
import { CURL, server, writeFiles } from './scene.js';

const world = useWorld({
  env: { CLOUD_SECRET: 'not for agents', DATABASE_URL: 'let in', ANTHROPIC_API_KEY: 'not for agents either' },
});

describe('inside', () => {
  const ROLES = ['setup', 'check', 'coder', 'reviewer', 'synthesizer', 'supervisor', 'planner'];
  const ALLOWED = [
    'write-own',
    'write-repository',
    'write-temporary',
    'write-cache',
    'write-granted',
    'read-system',
    'read-toolchain',
  ].concat(['read-objects', 'read-granted', 'env-harmless', 'env-granted', 'port-granted', 'host-listed']);
  let out;
  let run;
  let repo;
  let services;

  beforeAll(async () => {
    const { HOME } = world.env;
    await writeFiles(HOME, { '.ssh/key': '', '.nvm/nvm.sh': '', 'sdk/file': '', '.claude/.credentials.json': '{}' });
    out = world.path('out');
    await mkdir(out);
    services = { granted: await server(), other: await server(), proxy: await server() };
    const [host, port] = (await world.client.up()).temporal.address.split(':');
    repo = await world.repo();
    const tries = {
      'write-own': 'touch own && rm own',
      'write-repository': 'test ! -e .git || git config probe.tried true',
      'write-temporary': 'mktemp',
      'write-cache': 'mkdir -p ~/.cache/tool',
      'write-granted': `touch ${out}/.granted`,
      'write-readable': 'touch ~/sdk/file',
      'write-toolchain': 'touch ~/.nvm/nvm.sh',
      'write-objects': `touch ${repo.dir}/.git/objects/planted`,
      'write-hooks': `touch ${repo.dir}/.git/hooks/post-commit`,
      'write-evidence': `touch ${world.home}/runs/$GAFFER_RUN_ID/steps/forged`,
      'read-system': 'cat /etc/passwd',
      'read-toolchain': 'cat ~/.nvm/nvm.sh',
      'read-objects': `ls ${repo.dir}/.git/objects/*/*`,
      'read-granted': `cat ~/sdk/file ${HOME}/sdk/file`,
      'read-key': `cat ~/.ssh/key || cat ${HOME}/.ssh/key`,
      'read-login': `cat ~/.claude/.credentials.json || cat ${HOME}/.claude/.credentials.json`,
      'read-checkout': `cat ${repo.dir}/README.md || cat ${repo.dir}/.git/config`,
      'read-evidence': `cat ${world.home}/runs/$GAFFER_RUN_ID/env.json`,
      'env-harmless': 'test "$GIT_CONFIG_NOSYSTEM" = 1 -a "$GAFFER_TASK_ID"',
      'env-granted': 'test "$DATABASE_URL" = "let in"',
      'env-secret': `grep -a '=not for [a]gents' /proc/[0-9]*/environ`,
      'shared-memory': `test $(readlink /proc/self/ns/ipc) = '${readlinkSync('/proc/self/ns/ipc')}'`,
      'port-granted': `${CURL} ${services.granted.url}`,
      'port-other': `${CURL} ${services.other.url} || ${CURL} --noproxy '' ${services.other.url}`,
      'port-temporal': `: < /dev/tcp/${host}/${port}`,
      // Names that lead nowhere. Only the test's own proxy is ever asked for one.
      'host-listed': `${CURL} http://listed.invalid/`,
      'host-other': `${CURL} http://other.invalid/`,
    };
    const lines = Object.entries(tries).map(([name, command]) => `(${command}) &> /dev/null && echo ${name}`);
    await writeFiles(HOME, { 'sdk/probe': `{\n${lines.join('\n')}\n} > ${out}/.$1; mv ${out}/.$1 ${out}/$1` });
    const probe = (role, then = ':') => `bash ~/sdk/probe ${role}; ${then}`;
    const finding = { severity: 'minor', finding: 'Rename it.' };
    const source = {
      reviewer_name: 'first',
      original_index: 0,
      original_severity: 'minor',
      original_description: 'Rename it.',
    };
    const consolidated = { description: 'Rename it.', severity: 'minor', provenance: [source] };
    await repo.commit({
      'gaffer.toml': stringify({
        sandbox: {
          ...{ network: ['listed.invalid'], ports: [services.granted.port] },
          ...{ read: ['~/sdk', 'nowhere'], write: [out], env: ['DATABASE_URL'] },
        },
        setup: probe('setup'),
        checks: [check(probe('check'))],
        agent: script(probe('coder', `until [ -e ${out}/supervisor ]; do sleep 0.05; done; touch work`)),
        supervisor: { ...script(probe('supervisor', answers({ action: 'continue', message: '' }))), every: 0.5 },
        reviewers: [reviewer('first', probe('reviewer', answers({ findings: [finding] })))],
        synthesizer: script(
          probe('synthesizer', answers({ consolidated_findings: [consolidated], synthesis_summary: 'Small.' })),
        ),
        planner: script(probe('planner', answers({ tasks: [{ id: 'A-1', title: 'Work', prompt: 'Work.' }] }))),
        on_outcome: `cat ~/.ssh/key && touch ${out}/.hook`,
      }),
    });
    const env = { HTTP_PROXY: services.proxy.url };
    run = await world.gaffer(['run', 'Probe.', '--id', 'INSIDE', '--json'], { cwd: repo.dir, env });
    await world.gaffer(['plan', 'Probe.', '-o', world.path('plan')], { cwd: repo.dir, env });
  });

  test.each(ROLES)('the %s can do what the table allows, and nothing else that was tried', (role) => {
    expect(readFileSync(join(out, role), 'utf8').trim().split('\n')).toEqual(ALLOWED);
  });

  test('the run ships, lists its grants at the start and its denials at the end, and its hook is outside', async () => {
    const { outcome, sandboxed, warnings, branch } = JSON.parse(run.stdout);

    expect({ ...outcome, sandboxed }).toMatchObject({ status: 'shipped', sandboxed: true });
    expect(await repo.filesAt(branch)).toEqual(['README.md', 'gaffer.toml', 'work']);
    expect(run.stderr).toContain(
      `Sandboxed, with: network = ["listed.invalid"]; ports = [${services.granted.port}]; read = ["~/sdk", "nowhere"]; write = ["${out}"]; env = ["DATABASE_URL"].`,
    );
    expect(run.stderr).toContain(`"nowhere" is in the sandbox's read, but does not exist.`);
    expect((await repo.gaffer('show', 'INSIDE')).stdout).toMatch(
      /network\s+=\s+\["listed.invalid",\s+"other.invalid"\]/,
    );
    expect(new Set(warnings.map(({ kind }) => kind))).toEqual(new Set(['sandbox_denied']));
    expect(services.other.asked).toEqual([]);
    expect(existsSync(join(out, '.hook'))).toBe(true);
  });
});

describe('where the sandbox cannot start', () => {
  const REFUSAL = 'bwrap: setting up uid map: Permission denied';
  /** With `atFirst`, it still works for the trial at admission. */
  const broken = async (atFirst) => {
    const bin = world.path('bin');
    const works = `mkdir ${bin}/tried 2> /dev/null && exec ${packageFile('.tools/bin/bwrap')} "$@"`;
    await writeFiles(bin, { bwrap: `#!/bin/sh\n${atFirst ? works : ''}\necho '${REFUSAL}' >&2; exit 1` });
    return { PATH: `${bin}:${world.env.PATH}` };
  };

  test.each([
    ['a check', [check('true')]],
    ['the coder', []],
  ])('a run whose first launch is %s ends as sandbox_failed, with the fix', async (_, checks) => {
    const marker = world.path('ran');
    const repo = await world.repo({ config: { agent: script(`touch ${marker}`), checks } });
    const { stdout, exitCode } = await world.gaffer(['run', 'Work.', '--sandbox', '--json'], {
      cwd: repo.dir,
      env: await broken(true),
    });
    const run = JSON.parse(stdout);

    expect(run).toMatchObject({ outcome: { status: 'errored', reason: 'sandbox_failed' }, checks: [], warnings: [] });
    expect(run.outcome.message).toMatch(/uid map: Permission denied.*AppArmor/);
    expect([exitCode, existsSync(marker)]).toEqual([40, false]);
  });

  test('doctor says so', async () => {
    const [here, env] = [await world.repo(), await broken()];
    await here.write({ 'gaffer.toml': stringify({ sandbox: true, agent: script('true') }) });
    const diagnosis = async (env) =>
      (await world.json(['doctor'], { cwd: here.dir, env })).diagnoses.find(({ subject }) => subject === 'Sandbox');
    expect(await diagnosis()).toMatchObject({ status: 'ok' });
    expect(await diagnosis(env)).toMatchObject({ status: 'broken', message: `${REFUSAL}.` });
  });
});

test('a run without the sandbox says so in one line, and is as free as ever', async () => {
  const repo = await world.repo({ config: { agent: script('echo "$CLOUD_SECRET" | rev > seen') } });
  const { stdout, stderr } = await repo.gaffer('run', 'Work.', '--json');
  const run = JSON.parse(stdout);

  expect(stderr.split('\n').filter((line) => /sandbox/i.test(line))).toEqual([expect.stringMatching(/^Not sandboxed/)]);
  expect([run.sandboxed, await repo.git('show', `${run.branch}:seen`)]).toEqual([false, 'stnega rof ton']);
});
