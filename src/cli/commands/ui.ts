import { Command } from 'commander';
import { GafferError } from '../../domain/errors.js';
import { withGaffer } from '../connection.js';
import { runArgument } from '../options.js';
import { print } from '../output.js';
import { safe } from '../render/text.js';

export const ui = new Command('ui')
  .description("open the Temporal UI, or a run's page in it")
  .addArgument(runArgument('[run]'))
  .action(async (id: string | undefined) => {
    const url = await withGaffer(async (gaffer) => {
      const handle = id === undefined ? undefined : await gaffer.get(id);
      const { temporal } = await gaffer.up();
      return handle ? handle.url() : temporal.ui;
    });
    if (!url) throw new GafferError('not_found', "Gaffer does not know where this Temporal server's UI is.");
    await print([safe(url)]);
    if (process.stdout.isTTY) await openBrowser(url);
  });

async function openBrowser(url: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const opener = process.platform === 'darwin' ? 'open' : 'xdg-open';
  // On a machine without a browser, the printed link has to do.
  spawn(opener, [url], { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
