import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { REPLY, result, standIn } from '../../agents/stand-in.js';
import { answers, check, eventsOf, eventually, isAlive, reviewer, script, useWorld } from '../../world/index.js';
import { promptsOf, resultsOf } from './launches.js';

const world = useWorld();

const AWAIT_STEER = 'until [ -s "$GAFFER_INBOX" ]; do sleep 0.05; done; head -n 1 "$GAFFER_INBOX" > steers';
const supervisor = (command) => ({ ...script(command), every: 0.2 });

describe('a person', () => {
  test('steers a running coder, and in any other phase is told which that is', async () => {
    const [coding, verifying] = [world.gate(), world.gate()];
    const repo = await world.repo({
      config: {
        agent: script(`${coding.wait}; ${AWAIT_STEER}`),
        checks: [check(`[ ! -e steers ] || { ${verifying.wait}; }`)],
        reviewers: [reviewer('first')],
      },
    });
    const text = 'Use "tabs",\nnot $(spaces).';
    const handle = await repo.start();
    await coding.reached();
    await expect(handle.steer(' \n')).rejects.toMatchObject({ code: 'invalid_input' });
    await expect(handle.steer('x'.repeat(2 ** 20 + 1))).rejects.toThrow('1 MiB');
    expect(await repo.gaffer('steer', handle.id, text)).toMatchObject({ exitCode: 0 });
    coding.open();

    await verifying.reached();
    const refused = await repo.gaffer('steer', handle.id, 'Too late.');
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('"verifying"') });
    verifying.open();
    const run = await handle.result();

    expect(run.outcome.status).toBe('shipped');
    expect(await repo.git('show', `${run.branch}:steers`)).toBe(JSON.stringify({ text }));
    expect(await eventsOf(world, run, 'steer.delivered')).toMatchObject([{ from: 'user', text }]);
    expect((await promptsOf(world, run, 'reviewer'))[0]).toMatch(/guidance was added.*Use "tabs"/s);
    expect((await repo.gaffer('logs', run.id)).stdout).toContain('steer: Use "tabs",');
    await expect(handle.steer('Later still.')).rejects.toThrow(/"ended".*gaffer retry/s);
  });

  test('whose steer comes after the last reply is heard all the same, in the same round', async () => {
    const leaving = world.gate();
    const agent = await standIn(
      world.path('agent'),
      'echo "$prompt" >> heard',
      REPLY,
      result(),
      // Its input is closed only once Gaffer has taken the turn to be over.
      `cat > /dev/null; ${leaving.wait}`,
    );
    const repo = await world.repo({ config: { agent, grace: '2m' } });
    const handle = await repo.start();
    await leaving.reached();
    await handle.steer('One more thing.');
    leaving.open();
    const run = await handle.result();

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, round: 1 });
    expect(await eventsOf(world, run, 'agent.started')).toMatchObject([{ resumed: false }, { resumed: true }]);
    const [, second] = (await repo.git('show', `${run.branch}:heard`)).split('\n');
    expect(second).toContain('One more thing.');
    expect(second).not.toContain('interrupted');
  });

  test('who stops a run while it is verifying ends the check, and the coder stays finished', async () => {
    const verifying = world.gate();
    const checks = [check(`[ ! -e work ] || { ${verifying.wait}; }`)];
    const repo = await world.repo({ config: { agent: script('touch work'), checks } });
    const handle = await repo.start();
    const pid = await verifying.reached();
    const run = await handle.stop();

    expect(run.outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
    expect(isAlive(pid)).toBe(false);
    expect(await resultsOf(world, run)).toEqual(['completed']);
    expect(await repo.filesAt(run.branch)).toContain('work');
  });
});

