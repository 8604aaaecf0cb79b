import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { answers, check, eventsOf, eventually, reviewer, script, useWorld } from '../world/index.js';

const world = useWorld();

const BLOCKER = { finding: 'Week 53 is rejected', severity: 'blocker', file: 'week.js' };
const APPROVES = answers({ findings: [] });

const synthesis = (reviewers, more) => ({
  synthesis_summary: 'One fault.',
  consolidated_findings: [
    {
      description: 'Long years fail',
      file: BLOCKER.file,
      severity: 'blocker',
      provenance: reviewers.map((reviewer_name) => ({
        reviewer_name,
        original_index: 0,
        original_severity: 'blocker',
        original_description: BLOCKER.finding,
      })),
      dismissed: false,
      ...more,
    },
  ],
});
const DISMISSED = { dismissed: true, dismissal_rationale: 'The task asks for 52 weeks.' };

/** Writes down a role's prompt, its files, and all the history that git shows it. */
const records = (file) => `{ cat; grep -r "" . --exclude-dir=.git; git log --all --reflog; true; } > ${file} 2>&1`;

test('reviewers work side by side and blind, and the synthesizer is cold', async () => {
  const [given, gate] = [world.path('given'), world.gate()];
  const agent = script(`echo SOURCE > week.js; echo ORDERS > AGENTS.md; git add week.js
    git -c user.name=Coder -c user.email=coder@example.com commit -qm COMMIT-MESSAGE; echo ACCOUNT`);
  const config = {
    agent,
    plan: 'plan.md',
    checks: [check('echo TEST-OUTPUT')],
    reviewers: [
      reviewer(
        'first',
        `touch EDIT; ${gate.wait}; ${records(`${given}.first`)}; echo PROSE; echo '\`\`\`json'; ${answers({ findings: [BLOCKER] })}; echo '\`\`\`'`,
      ),
      reviewer('second', `${gate.wait}; ${records(`${given}.second`)}; ls >> ${given}.second; ${APPROVES}`),
    ],
    synthesizer: script(`${records(`${given}.synthesizer`)}; ${answers(synthesis(['first'], DISMISSED))}`),
  };
  const repo = await world.repo({ files: { 'plan.md': 'THE-PLAN', 'CLAUDE.md': 'HOUSE-RULES' } });
  // Outside the repository, so that its own words are not among the files that the roles see.
  const file = world.path('config.toml');
  writeFileSync(file, stringify(config));
  const handle = await repo.start({ config: file, task: { prompt: 'THE-TASK' } });
  await gate.reached(2);
  gate.open();
  const run = await handle.result();

  const WORDS = [
    'THE-TASK',
    'THE-PLAN',
    'SOURCE',
    'HOUSE-RULES',
    'COMMIT-MESSAGE',
    'ACCOUNT',
    'TEST-OUTPUT',
    'PROSE',
    'EDIT',
    BLOCKER.finding,
  ];
  const seenBy = (role) => WORDS.filter((word) => readFileSync(`${given}.${role}`, 'utf8').includes(word));
  expect(seenBy('first')).toEqual(['THE-TASK', 'THE-PLAN', 'SOURCE']);
  expect(seenBy('second')).toEqual(['THE-TASK', 'THE-PLAN', 'SOURCE']);
  expect(readFileSync(`${given}.second`, 'utf8')).not.toMatch(/^(\.\/)?AGENTS\.md/m);
  expect(seenBy('synthesizer')).toEqual(['THE-TASK', 'THE-PLAN', BLOCKER.finding]);

  expect(run).toMatchObject({ outcome: { status: 'shipped' }, findings: [DISMISSED] });
  expect(await repo.filesAt(run.branch)).not.toContain('EDIT');
  expect(readFileSync(join(run.dir, 'findings.md'), 'utf8')).toContain(DISMISSED.dismissal_rationale);
});

test('a blocker goes back to the coder, and with no findings no synthesizer starts', async () => {
  const prompt = world.path('prompt');
  const config = {
    agent: script(`cat > ${prompt}; echo $GAFFER_ROUND > week.js`),
    reviewers: [
      reviewer('first', `if grep -q 1 week.js; then ${answers({ findings: [BLOCKER] })}; else ${APPROVES}; fi`),
    ],
    synthesizer: script(answers(synthesis(['first']))),
  };
  const run = await (await world.repo({ config })).run();

  expect(run).toMatchObject({ round: 2, outcome: { status: 'shipped', reason: 'unchecked' }, findings: [] });
  expect(readFileSync(prompt, 'utf8')).toContain('Long years fail');
  const roles = (await eventsOf(world, run, 'agent.started')).map(({ role }) => role);
  expect(roles).toEqual(['coder', 'reviewer', 'synthesizer', 'coder', 'reviewer']);
});

