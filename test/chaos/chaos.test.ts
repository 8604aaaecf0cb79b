import { mkdir } from 'node:fs/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { eventually, kill, useWorld } from '../world/index.js';
import { BOARD_PROMISES, brokenPromises, PROMISES } from './audit.js';
import { chaos } from './chaos.js';
import { PHASES, VICTIMS } from './killer.js';
import { Task } from './task.js';

const world = useWorld();

let result;
beforeAll(async () => {
  result = await chaos(world, { kills: 11, seed: 1, runs: 2, sandbox: true });
}, 600_000);

test('every promise holds while processes are killed and workflows reset, in every phase', () => {
  expect(new Set(result.kills.map(({ phase }) => phase))).toEqual(new Set(PHASES));
  expect(new Set(result.kills.map(({ victim }) => victim))).toEqual(new Set(VICTIMS));
  const { evidence } = result.audits.find(({ evidence }) => evidence.plot === 'rivals');
  expect(evidence.run).toMatchObject({ rivals: [{ chosen: true }, { chosen: false }], exam: [{ result: 'passed' }] });
  expect(
    [...result.audits, ...result.boardAudits, ...result.morningAudits].filter(({ broken }) => broken.length > 0),
  ).toEqual([]);
});

describe('the audit can fail:', () => {
  const SPOILT = {
    'the outcome is the one that the task deserves': () => ({ exitCode: 1 }),
    'there is one run, with one outcome': ({ run }) => ({ told: [{ ...run.outcome, at: run.startedAt }] }),
    'the outcome is announced once': ({ announced }) => ({ announced: [...announced, ...announced] }),
    'no two coders, checks or reviewers run at once': () => ({ overlaps: ['coder'] }),
    'nothing starts again unless its keeper was killed': ({ starts }) => ({
      starts: [...starts, '9.coder', '9.coder'],
    }),
    'no round is lost to a blow': ({ run }) => ({ run: { ...run, round: 3 } }),
    'no descendant survives': () => ({ survivors: ['1234 sleep 600'] }),
    'the deadline never moves': ({ run }) => ({ deadlines: [run.outcome.at] }),
    'every file that a coder wrote is on the branch': ({ saved, written }) => ({
      saved: saved.filter((file) => file !== written.at(-1)),
    }),
    'only the chosen rival lands': ({ written }) => ({ landedOfLosers: written }),
    'custody is released, with no warning but for a lost hook': ({ run }) => ({ run: { ...run, custody: 'retained' } }),
  };

  test.each(Object.keys(PROMISES))('%s', (promise) => {
    const { evidence } = result.audits.find(
      ({ evidence }) => evidence.written.length > 0 && evidence.run.warnings.length === 0,
    );
    expect(brokenPromises({ ...evidence, ...SPOILT[promise](evidence) })).toContain(promise);
  });

  const SPOILT_BOARD = {
    'the board ships each task, by its one run': ({ told }) => ({ told: told.map((it) => ({ ...it, runId: 'x' })) }),
    "no commit of the user's is undone": ({ branches }) => ({
      commits: [{ branch: 'main', commit: branches.main.commits[0], changes: ['gone'] }],
    }),
    "no file of the user's is lost, stashed or not": ({ wrote }) => ({ wrote: [...wrote, 'gone'] }),
    'only the target moves, and only to a tree that passed the check': () => ({ passed: [] }),
    "the user's checkout and commits hold no change but their own": () => ({ differing: ['board.yaml'] }),
  };

  test.each(Object.keys(BOARD_PROMISES))('%s', (promise) => {
    const [{ evidence }] = result.boardAudits;
    expect(brokenPromises({ ...evidence, ...SPOILT_BOARD[promise](evidence) }, BOARD_PROMISES)).toContain(promise);
  });

  test('programs that nobody keeps are seen to overlap, and to leave descendants', async () => {
    const task = new Task(world, 'UNKEPT', 'ship');
    await mkdir(task.dir);
    const review = () =>
      world.exec('bash', ['-c', task.config.reviewers[0].command], { stdout: 'ignore', stderr: 'ignore' });
    await review();
    await review();
    await eventually(async () => (await task.strays()).length === 4);
    await Promise.all((await task.strays()).map((line) => kill(Number.parseInt(line, 10))));
    expect(await task.ledger('overlap')).toEqual(['reviewer']);
  });
});
