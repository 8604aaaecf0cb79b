import { Command } from 'commander';
import { withRun } from '../connection.js';
import { runArgument, withOptions } from '../options.js';
import { lookOf, write } from '../output.js';

export const logs = withOptions(new Command('logs'), 'follow')
  .description('print the transcript of agents and checks')
  .addArgument(runArgument())
  .action((id: string, { follow }: { follow: boolean }) =>
    withRun(id, async (handle) => {
      const { transcriptText } = await import('../render/transcript.js');
      for await (const text of transcriptText(handle.transcript({ follow }), lookOf())) await write(text);
    }),
  );
