import { existsSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { journal, LEAVE_FILE, only, statuses, taskOf } from '../board/scene.js';
import { useGitHubs } from '../run/delivery/scene.js';
import { answers, check, eventually, reviewer, script, useWorld } from '../world/index.js';
import { planOf, read } from './scene.js';

const world = useWorld();
const checkout = useGitHubs(world);

const GOAL = 'Support ISO weeks.\n\nDates such as 2026-W01 must be parsed and printed, and the manual must say so.';

test('a paragraph becomes one pull request, through a failed task, a question and a killed worker', async () => {
  const [planning, coding] = [world.gate(), world.gate()];
  const ran = journal(world);
  const prompt = world.path('prompt');
  const told = (words) => `grep -q '${words}' ${prompt}.$GAFFER_TASK_ID`;
  const blocker = { findings: [{ finding: 'The changelog is missing.', severity: 'blocker' }] };
  const { repo, github, gaffer, json, atOrigin } = await checkout({
    rounds: 1,
    planner: script(
      `${ran.note('planner')}; ${planning.wait}; ${answers(planOf({ PARSE: [], PRINT: [], DOCS: ['PARSE', 'PRINT'] }))}`,
    ),
    agent: script(
      [
        `cat > ${prompt}.$GAFFER_TASK_ID`,
        ran.note(),
        `if ${told('changelog is missing')}; then echo weeks > CHANGELOG; exit; fi`,
        only('PARSE', `${told('Mind week 53')} || { echo broken > PARSE.txt; exit; }`),
        only('PRINT', `${told('A capital')} || { echo 'W or w?' > "$GAFFER_QUESTION_FILE"; exit; }`),
        only('DOCS', coding.wait),
        LEAVE_FILE,
        'echo "I wrote $GAFFER_TASK_ID."',
      ].join('\n'),
    ),
    checks: [check('! grep -rq broken --include=*.txt .')],
    // Only a reviewer whose task is the goal can miss the changelog.
    reviewers: [
      reviewer(
        'whole',
        `if sed -n '/<task>/,/<.task>/p' | grep -q 2026-W01 && [ ! -e CHANGELOG ]; then ${answers(blocker)}; else ${answers({ findings: [] })}; fi`,
      ),
    ],
  });
  const start = await repo.git('rev-parse', 'main');

  const first = gaffer('plan', GOAL, '-o', 'weeks', '--run', '--one-pr', '--write-back', '--json');
  await planning.reached();
  await world.killWorker();
  planning.open();
  const { stdout, exitCode } = await first;
  const { board } = JSON.parse(stdout);
  expect(statuses(board)).toEqual({ PARSE: 'rejected', PRINT: 'unresolved', DOCS: 'blocked' });
  expect([exitCode, board.whole.status, github.pulls]).toEqual([30, 'blocked', []]);
  expect(read(`${prompt}.PARSE`)).toContain('the manual must say so');

  await json('retry', taskOf(board, 'PARSE').runId, 'Mind week 53.');
  await json('retry', taskOf(board, 'PRINT').runId, 'A capital.', '--detach');
  await coding.reached();
  await world.killWorker();
  coding.open();
  const following = gaffer('attach', board.id, '--json');
  const pull = await eventually(() => github.pulls[0], { withinMs: 200_000 });
  github.addCheckRun(github.headOf(pull.head.ref), { name: 'ci', conclusion: 'success' });
  const { whole } = JSON.parse((await following).stdout);

  expect(whole).toMatchObject({ status: 'shipped', pullRequest: { number: pull.number } });
  expect(ran.lines().sort()).toEqual(['DOCS', 'PARSE', 'PARSE', 'PRINT', 'PRINT', 'planner', whole.id]);
  expect(github.pulls).toMatchObject([{ title: 'Support ISO weeks.', base: { ref: 'main' } }]);
  expect(await atOrigin('diff', '--name-only', 'main', pull.head.ref)).toBe(
    'CHANGELOG\nDOCS.txt\nPARSE.txt\nPRINT.txt',
  );
  for (const id of ['PARSE', 'PRINT', 'DOCS']) {
    expect(pull.body.split('\n### ').find((part) => part.startsWith(id))).toMatch(
      new RegExp(`Proof: .*I wrote ${id}`, 's'),
    );
  }
  expect([await repo.git('rev-parse', 'main'), existsSync(`${repo.dir}/DOCS.txt`)]).toEqual([start, false]);

  const again = await json('board', 'weeks', '--one-pr');
  expect([again.whole.status, github.pulls.length, ran.lines().length]).toEqual(['already_done', 1, 7]);

  expect(read(repo.dir, 'weeks/DOCS.md')).not.toContain('finished');
  const squashed = await atOrigin('commit-tree', `${pull.head.ref}^{tree}`, '-p', 'main', '-m', 'Weeks');
  await atOrigin('update-ref', 'refs/heads/main', squashed);
  await json('reconcile');
  for (const id of ['PARSE', 'PRINT', 'DOCS'])
    expect(read(repo.dir, `weeks/${id}.md`)).toContain(`finished: ${squashed}`);
}, 400_000);
