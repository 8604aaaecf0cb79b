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
      if ('tasks' in shown) {
        const { SERVICE_DOWN } = await import('../../client/stalled.js');
        await (await import('../board/print.js')).printBoard(shown);
        if (shown.phase !== 'ended' && !(await gaffer.status()).worker.pid) await print(['', SERVICE_DOWN]);
        return;
      }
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
