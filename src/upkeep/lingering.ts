// A run can be ended without Temporal. Its workflow, if it was asleep then, has to be told.
import type { Repair } from '../domain/upkeep.js';
import type { Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';
import type { ListedWorkflow, Workflows } from './workflows.js';

/** This home's ended runs among those of some workflows. */
export const endedRunsOf = (home: Home, server: string, listed: ListedWorkflow[]): RunFolder[] =>
  listed.flatMap((workflow) => endedRunOf(home, workflow) ?? []).filter((run) => run.read('spec')?.server === server);

function endedRunOf(home: Home, { workflowId, runId }: ListedWorkflow): RunFolder | undefined {
  // A cluster may lack Gaffer's search attributes, but a workflow id of Gaffer's choosing ends in the run's id.
  const id = (runId || workflowId).match(/[a-z0-9]{1,32}$/)?.[0];
  const run = id ? new RunFolder(home, id) : undefined;
  return run?.has('outcome') && run.read('spec')?.workflowId === workflowId ? run : undefined;
}

/** A busy workflow needs no telling: its activity sees the fence. */
export async function dismiss(run: RunFolder, workflows: Workflows): Promise<Repair | undefined> {
  if (run.hasMoved) return undefined;
  const state = await workflows.stateOf(run);
  if (state === 'asleep') {
    await workflows.wake(run);
    return { run: run.id, action: 'woken', message: 'It had ended while its workflow slept. Woke the workflow.' };
  }
  if (state !== 'stuck') return undefined;
  await workflows.close(run);
  return { run: run.id, action: 'closed', message: 'It had ended, and its workflow kept failing. Terminated that.' };
}
