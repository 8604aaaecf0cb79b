// A run can be ended without Temporal. Its workflow, if it was asleep then, has to be told.
import type { Repair } from '../../domain/upkeep.js';
import type { Home } from '../../store/home.js';
import { RunFolder } from '../../store/run-folder.js';
import { runsOfTaskId } from '../../store/task-lock.js';
import type { OpenWorkflow, Workflows } from './workflows.js';

/** This home's ended runs whose workflow is listed as open. */
export async function runsWithLingeringWorkflow(home: Home, workflows: Workflows): Promise<RunFolder[]> {
  return (await workflows.open())
    .flatMap((workflow) => endedRunOf(home, workflow) ?? [])
    .filter((run) => run.spec.server === workflows.server);
}

function endedRunOf(home: Home, { workflowId, taskId, startedAt }: OpenWorkflow): RunFolder | undefined {
  const owns = (run: RunFolder) => run.has('outcome') && run.read('spec')?.workflowId === workflowId;
  // A workflow id of Gaffer's choosing ends in the run's id.
  const suffix = workflowId.match(/^gaffer-.*-([a-z0-9]{1,32})$/)?.[1];
  const named = suffix && new RunFolder(home, suffix);
  if (named && owns(named)) return named;
  // Any other id can be used again, for a workflow that has nothing to do with the run.
  const outlived = (run: RunFolder) => startedAt < Date.parse(run.read('outcome')?.at ?? '');
  return taskId === undefined ? undefined : runsOfTaskId(home, taskId).find((run) => owns(run) && outlived(run));
}

/** A busy workflow needs no telling: its activity sees the fence. */
export async function dismiss(run: RunFolder, workflows: Workflows): Promise<Repair | undefined> {
  const state = await workflows.stateOf(run);
  if (state === 'asleep') {
    await workflows.wake(run);
    return { run: run.id, action: 'woken', message: 'It had ended while its workflow slept. Woke the workflow.' };
  }
  if (state !== 'stuck') return undefined;
  await workflows.close(run);
  return { run: run.id, action: 'closed', message: 'It had ended, and its workflow kept failing. Terminated that.' };
}
