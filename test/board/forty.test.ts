import { expect, test } from '@jest/globals';
import { check, eventually, script, useWorld } from '../world/index.js';
import { boardFile, journal, statuses } from './scene.js';

const world = useWorld();

const ids = Array.from({ length: 40 }, (_, index) => `t${index}`);
const needsOf = (index) => (index < 6 ? [] : [...new Set([ids[index - 6], ids[Math.floor(index / 3)]])]);

// A task's file lists its needs, and a tree is green when every need that it lists is there.
const GREEN = 'for need in $(cat work/* 2>/dev/null); do test -e work/$need || exit 1; done';

test('forty tasks land on one branch exactly once through three kills of the worker, and a rerun starts no agent', async () => {
  const [coders, checked] = [journal(world), journal(world)];
  const work = 'mkdir -p work; cp needs/$GAFFER_TASK_ID work/';
  const sawNeeds = 'for need in $(cat needs/$GAFFER_TASK_ID); do test -e work/$need || exit 1; done';
  const repo = await world.repo({
    config: {
      agent: script(`${coders.note()}; ${sawNeeds}; ${work}`),
      checks: [check(`${GREEN}; ${checked.note('$(git rev-parse HEAD^{tree})')}`)],
      check_jobs: 2,
      deliver: 'merge',
    },
    files: {
      'board.yaml': boardFile(ids.map((id, index) => ({ id, prompt: `Do ${id}.`, needs: needsOf(index) }))),
      ...Object.fromEntries(ids.map((id, index) => [`needs/${id}`, `${needsOf(index).join('\n')}\n`])),
    },
  });

  const following = repo.gaffer('board', 'board.yaml', '--json');
  const killed = new Set();
  for (const count of [5, 17, 30]) {
    await eventually(() => coders.lines().length >= count, { withinMs: 400_000 });
    killed.add(await eventually(async () => (await world.client.status()).worker.pid));
    await world.killWorker();
  }
  const { stdout, exitCode } = await following;

  expect(killed.size).toBe(3);
  expect(statuses(JSON.parse(stdout))).toEqual(Object.fromEntries(ids.map((id) => [id, 'shipped'])));
  expect(exitCode).toBe(0);
  expect(coders.lines().sort()).toEqual(ids.toSorted());
  const lines = async (...args) => (await repo.git(...args)).split('\n').filter(Boolean);
  const landed = await lines('log', '--no-merges', '--format=%(trailers:key=Gaffer-Task,valueonly)', 'main');
  expect(landed.sort()).toEqual(ids.toSorted());
  expect(await lines('ls-files', 'work')).toHaveLength(40);
  expect(await repo.git('status', '--porcelain')).toBe('');
  const pointedAt = await lines('log', '--walk-reflogs', '--format=%T', 'main');
  // Those that wait together land together.
  expect(pointedAt.length).toBeGreaterThan(ids.length / 6);
  expect(checked.lines()).toEqual(expect.arrayContaining(pointedAt));

  const again = await repo.json('board', 'board.yaml');
  expect(statuses(again)).toEqual(Object.fromEntries(ids.map((id) => [id, 'already_done'])));
  expect(coders.lines()).toHaveLength(40);
}, 900_000);
