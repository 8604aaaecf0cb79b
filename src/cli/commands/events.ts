import { Command } from 'commander';
import type { RunHandle } from '../../client/index.js';
import { eachRun } from '../board/each-run.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { runArgument, withOptions } from '../options.js';
import { print } from '../output.js';
import { jsonText } from '../render/text.js';

export const events = withOptions(new Command('events'), 'follow')
  .description("print a run's or a board's events as JSON lines")
  .addArgument(runArgument())
  .action((id: string, { follow = false }: { follow?: boolean }) =>
    withGaffer(async (gaffer) => {
      const show = async (run: RunHandle, taskId?: string) => {
        const whose = taskId === undefined ? {} : { runId: run.id, taskId };
        for await (const event of run.events({ follow })) await print([jsonText({ ...whose, ...event })]);
      };
      const work = await runOrBoard(gaffer, id);
      await ('updates' in work ? eachRun(work, follow, show) : show(work));
    }),
  );
