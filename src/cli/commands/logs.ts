import { Command } from 'commander';
import type { RunHandle } from '../../client/index.js';
import { eachRun } from '../board/each-run.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { runArgument, withOptions } from '../options.js';
import { lookOf, write } from '../output.js';
import { oneLine } from '../render/text.js';

export const logs = withOptions(new Command('logs'), 'follow')
  .description('print the transcript of agents and checks, of a run or a board')
  .addArgument(runArgument())
  .action((id: string, { follow = false }: { follow?: boolean }) =>
    withGaffer(async (gaffer) => {
      const { transcriptText } = await import('../render/transcript.js');
      const look = lookOf();
      const textOf = (run: RunHandle) => transcriptText(run.transcript({ follow }), look);
      const work = await runOrBoard(gaffer, id);
      if ('updates' in work) {
        return eachRun(work, follow, (run, task) => writeLed(look.paint('dim', `${oneLine(task)} │ `), textOf(run)));
      }
      for await (const text of textOf(work)) await write(text);
    }),
  );

/** Writes whole lines only, since other runs write in between. */
async function writeLed(lead: string, texts: AsyncIterable<string>): Promise<void> {
  let rest = '';
  for await (const text of texts) {
    const lines = (rest + text).split('\n');
    rest = lines.pop() ?? '';
    if (lines.length > 0) await write(lines.map((line) => `${lead}${line}\n`).join(''));
  }
  if (rest) await write(`${lead}${rest}\n`);
}
