import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { answer, call, read as reads, say, shell } from '../agents/model.js';
import { PROGRAMS } from '../agents/programs.js';
import { useWorldWithPrograms } from '../agents/world.js';
import { only } from '../board/scene.js';
import { answers, check, script } from '../world/index.js';
import { GAFFER } from '../world/world.js';
import { planOf, read } from './scene.js';

const { world, models } = useWorldWithPrograms();

test("Claude Code loads the skill, and by the skill's own commands plans, starts, follows and lands work", async () => {
  const ask = `grep -q Monday || { echo 'Which day?' > "$GAFFER_QUESTION_FILE"; exit; }`;
  const repo = await world.repo({
    config: {
      planner: script(answers(planOf({ A: [], B: ['A'] }))),
      agent: script(`${only('A', ask)}; touch $GAFFER_TASK_ID.txt`),
      checks: [check('true')],
    },
  });
  const { stdout: skill } = await repo.gaffer('skill');
  await mkdir(join(world.env.HOME, '.claude/skills/gaffer'), { recursive: true });
  await writeFile(join(world.env.HOME, '.claude/skills/gaffer/SKILL.md'), skill);
  const bin = world.path('bin');
  await mkdir(bin);
  await writeFile(join(bin, 'gaffer'), `#!/bin/sh\nexec '${process.execPath}' '${GAFFER}' "$@"\n`, { mode: 0o755 });

  // The model knows only what is in its conversation: the commands from the skill, and the ids from their output.
  const unused = new Set([...skill.matchAll(/^gaffer (\w+)/gm)].map(([, verb]) => verb));
  const runs = (verb) => (request) => {
    const latest = (pattern) => [...request.text.matchAll(pattern)].at(-1)?.[1];
    const words = {
      ...{ GOAL: 'Support weeks.', NAME: 'weeks', TEXT: 'Monday.', TASK: 'Tidy up.' },
      BOARD: latest(/"id": "(board-\w+)"/g),
      RUN: latest(/"runId": "(\w+)"/g),
    };
    unused.delete(verb);
    const line = latest(new RegExp(`^(gaffer ${verb} (?:["A-Z]|plans|--).*)`, 'gm')) ?? 'false';
    return shell(line.replace(/\b[A-Z]{3,}\b/g, (word) => words[word] ?? word))(request);
  };
  const verbs = 'plan board show attach inbox logs retry attach diff merge run'.split(' ');
  models.claude.script(call({ Skill: { skill: 'gaffer' } }), ...verbs.map(runs), say('It has landed.'));
  const flags = ['--model', PROGRAMS.claude.model, '--allowedTools', 'Skill', 'Bash(gaffer *)'];
  const { stdout } = await world.exec('claude', ['-p', 'Have weeks supported.', ...flags], {
    cwd: repo.dir,
    env: { PATH: `${bin}:${world.env.PATH}` },
  });

  expect([stdout, ...unused]).toEqual(['It has landed.']);
  expect(models.claude.requests[0].text).toContain('Hands coding work to background agents');
  expect(models.claude.requests.at(-1).text).toMatch(/Which day\?.*"merged": \[\s*"A",\s*"B"\s*\]/s);
  expect(models.claude.requests.at(-1).text).not.toMatch(/^error: /m);
  expect(await repo.filesAt('main')).toEqual(expect.arrayContaining(['A.txt', 'B.txt']));
  expect((await world.client.list())[0].task.title).toBe('Tidy up.');
}, 400_000);

test('Claude Code plans by reading the repository, and has no tool that writes', async () => {
  models.claude.script(reads('README.md'), answer(planOf({ A: [] })));
  const repo = await world.repo({ config: { agent: PROGRAMS.claude, budget_usd: 1 } });
  const { tasks, usage } = await repo.json('plan', 'Support weeks.');

  expect(read(tasks[0].file)).toContain('Write A.txt.');
  expect(usage.costUsd).toBeGreaterThan(0);
  expect(models.claude.requests[1].text).toContain('A sample.');
  expect(models.claude.requests[0].tools.filter((tool) => /Bash|Write|Edit/.test(tool))).toEqual([]);
});
