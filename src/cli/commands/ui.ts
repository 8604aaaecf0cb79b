import { Command } from 'commander';
import { GafferError } from '../../domain/errors.js';
import { openBrowser } from '../browser.js';
import { runOrBoard, withGaffer } from '../connection.js';
import { runArgument } from '../options.js';
import { print } from '../output.js';
import { safe } from '../render/text.js';

export const ui = new Command('ui')
  .description('open the Temporal UI, or the page of a run or board in it')
  .addArgument(runArgument('[run]'))
  .action(async (id: string | undefined) => {
    const url = await withGaffer(async (gaffer) => {
      const page = id === undefined ? gaffer : await runOrBoard(gaffer, id);
      if (!(await gaffer.status()).temporal.address) await gaffer.up();
      return page.url();
    });
    if (!url) {
      throw new GafferError('not_found', "Set GAFFER_UI to the address of this cluster's Temporal UI, and try again.");
    }
    await print([safe(url)]);
    if (process.stdout.isTTY) await openBrowser(url);
  });
