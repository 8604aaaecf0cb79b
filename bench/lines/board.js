import { coderTaking, Project } from '../project.js';
import { count, ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';

export async function board(world, { seconds, tasks, jobs, repeats = 3 }) {
  const project = await Project.create(world, { coder: coderTaking(seconds), jobs });
  await project.warmUp();
  const sides = { gaffer: () => project.board(tasks), baseline: () => project.script(tasks) };
  const medians = await interleaved(repeats, sides, { before: () => project.advance() });
  const measure = `${count(tasks)} tasks with ${seconds} s coders, ${jobs} at a time`;
  return [ratioRow({ measure, ...medians, against: `the script under \`xargs -P ${jobs}\``, atMost: 1.45 })];
}