describe('the supervisor', () => {
  test('is shown the task, the activity and the change, one assessment at a time, and steers', async () => {
    const log = world.path('assessments');
    const assess = `
      echo begin >> '${log}'; sleep 0.4; echo end >> '${log}'
      if [ $(wc -l < '${log}') -gt 2 ] && grep -q 'New files: draft'
      then ${answers({ action: 'steer', message: 'Wrap it up.' })}
      else ${answers({ action: 'continue' })}; fi`;
    const repo = await world.repo({
      config: {
        agent: script(`seq 20000; echo Drafting.; touch draft; ${AWAIT_STEER}`),
        supervisor: supervisor(assess),
      },
    });
    const run = await repo.run({ task: { prompt: 'Write a draft.' } });

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, warnings: [] });
    expect(await repo.git('show', `${run.branch}:steers`)).toBe('{"text":"Wrap it up."}');
    expect(readFileSync(log, 'utf8')).toMatch(/^(begin\nend\n){2,}(begin\n)?$/);
    expect((await eventsOf(world, run, 'supervisor.assessed'))[0].action).toBe('continue');
    expect((await eventsOf(world, run, 'steer.delivered'))[0].from).toBe('supervisor');
    const prompt = (await promptsOf(world, run, 'supervisor')).at(-1);
    expect(prompt).toMatch(/Write a draft\..*20000\nDrafting\..*New files: draft/s);
    expect(prompt.length).toBeLessThan(20_000);
  });

  test('stops a run, whose coder is ended and whose work is saved', async () => {
    const coding = world.gate();
    const assess = `until [ -e '${coding.path}.pids' ]; do sleep 0.05; done; ${answers({ action: 'stop', message: 'It is going in circles.' })}`;
    const repo = await world.repo({
      config: { agent: script(`touch draft; ${coding.wait}`), supervisor: supervisor(assess) },
    });
    const { exitCode, stdout } = await repo.gaffer('run', 'Write a draft.', '--json');
    const run = JSON.parse(stdout);

    expect(exitCode).toBe(130);
    expect(run.outcome).toMatchObject({ status: 'stopped', reason: 'supervisor', message: 'It is going in circles.' });
    expect(coding.pids().map(isAlive)).toEqual([false]);
    expect(await repo.filesAt(run.branch)).toContain('draft');
  });

  test('is neither waited for nor heeded once its coder has finished', async () => {
    const [coding, assessing] = [world.gate(), world.gate()];
    const stop = answers({ action: 'stop', message: 'Too late.' });
    const repo = await world.repo({
      config: {
        agent: script(`touch work; ${coding.wait}`),
        supervisor: supervisor(`${stop}; trap 'exit 0' TERM; ${assessing.wait}`),
      },
    });
    const handle = await repo.start();
    const pid = await assessing.reached();
    coding.open();
    const run = await handle.result();

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, warnings: [] });
    expect(await eventsOf(world, run, 'supervisor.assessed')).toEqual([]);
    expect(await resultsOf(world, run, 'supervisor')).toEqual(['cancelled']);
    expect(isAlive(pid)).toBe(false);
  });

  test('whose answer is complete only after its coder has finished is not heeded either', async () => {
    const coding = world.gate();
    const coderIsGone = 'until [ -e "$(dirname "$GAFFER_PROMPT_FILE")"/../1.coder.*/custody/exit.json ]';
    const assess = `touch '${coding.path}.open'; ${coderIsGone}; do sleep 0.01; done; ${answers({ action: 'stop' })}`;
    const repo = await world.repo({
      config: { agent: script(`touch work; ${coding.wait}`), supervisor: supervisor(assess) },
    });
    const run = await repo.run();

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, warnings: [] });
    expect(await eventsOf(world, run, 'supervisor.assessed')).toEqual([]);
  });

  test('that is broken is one warning, and is asked again', async () => {
    const [coding, once] = [world.gate(), world.path('once')];
    const assess = `if mkdir '${once}' 2> /dev/null; then echo no key >&2; exit 3; else echo Stop the run.; fi`;
    const repo = await world.repo({
      config: { agent: script(`touch work; ${coding.wait}`), supervisor: supervisor(assess) },
    });
    const handle = await repo.start();
    await eventually(async () => (await resultsOf(world, handle, 'supervisor')).length > 2);
    coding.open();
    const run = await handle.result();

    expect(run.outcome.status).toBe('shipped');
    expect(run.warnings).toEqual([{ kind: 'supervisor_failed', message: expect.stringContaining('status 3. no key') }]);
  });
});

test("each role is given the repository's instructions for it, and no other's", async () => {
  const roles = ['coder', 'reviewer', 'synthesizer', 'supervisor'];
  const source = { reviewer_name: 'first', original_index: 0, original_severity: 'nit', original_description: 'Typo' };
  const finding = { description: 'Typo', severity: 'nit', provenance: [source], dismissed: false };
  const repo = await world.repo({
    config: {
      agent: script(AWAIT_STEER),
      supervisor: supervisor(answers({ action: 'steer', message: 'Finish.' })),
      reviewers: [reviewer('first', answers({ findings: [{ finding: 'Typo', severity: 'nit' }] }))],
      synthesizer: script(answers({ consolidated_findings: [finding], synthesis_summary: 'One nit.' })),
      instructions: Object.fromEntries(roles.map((role) => [role, `HOUSE RULE for the ${role}`])),
    },
  });
  const run = await repo.run();

  expect(run.outcome.status).toBe('shipped');
  for (const role of roles) {
    const [prompt] = await promptsOf(world, run, role);
    expect(prompt.match(/HOUSE RULE.*/g)).toEqual([`HOUSE RULE for the ${role}`]);
  }
});
