import { TurnReader } from '../../agents/turn.js';
import { type Ending, ending, isOutcome } from '../../domain/outcome.js';
import { shownAs } from '../../store/contest.js';
import { deliveredEnding } from '../delivery/delivered.js';
import { withLastCheckpoint } from '../failover/lease.js';
import { collectGovernance } from '../governance.js';
import type { OpenRun } from '../open-run.js';
import { finishRound } from '../rounds.js';

/** Closes the run's events and writes its outcome, unless it has one. */
export async function recordOutcome(run: OpenRun, fenced: Ending): Promise<void> {
  if (run.folder.has('outcome')) return;
  // Whatever this host has delivered, the run that took its work tells of that.
  const final = fenced.reason === 'moved' ? fenced : await withLastCheckpoint(run, await finalEnding(run, fenced));
  collectGovernance(run);
  const round = run.events.of('phase.started').findLast(({ phase }) => phase !== 'preflight')?.round;
  if (round) finishRound(run, round);
  await run.events.flush();
  await run.folder.keepFirst('outcome', { ...final, at: new Date().toISOString() });
}

/** What was delivered is shipped, whatever interrupted the run afterwards, and nothing else is. A contest ends as its chosen run. */
async function finalEnding(run: OpenRun, fenced: Ending): Promise<Ending> {
  const delivered = shownAs(run.folder).read('outcome') ?? (await deliveredEnding(run));
  if (delivered) return delivered;
  if (fenced.status === 'shipped') return ending('errored', 'internal', 'The run was told to ship undelivered work.');
  const [pullRequest] = run.events.of('pull_request.opened');
  if (pullRequest && fenced.reason === 'deadline' && !isOutcome(fenced)) {
    return ending('unresolved', 'pr_pending', `The deadline passed with ${pullRequest.url} still open.`);
  }
  return fenced;
}

/** Agents that the ending cut off have spent money too. */
export function collectAgents(run: OpenRun): void {
  for (const { role, name, round, launch, kind } of run.events.of('agent.started')) {
    if (run.events.has('agent.finished', launch)) continue;
    const reader = new TurnReader({ kind, args: [] }, run.launchDir(launch));
    const { usage, finished } = reader.soFar();
    const result = finished?.result ?? 'cancelled';
    const summary = role === 'coder' ? reader.lastWords() : undefined;
    run.record({ type: 'agent.finished', role, name, round, launch, result, usage, summary }, launch);
  }
}
