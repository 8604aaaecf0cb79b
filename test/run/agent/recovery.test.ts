// Agents that are refused, stall, overspend or misbehave, in whole runs.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { REPLY, result, costing as resultCosting, sends, standIn } from '../../agents/stand-in.js';
import { answers, check, eventsOf, eventually, isAlive, reviewer, script, useWorld } from '../../world/index.js';
import { promptsOf, resultsOf } from './launches.js';

const world = useWorld();

/** Shell that does `first` on its first launch, and `then` on the others. */
const atFirst = (first, then) => `if mkdir '${world.path('once')}' 2> /dev/null; then ${first}; else ${then}; fi`;
const afterAnotherReviewer = (then) =>
  `until grep -q rate_limited "$(dirname "$GAFFER_PROMPT_FILE")"/../../steps/*.ended.json; do sleep 0.05; done; ${then}`;
const agentThat = (...lines) => standIn(world.path('agent'), ...lines);
const runWith = async (config, options) => (await world.repo({ config })).run(options);

describe('a rate limit', () => {
  const resetsAt = Math.round(Date.now() / 1000) + 3600;
  const limitedForAnHour = () =>
    agentThat(
      sends({ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt } }),
      result({ is_error: true, api_error_status: 429 }),
    );

  test.concurrent('is waited out, by a coder or a reviewer, and spends no round', async () => {
    const run = await runWith({
      agent: script(atFirst('touch half; exit 75', 'mv half whole')),
      reviewers: [reviewer('first', atFirst('exit 75', answers({ findings: [] })))],
      rounds: 1,
    });

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, round: 1, waiting: null });
    expect(await resultsOf(world, run)).toEqual(['rate_limited', 'completed']);
    expect(await resultsOf(world, run, 'reviewer')).toEqual(['rate_limited', 'completed']);
    expect((await promptsOf(world, run, 'coder'))[1]).toMatch(/Do the task\..*interrupted/s);
  });

  test.concurrent('shows why and until when, on a durable timer that a stop cuts short', async () => {
    const repo = await world.repo({ config: { agent: await limitedForAnHour() } });
    const handle = await repo.start();
    const { workflowId } = await eventually(async () => (await handle.status()).waiting && handle.status());
    const workflow = (await world.temporal()).workflow.getHandle(workflowId);
    const message = 'The coder (claude) is rate-limited.';
    const waiting = { reason: 'rate_limit', message, until: new Date(resetsAt * 1000).toISOString() };
    await eventually(async () => (await workflow.query('status')).waiting);

    expect((await workflow.describe()).raw.pendingActivities).toEqual([]);
    expect(await handle.status()).toMatchObject({ phase: 'coding', waiting });
    expect((await repo.gaffer('show', handle.id)).stdout).toMatch(/is rate-limited\. · until \d\d:\d\d/);
    await expect(handle.steer('Hurry.')).rejects.toThrow(message);

    expect((await repo.gaffer('stop', handle.id)).exitCode).toBe(0);
    expect(await workflow.result()).toMatchObject({ outcome: { status: 'stopped' }, waiting: null });
    expect(await resultsOf(world, handle)).toEqual(['rate_limited']);
  });

  test.concurrent('moves the work to a fallback, which keeps it until the limit lifts', async () => {
    const run = await runWith({
      agent: await limitedForAnHour(),
      fallbacks: [await limitedForAnHour(), script('touch "round$GAFFER_ROUND"')],
      checks: [check('test -e round2')],
      rounds: 2,
    });

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, round: 2 });
    expect(await resultsOf(world, run)).toEqual(['rate_limited', 'rate_limited', 'completed', 'completed']);
    expect(await eventsOf(world, run, 'wait.started')).toEqual([]);
    expect((await promptsOf(world, run, 'coder'))[2]).toContain('Do the task.');
  });

  test.concurrent("of one reviewer is not waited out when another's failure ends the run", async () => {
    const run = await runWith({
      agent: script('touch work'),
      reviewers: [
        { name: 'limited', ...(await limitedForAnHour()) },
        reviewer('failing', afterAnotherReviewer('exit 1')),
      ],
      timeout: 60,
    });

    expect(run.outcome).toMatchObject({ reason: 'agent_failed', message: expect.stringContaining('failing') });
    expect(await eventsOf(world, run, 'wait.started')).toEqual([]);
  });

  test.concurrent('before the first reply leaves no conversation worth resuming', async () => {
    const opened = sends({ type: 'system', subtype: 'init', session_id: 'empty' });
    const limited = result({ is_error: true, api_error_status: 429 });
    const run = await runWith({ agent: await agentThat(opened, atFirst(limited, `touch work; ${result()}`)) });

    expect(run.outcome.status).toBe('shipped');
    expect((await promptsOf(world, run, 'coder'))[1]).toContain('Do the task.');
  });

  test.concurrent('is followed by the whole task for an ACP agent, which may have forgotten it', async () => {
    const reply = (body) => `echo "{\\"jsonrpc\\":\\"2.0\\",\\"id\\":$id,"'${JSON.stringify(body).slice(1)}'`;
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Working.' } };
    const command = `while read -r line; do
      id=$(grep -o '"id":[0-9]*' <<< "$line" | cut -d: -f2)
      case $line in
        *session/prompt*)
          ${sends({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 'one', update } })}
          ${atFirst(reply({ error: { code: 429, message: 'No.' } }), `touch work; ${reply({ result: { stopReason: 'end_turn' } })}`)} ;;
        *) ${reply({ result: { protocolVersion: 1, sessionId: 'one' } })} ;;
      esac
    done`;
    const run = await runWith({ agent: { kind: 'acp', command } });

    expect(run.outcome.status).toBe('shipped');
    expect(await eventsOf(world, run, 'agent.started')).toMatchObject([{ resumed: false }, { resumed: true }]);
    expect((await promptsOf(world, run, 'coder'))[1]).toMatch(/Do the task\..*interrupted/s);
  });
});

