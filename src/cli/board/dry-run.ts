import type { BoardOptions } from '../../client/index.js';
import { withGaffer } from '../connection.js';
import { INTERRUPTED, withInterrupts } from '../interrupts.js';
import type { JsonFlag } from '../options.js';
import { lookOf, print, printJson } from '../output.js';

export const dryRunBoard = (options: BoardOptions, { json }: JsonFlag): Promise<void> =>
  withGaffer(async (gaffer) => {
    // A check may be running, and must be ended first.
    const interrupted = new AbortController();
    const { signal } = interrupted;
    try {
      const tasks = await withInterrupts([() => interrupted.abort()], () => gaffer.planBoard({ ...options, signal }));
      const format = tasks[0]?.format;
      if (json) return await printJson({ id: null, format, tasks });
      if (format) await print([`Format: ${format}`, '']);
      await print((await import('./table.js')).planTable(tasks, lookOf()));
    } catch (error) {
      if (!signal.aborted) throw error;
      process.exitCode = INTERRUPTED;
    }
  });
