import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { codeOf, GafferError, messageOf, refused } from '../domain/errors.js';
import { until } from '../files/watch.js';
import { hearersOf, runningCoder, steer } from '../run/agent/steer.js';
import { OpenRun } from '../run/open-run.js';
import { digest } from '../store/home.js';
import { openedAs } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import { heartbeating } from './context.js';
import type { Host } from './types.js';

export interface SteerRequest {
  id: string;
  text: string;
  /** With the text, it tells this steer from others, so that a retry or a Reset is harmless. */
  key: string;
  awaitCoder?: boolean;
}

export const steeringActivities = ({ home, server }: Host) => ({
  /** A steer that came through Temporal. */
  async steer({ id, text, key, awaitCoder }: SteerRequest): Promise<void> {
    try {
      const run = new OpenRun(new RunFolder(home, id));
      if (run.spec.server !== server || !openedAs(home, server, run.spec.repo)) {
        throw refused(
          `${run.spec.repo} is not open to steers through Temporal. On ${home.host}, run: gaffer steer ${id} TEXT`,
        );
      }
      const name = digest(key, text);
      if (awaitCoder && !run.events.has('steer.delivered', name)) await coderOrEnding(run);
      await steerOnce(run, text, name);
    } catch (error) {
      throw error instanceof GafferError ? ApplicationFailure.nonRetryable(error.message, error.code) : error;
    }
  },
});

function coderOrEnding(run: OpenRun): Promise<unknown> {
  const signal = Context.current().cancellationSignal;
  return heartbeating(
    () => ({ run: run.spec.id, waiting: 'Waiting for a coder.' }),
    () =>
      until(run.folder.dir, () => hearersOf(run).find(runningCoder) ?? run.folder.read('ending'), {
        signal,
        everyMs: 5000,
      }),
  );
}

/** Whoever was refused may have sent the text again, so a Reset must not hand the first one to a later coder. */
async function steerOnce(run: OpenRun, text: string, name: string): Promise<void> {
  const refusal = run.stored(`refused-steer-${name}`);
  if (refusal) throw refused(refusal);
  try {
    steer(run, text, 'user', name);
  } catch (error) {
    const mayCodeAgain = codeOf(error) === 'refused' && !run.folder.has('ending');
    if (mayCodeAgain) await run.once(`refused-steer-${name}`, () => messageOf(error));
    throw error;
  }
}
