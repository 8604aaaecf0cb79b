import { existsSync, readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { eventually } from '../world/index.js';

/** A coder's shell line that leaves a file named after its task. */
export const LEAVE_FILE = 'echo done > "$GAFFER_TASK_ID.txt"';

/** Tasks from `{ id: needs }`. */
export const tasksOf = (needs) =>
  Object.entries(needs).map(([id, needs]) => ({ id, prompt: `Do ${id}.`, needs: needs as string[] }));

export const boardFile = (tasks) => stringify({ tasks });

export const statuses = ({ tasks }) => Object.fromEntries(tasks.map(({ id, status }) => [id, status]));

export const taskOf = ({ tasks }, id) => tasks.find((task) => task.id === id);

/** Waits until a task of a live board is as `holds` wants it. */
export const taskWhen = (handle, id, holds) =>
  eventually(async () => {
    const task = taskOf(await handle.status(), id);
    return holds(task) && task;
  });

/** A file in which scripted processes note that they ran. */
export function journal(world) {
  const path = world.path('journal');
  return {
    path,
    note: (text = '$GAFFER_TASK_ID') => `echo "${text}" >> '${path}'`,
    lines: () => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : []),
  };
}

/** A shell line for one task only. */
export const only = (id, line) => `if [ "$GAFFER_TASK_ID" = ${id} ]; then ${line}; fi`;

/** Temporal's handle on the workflow of a board or a run. */
export const workflowOf = async (world, handle) =>
  (await world.temporal()).workflow.getHandle((await handle.status()).workflowId);

/** Waits until a board's workflow has been sent a signal. */
export async function heard(world, handle, signal) {
  const workflow = await workflowOf(world, handle);
  const isIt = (event) => event.workflowExecutionSignaledEventAttributes?.signalName === signal;
  await eventually(async () => (await workflow.fetchHistory()).events.some(isIt));
}
