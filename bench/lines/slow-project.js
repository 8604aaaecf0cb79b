// Projects whose time goes to their set-up and their checks. Each line is held against the floor: the time of the
// work that cannot be avoided.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { check } from '../../test/world/scripts.js';
import { coderTaking, EDIT, Project } from '../project.js';
import { countRow, ratioRow } from '../rows.js';
import { interleaved, median } from '../timing.js';

const TASKS = 16;

/** A project whose set-up and check take these seconds, and note each time that they run. */
async function slowProject(world, { setup, coder, check: checking, ...more }) {
  const log = world.path('log');
  const config = {
    setup: `echo setup >> ${log}; sleep ${setup}; mkdir -p deps; touch deps/installed`,
    setup_inputs: ['deps.lock'],
    checks: [
      check(`echo check >> ${log}; sleep ${checking}; test -e deps/installed && ! test -e src/bad -a -e src/worse`),
    ],
    check_jobs: 1,
    ...more,
  };
  const project = await Project.create(world, { coder, jobs: 8, config });
  let seen = 0;
  const advance = async () => {
    // New inputs too, so that no sample has another's set-up.
    await project.repo.commit({ 'deps.lock': project.newId(), '.gitignore': 'deps\n' });
    counts();
  };
  /** How many of each have run since the last look. */
  const counts = () => {
    const lines = readFileSync(log, { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);
    const fresh = lines.slice(seen);
    seen = lines.length;
    return {
      setups: fresh.filter((line) => line === 'setup').length,
      checks: fresh.filter((line) => line === 'check').length,
    };
  };
  return { project, advance, counts };
}

export async function slowTask(world, { repeats = 3 }) {
  const { project, advance } = await slowProject(world, { setup: 4, coder: coderTaking(12), check: 6 });
  const { gaffer } = await interleaved(repeats, { gaffer: () => project.gaffer() }, { before: advance });
  const measure = 'One task on a new base: set-up 4 s, coder 12 s, check 6 s';
  return [ratioRow({ measure, gaffer, against: 'the floor', baseline: 22_000, atMost: 1.15 })];
}

export async function mergeBoard(world, { repeats = 1 }) {
  const slow = await slowProject(world, { setup: 1, coder: coderTaking(2), check: 3, deliver: 'merge' });
  const samples = [];
  const sample = async () => {
    const ms = await slow.project.board(TASKS);
    samples.push(slow.counts());
    return ms;
  };
  const { gaffer } = await interleaved(repeats, { gaffer: sample }, { before: slow.advance });
  const [setups, checks] = ['setups', 'checks'].map((kind) => median(samples.map((counts) => counts[kind])));
  const measure = `${TASKS} tasks merged, 8 at a time, one check at a time: set-up 1 s, coder 2 s, check 3 s`;
  return [
    ratioRow({ measure, gaffer, against: 'the floor', baseline: 51_000, atMost: 1.5 }),
    countRow({ measure: `The same: checks, with ${setups} set-up`, value: checks, atMost: 24 }),
  ];
}

export async function mergeReady(world) {
  const coder = `${EDIT}; test $GAFFER_TASK_ID != "$(cat bad-id 2> /dev/null)" || touch src/bad`;
  const { project, advance, counts } = await slowProject(world, { setup: 0, coder, check: 0 });
  const checksToMerge = async (expected, spoil) => {
    await advance();
    const { id } = await project.runBoard(TASKS);
    await spoil?.();
    counts();
    assert.equal((await project.repo.json('merge', id)).merged.length, expected);
    return counts().checks;
  };
  const green = await checksToMerge(TASKS);
  // One task's file passes alone, and fails beside one that the user commits afterwards.
  await project.repo.commit({ 'bad-id': project.laterId(12) });
  const oneBad = await checksToMerge(TASKS - 1, () => project.repo.commit({ 'src/worse': '' }));
  const measure = `\`gaffer merge\` of ${TASKS} ready branches: checks`;
  return [
    countRow({ measure: `${measure} when all are green`, value: green, atMost: 2 }),
    countRow({ measure: `${measure} with one bad`, value: oneBad, atMost: 10 }),
  ];
}
