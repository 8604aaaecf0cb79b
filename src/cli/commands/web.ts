import { once } from 'node:events';
import { Command, InvalidArgumentError } from 'commander';
import { passOn } from '../../web/notes.js';
import { openBrowser } from '../browser.js';
import { withGaffer } from '../connection.js';
import { note, print } from '../output.js';

function portNumber(value: string): number {
  if (/^\d{1,5}$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any that is free.');
}

export const web = new Command('web')
  .description('serve the dashboard, until Ctrl-C')
  .option('--port <n>', 'the port on 127.0.0.1 (default: the same each time, if it is free)', portNumber)
  .option('--no-open', 'do not open a browser')
  .action(({ port, open }: { port?: number; open: boolean }) => {
    // The page reads the same things again and again, and would have each notice repeated.
    const said = new Set<string>();
    const noteOnce = (message: string) => said.size < said.add(message).size && note(message);
    return withGaffer(
      async (gaffer) => {
        const { serveDashboard } = await import('../../web/server.js');
        const dashboard = await serveDashboard(gaffer, port);
        const ended = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
        await print([dashboard.url]);
        note('Whoever has this address can run code as you. Ctrl-C ends the dashboard; runs continue.');
        if (open && process.stdout.isTTY) await openBrowser(dashboard.ticket);
        await ended;
        await dashboard.close();
      },
      (message) => passOn(message) || noteOnce(message),
    );
  });
