import { messageOf } from '../../domain/errors.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { earnsVerified } from '../../domain/proof/proof.js';
import { plural, short } from '../../domain/text.js';
import { keepFirst, namesIn, readRecord } from '../../files/records.js';
import type { BranchMove } from '../../git/landing.js';
import { RemoteFailure } from '../../git/remote.js';
import { RunFolder } from '../../store/run-folder.js';
import { blockingChecks } from '../checks/baseline.js';
import { hasDoneWhen } from '../checks/done-when.js';
import { underLease } from '../failover/lease.js';
import { finishLandings } from '../landing/move.js';
import { doubtOnMerge, mergesOnlyVerified } from '../landing/sorting.js';
import type { OpenRun } from '../open-run.js';
import { doubtOnTests } from '../proof/verdict.js';
import { type Destination, destinationOf } from './destination.js';

/** An ending cannot wait long for a remote. */
const LOOK_MS = 20_000;

/** Records that `commit` has reached `target`: a branch's name, or a pull request's address. */
export function markDelivered(run: OpenRun, commit: string, target: string, remark?: string): Promise<Ending> {
  return run.once('delivered', () => {
    if (run.spec.mode !== 'review') run.record({ type: 'delivery.finished', mode: run.config.deliver, commit, target });
    return shippedEnding(run, commit, target, remark);
  });
}

function shippedEnding(run: OpenRun, commit: string, target: string, remark?: string): Ending {
  const { reviewers } = run.config;
  const onlyJudged = run.spec.mode === 'review';
  const checks = blockingChecks(run).length + (run.spec.mode !== 'merge' && hasDoneWhen(run.spec.task) ? 1 : 0);
  const evidence = [
    checks > 0 && `${plural(checks, 'blocking check')} passed`,
    reviewers.length > 0 && `${plural(reviewers.length, 'reviewer')} left no blocker`,
  ].filter(Boolean);
  const where = `${short(commit)} ${onlyJudged ? 'can ship' : `is on ${target}`}`;
  const more = remark ? ` ${remark}` : '';
  const doubt = run.spec.mode === 'merge' ? doubtOnMerge(run) : doubtOnTests(run);
  if (doubt) return ending('shipped', 'tests_changed', `${where}, but not verified. ${doubt}${more}`);
  const passed = evidence.length > 0 ? `${where}: ${evidence.join(', and ')}.` : `${where}.`;
  if (checks === 0)
    return ending('shipped', 'unchecked', `${passed} It is unchecked: no blocking check is configured.${more}`);
  const isVerified = run.spec.mode === 'merge' ? mergesOnlyVerified(run) : earnsVerified(run.folder.view().proof);
  return ending('shipped', isVerified ? 'verified' : 'checked', `${passed}${more}`);
}

/**
 * Moves the destination to `commit`, unless the run is fenced. It is overtaken if someone else moved it first, or
 * one of the `riders`, whose work the commit holds too, has been stopped.
 */
export function land(
  run: OpenRun,
  onto: Destination,
  commit: string,
  from?: string,
  riders: OpenRun[] = [],
): Promise<Exclude<BranchMove, { result: 'moved' }> | { result: 'moved'; ending: Ending }> {
  return underLocks([run, ...riders], async () => {
    run.assertOpen();
    if (!riders.every((rider) => rider.isOpen)) return { result: 'overtaken' };
    // Claimed first, so that whoever comes after a crash knows what to look for.
    await Promise.all(
      [run, ...riders].map(({ folder }) => keepFirst(folder.path('landings', commit), { by: run.spec.id })),
    );
    const move = await underLease(
      [run, ...riders],
      (along) => onto.advance([run, ...riders], from, commit, along),
      (each) => ({
        ending: shippedEnding(each, commit, onto.branch),
        delivery: { mode: each.config.deliver, commit, target: onto.branch, proof: each.folder.view().proof },
      }),
    );
    return move.result === 'moved' ? { ...move, ending: await markDelivered(run, commit, onto.branch) } : move;
  });
}

/** In the order of their ids, so that two who each take the other along cannot wait for each other. */
function underLocks<T>(runs: OpenRun[], work: () => Promise<T>): Promise<T> {
  const [first, ...rest] = runs.toSorted((a, b) => a.spec.id.localeCompare(b.spec.id));
  return first ? first.locked(() => underLocks(rest, work)) : work();
}

/** The run's ending if its work was delivered, even if a crash kept that from being recorded. */
export async function deliveredEnding(run: OpenRun): Promise<Ending | undefined> {
  const recorded = run.stored('delivered');
  const claimed = namesIn(run.folder.path('landings')).filter((name) => !name.includes('.'));
  if (recorded || claimed.length === 0) return recorded;

  const carriers = claimed.flatMap(
    (commit) => readRecord<{ by?: string }>(run.folder.path('landings', commit))?.by ?? [],
  );
  const finishing = finishLandings(
    run,
    carriers.map((id) => new RunFolder(run.folder.home, id)),
  );
  // An ending must come to its outcome. The next landing in this repository takes up what is left.
  if (run.folder.has('ending')) await run.succeeds('landing_unfinished', 'Look at your checkout', () => finishing);
  else await finishing;
  const branch = run.spec.target ?? run.spec.branch;
  const tip = await destinationOf(run, branch, { signal: run.signal, timeoutMs: LOOK_MS })
    .tip()
    .catch((error) => lookFailed(run, branch, error));
  for (const commit of claimed) {
    if (tip && (await run.git.contains(tip, commit))) return markDelivered(run, commit, branch);
  }
  return undefined;
}

/** A repository that is gone holds nothing. A remote that is out of reach may, and a live run will look again. */
function lookFailed(run: OpenRun, branch: string, error: unknown): undefined {
  if (!(error instanceof RemoteFailure && error.passing && run.folder.has('ending'))) return;
  run.warn({ kind: 'delivery_unknown', message: `A push to ${branch} may have gone through. ${messageOf(error)}` });
}
