import { Command } from 'commander';
import { ifPresent } from '../../files/records.js';
import { withGaffer } from '../connection.js';
import { type JsonFlag, withOptions } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const inbox = withOptions(new Command('inbox'), 'json')
  .description('show what needs you, in every repository')
  .option('-a, --all', 'show every item in full, however many there are')
  .action(({ json, all }: JsonFlag & { all?: boolean }) =>
    withGaffer(async (gaffer) => {
      const items = await gaffer.inbox();
      if (json) return printJson(items);
      const [{ inboxLines }, active, boards] = await Promise.all([
        import('../render/inbox.js'),
        gaffer.list({ status: 'active', limit: Number.POSITIVE_INFINITY }),
        Promise.allSettled(
          [...new Set(items.flatMap(({ boardId }) => boardId ?? []))].map(async (id) =>
            (await gaffer.getBoard(id)).status(),
          ),
        ),
      ]);
      const stored = boards.flatMap((board) => (board.status === 'fulfilled' ? board.value : []));
      const cwd = ifPresent(() => process.cwd());
      await print(inboxLines({ items, boards: stored, running: active, cwd, all }, lookOf()));
    }),
  );
