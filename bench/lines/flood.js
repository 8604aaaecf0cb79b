import { EDIT, Project } from '../project.js';
import { workerPeakMb } from '../resources.js';
import { limitRow, megabytes } from '../rows.js';
import { interleaved } from '../timing.js';

export async function flood(world, { megabytes: printed, repeats = 3 }) {
  const project = await Project.create(world, { coder: EDIT });
  await project.warmUp();
  const flooding = `head -c ${printed * 1e6} < <(yes 'A line of what a coder might print while it works.'); ${EDIT}`;
  const peakWith = (coder) => workerPeakMb(world, () => project.gaffer(coder));
  // Not interleaved: memory that a flood made the worker take would be counted in the next quiet run too.
  const { quiet } = await interleaved(repeats, { quiet: () => peakWith(EDIT) });
  const { loud } = await interleaved(repeats, { loud: () => peakWith(flooding) });
  return [
    limitRow({
      measure: `The worker's peak memory with a coder that prints ${megabytes(printed)}`,
      gaffer: megabytes(loud),
      baseline: `one that prints nothing: ${megabytes(quiet)}`,
      value: Math.max(0, loud - quiet),
      under: 100,
      format: (growth) => `${megabytes(growth)} more`,
    }),
  ];
}
