import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { isKnown } from '../board/follow-up.js';
import type { Offer } from '../domain/workflow-interface.js';
import { openedAs } from '../store/opened.js';
import { unreleasedRuns } from '../store/runs.js';
import { pollersOf, whereIs } from '../temporal/placement.js';
import { ownWorkflowId } from './context.js';
import type { Host } from './types.js';

/** How long room is kept for a start that does not come. */
const PROMISE_MS = 60_000;
/** Only an idle host takes one of the first attempts. Temporal may take a second over each. */
const IDLE_ATTEMPTS = 3;
/** Hosts are not served in strict turns, so each gets this many chances. */
const ATTEMPTS_PER_HOST = 3;

/** `promised` has the starts that were offered room and have no run yet, or a burst would all get the same room. */
export const offerActivity =
  ({ home, server, client, coders }: Host, promised: Map<string, number>) =>
  /** Without `repo`, this host alone is asked. It stores nothing, so that a retry on another host is harmless. */
  async ({ repo, name }: { repo?: string; name?: string }): Promise<Offer> => {
    const context = Context.current();
    const { attempt, taskQueue } = context.info;
    const leave = () =>
      ApplicationFailure.create({ message: `${home.host} leaves this to another host.`, category: 'BENIGN' });
    const opened = repo && openedAs(home, server, repo);
    // Its worker polls a repository's queue for a moment after that was closed.
    if (repo && !opened) throw leave();
    const where = await whereIs(home);
    const hosts = repo ? (await pollersOf(client, taskQueue)).length : 1;
    for (const [workflowId, until] of promised) if (until < Date.now()) promised.delete(workflowId);
    const own = { ...where, since: new Date().toISOString(), load: unreleasedRuns(home).length + promised.size };
    const fits =
      opened && name
        ? isKnown(home, opened, name)
        : own.load < (attempt <= Math.min(hosts, IDLE_ATTEMPTS) ? 1 : coders);
    const earlier: Offer = context.info.heartbeatDetails ?? own;
    const best = fits || own.load <= earlier.load ? own : earlier;
    if (!fits && hosts > 1 && attempt < hosts * ATTEMPTS_PER_HOST) {
      context.heartbeat(best);
      throw leave();
    }
    if (best === own) promised.set(ownWorkflowId(), Date.now() + PROMISE_MS);
    return best;
  };