test.concurrent('bad credentials end the run at once, with no fallback and no further round', async () => {
  const agent = await agentThat(result({ is_error: true, api_error_status: 401, result: 'Invalid API key' }));
  const repo = await world.repo({ config: { agent, fallbacks: [script('touch work')] } });
  const { exitCode, stdout } = await repo.gaffer('run', 'Do it.', '--json');
  const run = JSON.parse(stdout);

  expect(exitCode).toBe(40);
  expect(run.outcome).toMatchObject({
    reason: 'agent_auth',
    message: expect.stringMatching(/claude.*Invalid API key/),
  });
  expect(await resultsOf(world, run)).toEqual(['auth_failed']);
});

describe('the budget', () => {
  const costing = (...args) => `${REPLY}\n${resultCosting(...args)}`;

  test.concurrent('counts every role and round, and stops the run with its work saved', async () => {
    const blocker = { structured_output: { findings: [{ finding: 'Not yet.', severity: 'blocker' }] } };
    const repo = await world.repo({
      config: {
        // A conversation's cost is reported as its total so far.
        agent: await agentThat(
          'touch "round$GAFFER_ROUND"',
          costing(1).replace('"costUSD":1', `"costUSD":'$GAFFER_ROUND'`),
        ),
        reviewers: [await agentThat(costing(0.25, blocker))],
        budget_usd: 2,
      },
    });
    const run = await repo.run();

    const message = 'The run spent $2.25, over its budget of $2.';
    expect(run).toMatchObject({ outcome: { status: 'stopped', reason: 'budget', message }, round: 2, warnings: [] });
    expect(run.usage.costUsd).toBe(2.25);
    expect(await repo.filesAt(run.branch)).toContain('round2');
  });

  test.concurrent('is said to be unenforced: at the start, or as soon as a model turns out to have no price', async () => {
    const agent = await agentThat('touch work', costing(0));
    const repo = await world.repo({ config: { agent, reviewers: [reviewer('first')], budget_usd: 2 } });
    const { exitCode, stderr } = await repo.gaffer('run', 'Do it.', '--json');

    expect(exitCode).toBe(0);
    expect(stderr).toMatch(/report no cost: command.*coder started.*claude, which reports no cost/s);
  });
});

describe('a coder that stalls', () => {
  test.concurrent('is ended and started again in its worktree, in the same round', async () => {
    const silent = world.gate();
    const run = await runWith({ agent: script(atFirst(`touch half; ${silent.wait}`, 'mv half whole')), stall: 2 });

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, round: 1 });
    expect(await resultsOf(world, run)).toEqual(['stalled', 'completed']);
    expect(silent.pids().map(isAlive)).toEqual([false]);
  });

  test.concurrent('twice ends the run, with its work saved', async () => {
    const silent = world.gate();
    const repo = await world.repo({ config: { agent: script(`touch half; ${silent.wait}`), stall: 2 } });
    const run = await repo.run();

    expect(run.outcome).toMatchObject({ status: 'timed_out', reason: 'stalled' });
    expect(silent.pids().map(isAlive)).toEqual([false, false]);
    expect(await repo.filesAt(run.branch)).toContain('half');
    expect((await repo.gaffer('logs', run.id)).stdout.match(/had stalled/g)).toHaveLength(2);
  });
});

