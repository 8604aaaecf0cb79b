import { coderTaking, Project } from '../project.js';
import { count, ratioRow } from '../rows.js';
import { interleaved } from '../timing.js';

export async function largeRepo(world, { seconds, files, repeats = 9 }) {
  await (await Project.create(world, { coder: 'true' })).warmUp();
  const project = await Project.create(world, { coder: coderTaking(seconds), files });
  const sides = { gaffer: () => project.gaffer(), baseline: () => project.script() };
  const medians = await interleaved(repeats, sides, { before: () => project.advance() });
  const measure = `One task with a ${seconds} s coder in a repository of ${count(files)} files`;
  return [ratioRow({ measure, ...medians, against: 'the script', atMost: 1.2 })];
}
