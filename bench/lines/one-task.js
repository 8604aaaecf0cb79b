import { coderTaking, Project } from '../project.js';
import { ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';

export async function oneTask(world, { seconds, repeats = 5 }) {
  const project = await Project.create(world, { coder: coderTaking(seconds) });
  await project.warmUp();
  const sides = { gaffer: () => project.gaffer(), baseline: () => project.script() };
  const medians = await interleaved(repeats, sides, { before: () => project.advance() });
  const measure = `One task with a ${seconds} s coder and one check`;
  return [ratioRow({ measure, ...medians, against: 'the script', atMost: 1.25 })];
}
