import { installPeer } from '../peer/install.js';
import { CHECK, EDIT, Project } from '../project.js';
import { ratioRow } from '../rows.js';
import { interleaved, timed } from '../timing.js';

/** Sandcastle leaves committing to the agent, so on both sides this one commits. */
const CODER = `${EDIT}; git add --all; git commit --quiet --message Done`;

export async function peer(world, { repeats = 11 }) {
  const { program, version } = await installPeer();
  const project = await Project.create(world, { coder: CODER });
  const sandcastle = async () => {
    const args = [program, project.newId(), CODER, CHECK];
    return (await timed(() => world.exec('node', args, { cwd: project.repo.dir, reject: true }))).ms;
  };
  // This also has Gaffer remember the baseline, so that each side runs the check once.
  await project.warmUp();
  await sandcastle();
  const medians = await interleaved(repeats, { gaffer: () => project.gaffer(), baseline: sandcastle });
  const measure = 'One task with an instant coder';
  return [ratioRow({ measure, ...medians, against: `Sandcastle ${version}`, atMost: 1.4 })];
}
