import { eventually } from '../../test/world/processes.js';
import { coderTaking, Project } from '../project.js';
import { workerPeakMb } from '../resources.js';
import { count, limitRow, megabytes, ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';

/** Where Temporal begins to warn of a workflow's history. */
const WARNS_AT = { events: 10 * 1024, kibibytes: 10 * 1024 };

export async function largeBoard(world, { seconds, tasks, jobs, repeats = 1 }) {
  const project = await Project.create(world, { coder: coderTaking(seconds), jobs });
  await project.warmUp();
  // A worker gets faster over its first runs, which would otherwise all fall to the baseline.
  await project.board(jobs);
  const sides = { baseline: () => project.board(tasks), gaffer: () => project.board(10 * tasks) };
  let medians;
  const peak = await workerPeakMb(world, async () => {
    medians = await interleaved(repeats, sides);
  });
  const histories = await historiesOf(world, 11 * tasks * repeats + jobs);
  const most = (key) => Math.max(...histories.map((history) => history[key]));

  const name = `${count(10 * tasks)} tasks`;
  return [
    ratioRow({ measure: name, ...medians, against: `${count(tasks)} tasks`, atMost: 11 }),
    limitRow({ measure: `${name}: the worker's peak memory`, value: peak, under: 500, format: megabytes }),
    limitRow({
      measure: `${name}: the longest workflow history`,
      value: most('historyLength'),
      under: WARNS_AT.events,
      format: (events) => `${count(events)} events`,
    }),
    limitRow({
      measure: `${name}: the largest workflow history`,
      value: most('historySize') / 1024,
      under: WARNS_AT.kibibytes,
      format: (kibibytes) => `${count(kibibytes)} KiB`,
    }),
  ];
}

/** Temporal lists a history's size once its workflow has closed, and its list lags a little behind. */
async function historiesOf(world, runs) {
  const { workflow } = await world.temporal();
  return eventually(async () => {
    const listed = [];
    for await (const each of workflow.list()) listed.push(each);
    const ours = listed.filter(({ type }) => type === 'runTask' || type === 'runBoard');
    const complete = ours.length > runs && ours.every(({ historySize }) => historySize > 0);
    return complete && listed.filter(({ historySize }) => historySize > 0);
  });
}
