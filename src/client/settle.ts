import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import type { EndedRun } from '../domain/run.js';
import type { Env } from '../git/git.js';
import type { UnresolvedWork } from '../run/delivery/settle.js';
import type { Abortable } from './api.js';
import { LocalRun } from './local-run.js';
import { runCalls } from './runs.js';
import type { Session } from './session.js';

export interface SettleOptions extends Abortable {
  /** What to do with work that has not landed. By default, nothing. */
  action?: 'merge' | 'discard';
  /** The branch that the work belongs on. By default, the one that the run started from. */
  base?: string;
}

export interface SettleCalls {
  /**
   * Adds a settlement to an `unresolved` run, whose outcome stays as it is. Work that has landed is `integrated`,
   * whatever the action. Throws `refused` for any other run, and when a merge does not pass the checks.
   */
  settle(run: string, options?: SettleOptions): Promise<EndedRun>;
}

export const settleCalls = (session: Session): SettleCalls => ({
  async settle(name, { action, base, signal } = {}) {
    const run = await runCalls(session).get(name);
    const { id, host, settlement } = await run.status();
    if (!(run instanceof LocalRun)) throw new GafferError('elsewhere', `Run ${id} can be settled only on ${host}.`);
    if (settlement?.result === 'discarded' && action === 'merge') {
      throw new GafferError('refused', `Run ${id} was discarded. To take its work up again: gaffer retry ${id}`);
    }
    if (!settlement) await settle(session, run, { action, base, signal: session.signal(signal) });
    return run.folder.view() as EndedRun;
  },
});

async function settle(session: Session, run: LocalRun, { action, base, signal }: SettleOptions): Promise<unknown> {
  const [{ UnresolvedWork }, { captureEnvironment }] = await Promise.all([
    import('../run/delivery/settle.js'),
    import('../run/environment/capture.js'),
  ]);
  // The outcome is written a moment before the ending is complete.
  if (run.folder.has('outcome')) await run.result({ signal });
  const env = captureEnvironment(session.env);
  const work = new UnresolvedWork(run.folder, env, { base, signal });
  const landed = await work.hasLanded().catch((error) => {
    // A repository or a remote that is gone must not keep a run unresolved for ever.
    if (!action || signal?.aborted || (action === 'merge' && codeOf(error) === 'refused')) throw error;
    session.notice(`Could not look whether the work has landed: ${messageOf(error)}`);
  });
  if (landed) return work.settle('integrated');
  if (action === 'discard') return work.settle('discarded');
  if (action !== 'merge') return undefined;
  await merge(session, work, env, signal);
  return work.settle('integrated');
}

async function merge(session: Session, work: UnresolvedWork, env: Env, signal?: AbortSignal): Promise<void> {
  const [draft, { admit }] = await Promise.all([work.draftMerge(), import('../run/admission/admit.js')]);
  await session.revive();
  const { name: server } = await session.server();
  const merging = await LocalRun.begin(session, await admit(session.home, { ...draft, server }, env));
  session.notice(`Checking the work and merging it into ${draft.target}, as run ${merging.id}.`);
  const { outcome } = await merging.result({ signal });
  if (outcome.status === 'shipped') return;
  // The work is the first run's to answer for. One failed attempt must not leave two runs to settle.
  if (outcome.status === 'unresolved')
    await merging.folder.adopt('settlement', { result: 'discarded', at: outcome.at });
  throw new GafferError('refused', `Nothing was merged. ${outcome.message}\nSee: gaffer show ${merging.id}`);
}
