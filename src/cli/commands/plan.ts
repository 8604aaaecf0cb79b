import { Command } from 'commander';
import type { PlanOptions, Run } from '../../client/index.js';
import { invalidInput } from '../../domain/errors.js';
import { overridesOf, positiveInteger } from '../options.js';
import { startWork } from '../start.js';
import { assertNotPath, taskFile } from '../task-text.js';
import { type BoardFlags, boardOptionsOf, withBoardFlags } from './board.js';

type Flags = BoardFlags & { file?: string; issue?: number; out?: string; run?: boolean };

export const plan = new Command('plan')
  .description('turn a goal into a folder of task files')
  .argument('[text]', 'the goal, in quotes')
  .option('-f, --file <file>', 'read the goal from a file; - for stdin')
  .option('--issue <n>', 'take the goal from a GitHub issue', positiveInteger)
  .option('-o, --out <dir>', 'where the files go (default: a new folder under plans/)')
  .option('--run', 'then run the tasks as a board, with the flags below')
  .action(async (text: string | undefined, flags: Flags) => {
    const { repo, base, config, out, run: thenRun } = flags;
    const options = { goal: goalOf(text, flags), out, repo, base, config, ...overridesOf(flags) };
    const needless = Object.entries(FOR_THE_BOARD).find(([key]) => flags[key as keyof Flags] !== undefined);
    if (needless && !thenRun) throw invalidInput(`${needless[1]} is for the board. Add --run, or leave it out.`);

    let planned: Run | undefined;
    // With --run the one JSON document waits for the board, and only the board is left running.
    const document = (run: object) => {
      planned = run as Run;
      return thenRun && planned.plan?.dir ? undefined : documentOf(planned);
    };
    await startWork({ ...flags, detach: flags.detach && !thenRun, document }, (gaffer) => gaffer.plan(options));
    if (!thenRun || !planned?.plan?.dir) return;

    const written = documentOf(planned);
    const board = { ...boardOptionsOf(flags), tasks: { path: planned.plan.dir } };
    await startWork({ ...flags, document: (status) => ({ ...written, board: status }) }, (gaffer) =>
      gaffer.board(board),
    );
  });

withBoardFlags(plan);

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
