import { Command } from 'commander';
import type { PlanOptions, Run } from '../../client/index.js';
import { invalidInput } from '../../domain/errors.js';
import { withGaffer, withRun } from '../connection.js';
import { overridesOf, positiveInteger } from '../options.js';
import { printJson } from '../output.js';
import { startWork } from '../start.js';
import { assertNotPath, taskFile } from '../task-text.js';
import { type BoardFlags, boardOptionsOf, withBoardFlags } from './board.js';

type Flags = BoardFlags & { file?: string; issue?: number; out?: string; run?: boolean };

export const plan = new Command('plan')
  .description('turn a goal into a folder of task files')
  .argument('[text]', 'the goal, in quotes')
  .option('-f, --file <file>', 'read the goal from a file; - for stdin')
  .option('--issue <n>', 'take the goal from an issue', positiveInteger)
  .option('-o, --out <dir>', 'where the files go (default: a new folder under plans/)')
  .option('--run', 'then run the tasks as a board, with the flags below')
  .action(async (text: string | undefined, flags: Flags) => {
    const { repo, base, config, out, run: thenRun } = flags;
    const options = { goal: goalOf(text, flags), out, repo, base, config, ...overridesOf(flags) };
    const needless = Object.entries(FOR_THE_BOARD).find(([key]) => flags[key as keyof Flags] !== undefined);
    if (needless && !thenRun) throw invalidInput(`${needless[1]} is for the board. Add --run, or leave it out.`);

    if (thenRun) return planAndRun(options, flags);
    await startWork({ ...flags, document: (run) => documentOf(run as Run) }, (gaffer) => gaffer.plan(options));
  });

withBoardFlags(plan);

async function planAndRun(options: PlanOptions, flags: Flags): Promise<void> {
  const forBoard = boardOptionsOf(flags);
  // Whoever walks away now must not come back to a board that could not start, for want of a token or a coder.
  await withGaffer(
    (gaffer) => gaffer.planBoard({ ...forBoard, tasks: [{ prompt: 'A stand-in for the plan.' }] }),
    () => {},
  );
  let id = '';
  // There is one JSON document, and only the board can be left running.
  await startWork({ ...flags, detach: false, document: () => undefined }, async (gaffer) => {
    const handle = await gaffer.plan(options);
    id = handle.id;
    return handle;
  });
  const planned = documentOf(await withRun(id, (handle) => handle.status()));
  const { dir: path } = planned;
  if (!path) return flags.json ? printJson(planned) : undefined;
  await startWork({ ...flags, document: (board) => ({ ...planned, board }) }, (gaffer) =>
    gaffer.board({ ...forBoard, tasks: { path } }),
  );
}

const FOR_THE_BOARD = {
  jobs: '--jobs',
  deliver: '--deliver',
  totalBudget: '--total-budget',
  onePr: '--one-pr',
  writeBack: '--write-back',
};

const documentOf = ({ id, plan, outcome, usage }: Run) => ({
  ...(plan ?? { dir: null, tasks: [], questions: [] }),
  runId: id,
  outcome,
  usage,
});

function goalOf(text: string | undefined, { file, issue }: Flags): PlanOptions['goal'] {
  if (text !== undefined) assertNotPath(text, 'plan');
  const [goal, ...more] = [
    text,
    file !== undefined ? { file: taskFile(file) } : undefined,
    issue ? { issue } : undefined,
  ].filter((given) => given !== undefined);
  if (goal !== undefined && more.length === 0) return goal;
  throw invalidInput('Give the goal in exactly one way: as text in quotes, -f FILE or --issue N.');
}
