import { Command } from 'commander';
import { runOrBoard, withGaffer } from '../connection.js';
import { type JsonFlag, runArgument, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';
import { commandLine, oneLine } from '../render/text.js';

export const show = withOptions(new Command('show'), 'json')
  .description('show one run with its evidence, or a board')
  .addArgument(runArgument())
  .action((id: string, { json }: JsonFlag) =>
    withGaffer(async (gaffer) => {
      const shown = await (await runOrBoard(gaffer, id)).status();
      if (json) return printJson(shown);
      if ('tasks' in shown) return (await import('../board/print.js')).printBoard(shown);
      const { header, report } = await import('../render/report.js');
      await print([...header(shown, lookOf()), ...report(shown, lookOf())]);
    }).catch((error) => showUnstarted(error, { json })),
  );

async function showUnstarted(error: unknown, { json }: JsonFlag): Promise<void> {
  const { TaskWithoutRun } = await import('../../client/naming.js');
  if (!(error instanceof TaskWithoutRun)) throw error;
  if (json) return printJson(error.task);
  await print([oneLine(error.message), `See the board with: ${commandLine('gaffer', 'show', error.task.boardId)}`]);
}
