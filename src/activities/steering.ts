import { ApplicationFailure } from '@temporalio/common';
import { GafferError, refused } from '../domain/errors.js';
import { steer } from '../run/agent/steer.js';
import { OpenRun } from '../run/open-run.js';
import { openedAs } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import type { Host } from './types.js';

export const steeringActivities = ({ home, server }: Host) => ({
  /** A steer that came through Temporal. `key` makes a retry harmless. */
  async steer({ id, text, key }: { id: string; text: string; key: string }): Promise<void> {
    try {
      const run = new OpenRun(new RunFolder(home, id));
      if (run.spec.server !== server || !openedAs(home, server, run.spec.repo)) {
        throw refused(
          `${run.spec.repo} is not open to steers through Temporal. On ${home.host}, run: gaffer steer ${id} TEXT`,
        );
      }
      await steer(run, text, 'user', key);
    } catch (error) {
      throw error instanceof GafferError ? ApplicationFailure.nonRetryable(error.message, error.code) : error;
    }
  },
});
