// The part of the contract that needs the whole engine. All programs work at once, so that one crash serves them all.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { AGENTS } from '../../src/agents/catalogue.js';
import { deferred } from '../../src/domain/deferred.js';
import { check, eventsOf, eventually } from '../world/index.js';
import { COST, held, say, shell, TOKENS } from './model.js';
import { PROGRAMS } from './programs.js';
import { useWorldWithPrograms } from './world.js';

const { world, models } = useWorldWithPrograms();

const TASK = 'Write a.txt: “it’s” $(this)\u2028.';
const LOGS = `── coder, round 1 ──
> shell touch "$GAFFER_QUESTION_FILE" && echo helo | tee a.txt
  │ helo
Written.

── check test, round 1 ──
found helo

── coder, round 2 ──
> shell echo hello | tee a.txt
  │ hello
Mended.`;

const runs = {};

async function startAndHold(name, crashed) {
  const agent = PROGRAMS[name];
  models[name].script(
    // An empty question is none, and shows that a sandbox leaves the file within reach.
    shell('touch "$GAFFER_QUESTION_FILE" && echo helo | tee a.txt'),
    held(crashed, say('Written.')),
    shell('echo hello | tee a.txt'),
    say('Mended.'),
  );
  const repo = await world.repo({
    name: 'é repo',
    files: { 'AGENTS.md': 'HOUSE RULES' },
    // Green on the base: a slow baseline that is red would be told to the coder in mid-turn.
    config: {
      agent,
      checks: [check('test ! -e a.txt || grep -q hello a.txt || { echo "found $(cat a.txt)"; false; }')],
    },
  });
  const handle = await repo.start({ task: { prompt: TASK } });
  runs[name] = { repo, handle };
  await eventually(
    async () => {
      const { usage, outcome } = await handle.status();
      // An ACP agent counts its tokens only at the end.
      return outcome || (models[name].requests.length === 2 && (agent.kind === 'acp' || usage.inputTokens > 0));
    },
    { withinMs: 280_000 },
  );
}

beforeAll(async () => {
  const crash = deferred();
  await Promise.all(Object.keys(PROGRAMS).map((name) => startAndHold(name, crash.promise)));
  await world.killWorker();
  crash.resolve();
  await Promise.all(Object.values(runs).map(({ handle }) => handle.result()));
}, 600_000);

describe.each(Object.keys(PROGRAMS))('%s', (name) => {
  const { kind } = PROGRAMS[name];

  test('writes a file, hears of a failed check in the same conversation, and ships', async () => {
    const { repo, handle } = runs[name];
    const run = await handle.status();
    const { requests } = models[name];

    expect(run).toMatchObject({ outcome: { status: 'shipped', reason: 'checked' }, round: 2, custody: 'released' });
    expect(await repo.git('show', `${run.branch}:a.txt`)).toBe('hello');
    expect(await repo.filesAt(run.branch)).toEqual(['AGENTS.md', 'a.txt', 'gaffer.toml']);
    expect(requests[0].text).toContain(TASK);
    if (kind !== 'acp') expect(requests[0].text).toContain('HOUSE RULES');
    expect(requests[2].text).toMatch(/Write a\.txt.*Written\..*Go on with your task.*found helo/s);
  });

  test('outlives its worker in mid-turn, with no request repeated and none counted twice', async () => {
    const run = await runs[name].handle.status();
    // Over ACP, OpenCode reports the tokens of only the last request for each prompt.
    const counted = name === 'opencode-acp' ? 2 : 4;

    expect(models[name].requests).toHaveLength(4);
    expect(await eventsOf(world, run, 'agent.started')).toMatchObject([{ resumed: false }, { resumed: true }]);
    expect(run.usage).toMatchObject({ inputTokens: counted * TOKENS.input, outputTokens: counted * TOKENS.output });
    if (AGENTS[kind].reportsCost || name === 'opencode-acp') expect(run.usage.costUsd).toBeCloseTo(4 * COST, 8);
    else expect(run.usage.costUsd).toBeNull();
  });

  test('reads like every other in the logs', async () => {
    const { repo, handle } = runs[name];
    const { stdout } = await repo.gaffer('logs', handle.id);
    // The baseline runs beside the coder, so either may come first.
    const sections = stdout.split(/^(?=── )/m).filter((section) => !section.startsWith('── baseline'));
    // The two OpenCodes race to create their database, and the loser is started again.
    expect(sections.join('').replace(/^notice: The agent failed as it started.*\n/gm, '')).toBe(LOGS);
  });
});