describe("the coder's last words", () => {
  test.concurrent.each([
    ['exits', "echo 'Out of quota.'", 'no_changes'],
    ['exits, having printed them as an error', "echo 'Out of quota.' >&2", 'no_changes'],
    ['fails', "echo 'Out of quota.'; exit 1", 'agent_failed'],
  ])('are shown when it %s', async (_, command, reason) => {
    const repo = await world.repo({ config: { agent: script(command) } });
    const run = await repo.run();

    expect(run).toMatchObject({ outcome: { reason }, summary: 'Out of quota.' });
    expect((await repo.gaffer('show', run.id)).stdout).toMatch(/Coder +Out of quota\./);
  });

  test.concurrent('are kept, without secrets, when it hangs until the run is stopped', async () => {
    const hanging = world.gate();
    const repo = await world.repo({ config: { agent: script(`echo "No quota for $MY_KEY."; ${hanging.wait}`) } });
    const env = { MY_KEY: 'sk-0123456789abcdef' };
    const { id } = await world.json(['run', 'Do it.', '--detach'], { cwd: repo.dir, env });
    await hanging.reached();

    expect((await (await world.client.get(id)).stop()).summary).toBe('No quota for [$MY_KEY].');
  });
});

describe('an agent', () => {
  test.concurrent('is judged by its exit status, whatever it prints', async () => {
    const alarming = await runWith({ agent: script('touch work; echo 429 rate limit, 401, killed | tee /dev/stderr') });
    const reassuring = await runWith({ agent: script('touch work; echo All tests passed.; exit 1') });

    expect(alarming.outcome.status).toBe('shipped');
    expect(reassuring.outcome).toMatchObject({ status: 'errored', reason: 'agent_failed' });
  });

  test.concurrent('that hangs after its result, or leaves a child on its output, is ended and its result counts', async () => {
    const hanging = world.gate();
    const run = await runWith({
      agent: await agentThat("trap '' TERM; touch work", `echo $$ > '${hanging.path}.pids'`, result(), 'sleep 600'),
      reviewers: [reviewer('first', `sleep 600 & echo $! >> '${hanging.path}.pids'; ${answers({ findings: [] })}`)],
      grace: 0.3,
    });

    expect(run.outcome).toMatchObject({ status: 'shipped', reason: 'unchecked' });
    expect(hanging.pids().map(isAlive)).toEqual([false, false]);
  });

  test.concurrent('is first cancelled in its own protocol, then sent SIGTERM, and then killed', async () => {
    const [started, log] = [world.gate(), world.path('log')];
    const agent = await agentThat(
      `trap "echo SIGTERM >> '${log}'" TERM; echo $$ > '${started.path}.pids'`,
      `read -r line; [[ $line == *'"interrupt"'* ]] && echo interrupt >> '${log}'`,
      'while :; do sleep 0.05; done 2> /dev/null',
    );
    const handle = await (await world.repo({ config: { agent, grace: 2 } })).start();
    const pid = await started.reached();
    const run = await handle.stop();

    expect(run).toMatchObject({ outcome: { status: 'stopped' }, custody: 'released' });
    expect(readFileSync(log, 'utf8')).toBe('interrupt\nSIGTERM\n');
    expect(isAlive(pid)).toBe(false);
  });

  test.concurrent('gets a task too long for any argument, and only an excerpt of a flood of feedback', async () => {
    const prompt = 'Mind this. '.repeat(90_000);
    const run = await runWith(
      {
        agent: script('cmp - "$GAFFER_PROMPT_FILE" && touch "round$GAFFER_ROUND"'),
        checks: [check('[ -e round2 ] || [ ! -e round1 ] || { seq 2000000; false; }')],
      },
      { task: { prompt } },
    );
    const [first, second] = await promptsOf(world, run, 'coder');

    expect(run).toMatchObject({ outcome: { status: 'shipped' }, round: 2 });
    expect(first.includes(prompt.trim())).toBe(true);
    expect(second.slice(first.length)).toContain('1999999\n2000000');
    expect(second.length - first.length).toBeLessThan(21_000);
  });

  test.concurrent('whose answer or event line is over its limit ends the run with an error that names it', async () => {
    const flood = (bytes) => `head -c ${bytes} /dev/zero | tr '\\0' x`;
    const answer = await runWith({
      agent: script('touch work'),
      reviewers: [reviewer('first', flood(4 * 2 ** 20 + 1))],
    });
    const line = await runWith({ agent: await agentThat(flood(32 * 2 ** 20 + 1)), grace: 0.3 });

    expect(answer.outcome).toMatchObject({ reason: 'agent_failed', message: expect.stringMatching(/"first".*4 MiB/) });
    expect(line.outcome).toMatchObject({ reason: 'agent_failed', message: expect.stringMatching(/9\.8\.7.*32 MiB/) });
  });
});
