import { abridged } from '../domain/abridged.js';
import { messageOf } from '../domain/errors.js';
import type { Ending } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import { endRun } from '../run/ending/end.js';
import { forgetContact, noteContact } from '../run/failover/contact.js';
import { shownAs } from '../store/contest.js';
import { heartbeating, heartbeatOf, openOwnRun } from './context.js';
import type { Host } from './types.js';

export const outcomeActivities = ({ home }: Host) => ({
  async outcome({ id, ending }: { id: string; ending: Ending }): Promise<Run> {
    const run = openOwnRun(home, id);
    noteContact(id);
    await heartbeating(
      () => heartbeatOf(run),
      () => endRun(run, ending).catch((error) => Promise.reject(new Error(run.redact(messageOf(error))))),
    ).finally(() => forgetContact(id));
    return abridged(shownAs(run.folder).view());
  },

  /** Completes when the host is there to run it. */
  async presence(): Promise<void> {},
});
