// A run is an orphan when no workflow will take it any further.
import { type Ending, ending, STOP_REQUESTED, TERMINATED } from '../domain/outcome.js';
import { isUrl } from '../domain/repo-name.js';
import { endRun } from '../run/ending/end.js';
import { OpenRun } from '../run/open-run.js';
import type { RunFolder } from '../store/run-folder.js';
import { isRequested } from '../store/start-requests.js';
import type { WorkflowState, Workflows } from './workflows.js';

const ORPHANED: Partial<Record<WorkflowState, Ending>> = {
  cancelled: STOP_REQUESTED,
  closed: TERMINATED,
  missing: ending('stopped', 'terminated', 'Temporal no longer has its workflow.'),
};

/** What Temporal says of a run's workflow, and how the run is to end if it is an orphan. */
export async function examine(run: RunFolder, workflows: Workflows) {
  const state = await workflows.stateOf(run);
  const inAbsence = isUrl(run.spec.repo) ? await workflows.endingInAbsence(run) : undefined;
  if (inAbsence) return { state, reason: inAbsence };
  if (state !== 'missing') return { state, reason: ORPHANED[state] };
  // That call may have started the service, which asks for every live run's workflow when it replaces its database.
  const isToCome = isRequested(run) || run.events.of('phase.started').length === 0;
  // Asked again, since a workflow that was started in between must not look lost.
  const now = await workflows.stateOf(run);
  return { state: now, reason: now === 'missing' && isToCome ? undefined : ORPHANED[now] };
}

/** For a start that finds its task taken. Joining an orphan would drop the new prompt, so that run is ended first. */
export async function endIfOrphan(run: RunFolder, workflows: Workflows): Promise<void> {
  if (run.spec.server !== workflows.server) return;
  // No answer from Temporal is no proof.
  const { reason } = await examine(run, workflows).catch(() => ({ reason: undefined }));
  if (!reason) return;
  await endRun(new OpenRun(run), reason);
  await publishOutcome(run, workflows).catch(() => {});
}

/**
 * A terminated workflow can never say how its run ended, so another is started to say it. One that this misses is
 * found again by reconciliation.
 */
export async function publishOutcome(run: RunFolder, workflows: Workflows): Promise<void> {
  if (!run.has('outcome') || run.has('published')) return;
  if (await workflows.publish(run)) await run.keepFirst('published', { at: new Date().toISOString() });
}