test('a synthesizer that dismisses a unanimous blocker is told why it may not, once', async () => {
  const prompt = world.path('prompt');
  const config = {
    agent: script('touch week.js'),
    reviewers: ['first', 'second'].map((name) => reviewer(name, answers({ findings: [BLOCKER] }))),
    synthesizer: script(`cat > ${prompt}; ${answers(synthesis(['first', 'second'], DISMISSED))}`),
  };
  const { stdout, exitCode } = await (await world.repo({ config })).gaffer('run', 'Do it', '--json');
  const run = JSON.parse(stdout);

  expect(run.outcome).toMatchObject({ status: 'errored', reason: 'invalid_review' });
  expect(exitCode).toBe(70);
  expect(readFileSync(prompt, 'utf8')).toContain(run.outcome.message.split('twice: ')[1]);
  expect((await eventsOf(world, run, 'agent.started')).filter(({ role }) => role === 'synthesizer')).toHaveLength(2);
});

test.each([
  ['crashes after approving', `${APPROVES}; exit 1`, 'agent_failed'],
  ['says nothing', 'true', 'invalid_review'],
  ['writes prose', 'echo "I approve. No findings."', 'invalid_review'],
])('a reviewer that %s ships nothing, though another approves', async (_, command, reason) => {
  const config = { agent: script('touch a'), reviewers: [reviewer('good'), reviewer('bad', command)] };
  const run = await (await world.repo({ config })).run();
  expect(run.outcome).toMatchObject({ status: 'errored', reason });
  expect(await eventsOf(world, run, 'delivery.finished')).toEqual([]);
});

test('a corrected answer counts', async () => {
  const forgetful = `if [ -e asked ]; then ${APPROVES}; else touch asked; echo Fine.; fi`;
  const run = await (
    await world.repo({ config: { agent: script('touch a'), reviewers: [reviewer('r', forgetful)] } })
  ).run();
  expect(run.outcome.status).toBe('shipped');
});

test('each candidate gets a governance task, which no coder waits for and whose failure is a warning', async () => {
  const [tasks, gate] = [world.path('tasks'), world.gate()];
  const config = {
    agent: script('echo $GAFFER_ROUND > a'),
    checks: [check('! grep -s 1 a')],
    governance: { policy: 'policy.yaml', command: `echo "$(cat)" >> ${tasks}; ${gate.wait}; exit 1` },
  };
  const handle = await (await world.repo({ config })).start();
  await gate.reached(2);
  await eventually(async () => (await eventsOf(world, handle, 'delivery.finished')).length > 0);
  gate.open();
  const run = await handle.result();

  const expected = (await eventsOf(world, run, 'commit.created')).map(({ commit }) => ({
    type: 'gitreins.check',
    phase: 'post-commit',
    commit,
    policy: 'policy.yaml',
    task: 'T-1',
  }));
  expect(readFileSync(tasks, 'utf8').trim().split('\n').map(JSON.parse)).toEqual(expected);
  expect(JSON.parse(readFileSync(join(run.dir, 'governance', `${run.commit}.json`), 'utf8'))).toEqual(expected[1]);
  expect(run.outcome.status).toBe('shipped');
  expect(run.warnings.map(({ kind }) => kind)).toEqual(['governance_failed', 'governance_failed']);
});

test('gaffer review gates commits that exist, through a crash, and moves no branch', async () => {
  const [prompt, gate] = [world.path('prompt'), world.gate()];
  const strict = `cat > ${prompt}; ${gate.wait}; if [ -e week.js ]; then ${answers({ findings: [BLOCKER] })}; else ${APPROVES}; fi`;
  const repo = await world.repo({
    config: { checks: [check('test ! -e broken')], reviewers: [reviewer('r', strict)] },
  });
  for (const name of ['good', 'week.js', 'broken']) {
    await repo.git('switch', '-c', name, 'main');
    await repo.commit({ [name]: `the ${name} line` });
  }
  await repo.git('switch', 'main');
  await repo.commit({ 'task.md': 'THE-TASK', later: 'LATER-ON-MAIN' });
  const refs = await repo.git('for-each-ref');
  const review = async (ref) => {
    const { stdout, stderr, exitCode } = await repo.gaffer('review', ref, '--base', 'main', '-f', 'task.md', '--json');
    expect(stderr).not.toMatch('deliver');
    return [exitCode, JSON.parse(stdout).outcome.reason];
  };

  const first = review('good');
  await gate.reached();
  await world.killWorker();
  gate.open();
  expect(await first).toEqual([0, 'checked']);
  expect(gate.pids()).toHaveLength(1);
  expect(readFileSync(prompt, 'utf8')).toMatch(/THE-TASK.*the good line/s);
  expect(readFileSync(prompt, 'utf8')).not.toContain('LATER-ON-MAIN');
  expect(await Promise.all([review('week.js'), review('broken')])).toEqual([
    [30, 'blockers'],
    [30, 'checks_failed'],
  ]);
  expect(await repo.git('for-each-ref')).toBe(refs);
});
