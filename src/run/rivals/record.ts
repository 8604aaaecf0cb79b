import { furthest, type Picked } from '../../domain/rivals/choice.js';
import type { Choice } from '../../domain/rivals/rivals.js';
import type { OpenRun } from '../open-run.js';

export const nameOf = ({ spec }: OpenRun): string => (spec.mode === 'task' && spec.rival?.name) || '';

/** The first choice stands. The rivals see it in the contest's folder. */
export async function recordChoice(run: OpenRun, { name, reason }: Picked): Promise<void> {
  const runId = run.folder.read('rivals')?.find((entry) => entry.name === name)?.runId ?? '';
  const proposed = { runId, reason: run.redact(reason), at: new Date().toISOString() };
  announceChoice(run, await run.folder.keepFirst('choice', proposed));
}

export const announceChoice = (run: OpenRun, { runId, reason }: Choice): void =>
  run.record({ type: 'rival.chosen', runId, reason });

/** For a contest whose rivals have all ended. */
export async function chooseFurthest(run: OpenRun): Promise<void> {
  const ended = run.rivals().map((rival) => ({
    name: nameOf(rival),
    wasReady: rival.stored('ready') !== undefined,
    run: rival.folder.view(),
  }));
  const picked = furthest(ended);
  if (picked) await recordChoice(run, picked);
}
