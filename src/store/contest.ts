// Which run stands for a task that had rivals.
import type { RunFolder } from './run-folder.js';

/** The run itself, or for one that holds a contest the chosen rival, once there is one. */
export function shownAs(run: RunFolder): RunFolder {
  const chosen = run.read('choice')?.runId;
  return (chosen && run.rivals.find(({ id }) => id === chosen)) || run;
}

/** The same, from any of the rivals too. */
export const faceOf = (run: RunFolder): RunFolder => shownAs(run.contest ?? run);
