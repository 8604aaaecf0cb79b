// Measures Gaffer beside its baselines, and prints the table of docs/internals/performance.md.
import { Argument, Command, InvalidArgumentError } from 'commander';
import { World } from '../test/world/world.js';
import { interrupted } from './interruption.js';
import { board } from './lines/board.js';
import { commands } from './lines/commands.js';
import { dashboard } from './lines/dashboard.js';
import { evidence } from './lines/evidence.js';
import { flood } from './lines/flood.js';
import { idle } from './lines/idle.js';
import { inbox } from './lines/inbox.js';
import { largeBoard } from './lines/large-board.js';
import { largeRepo } from './lines/large-repo.js';
import { oneTask, provedTask, sandboxedTask } from './lines/one-task.js';
import { peer } from './lines/peer.js';
import { plans } from './lines/plans.js';
import { realProject } from './lines/real-project.js';
import { sandbox } from './lines/sandbox.js';
import { mergeBoard, mergeReady, slowTask } from './lines/slow-project.js';
import { report } from './report.js';

const LINES = {
  'slow-task': slowTask,
  evidence,
  'merge-board': mergeBoard,
  merge: mergeReady,
  'real-project': realProject,
  task: oneTask,
  'sandboxed-task': sandboxedTask,
  'proved-task': provedTask,
  peer,
  board,
  'large-board': largeBoard,
  'large-repo': largeRepo,
  plans,
  commands,
  inbox,
  dashboard,
  flood,
  idle,
  sandbox,
};

function whole(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 1.');
}

const program = new Command('npm run bench --')
  .addArgument(new Argument('[lines...]', 'what to measure (default: all)').choices(Object.keys(LINES)))
  .option('--repeats <n>', 'samples of each side (default: each line has its own)', whole)
  .option('--seconds <n>', 'how long a coder takes', whole, 5)
  .option('--tasks <n>', 'tasks on the board; the large board has ten times as many', whole, 100)
  .option('--jobs <n>', 'coders and checks at a time', whole, 20)
  .option('--files <n>', 'files in the large repository', whole, 50_000)
  .option('--stored <n>', 'stored runs', whole, 10_000)
  .option('--megabytes <n>', 'what the flooding coder prints', whole, 500)
  .option('--silent <n>', 'runs whose coders are silent', whole, 100)
  .parse();

const rows = [];
const failed = [];
for (const name of program.args.length > 0 ? program.args : Object.keys(LINES)) {
  console.error(`${name}:`);
  try {
    rows.push(...(await inNewWorld((world) => LINES[name](world, program.opts()))));
  } catch (error) {
    if (!interrupted.aborted) console.error(error);
    failed.push(name);
  }
  if (interrupted.aborted) break;
}
console.log(await report(rows, failed));
process.exitCode = failed.length > 0 ? 1 : 0;

/** Each line has a service of its own, so that none inherits another's database or memory. */
async function inNewWorld(measure) {
  const world = await new World().open();
  try {
    await world.exec('git', ['config', '--global', 'user.name', 'Bench']);
    await world.exec('git', ['config', '--global', 'user.email', 'bench@example.com']);
    return await measure(world);
  } finally {
    await world.close();
  }
}
