import type { CiReport, Job, Workflow } from '../forge.js';

/** A job, or a workflow that stands for jobs which it does not have. */
export interface RemoteCheck extends Job {
  workflow?: Omit<Workflow, 'jobs'>;
}

const SUMMARY_LENGTH = 4000;

/** All that CI has to say of a commit, as one list. */
export function checksIn({ workflows, checks }: CiReport): RemoteCheck[] {
  const all = [...withoutReplaced(workflows).flatMap(checksOf), ...withoutReplaced(checks)];
  return all.map((check) => ({ ...check, summary: check.summary.slice(0, SUMMARY_LENGTH) }));
}

/** Whether two checks, on different commits, do the same work. */
export const areTwins = (a: RemoteCheck, b: RemoteCheck): boolean =>
  keyOf(a) === keyOf(b) && a.workflow?.key === b.workflow?.key;

const keyOf = ({ key, name }: Job): string => key ?? name;

/** Where a push and its pull request start the same work, one of the two is often cancelled in favour of the other. */
function withoutReplaced<T extends Job>(runs: T[]): T[] {
  const ran = runs.filter(({ state }) => state !== 'cancelled' && state !== 'skipped').map(keyOf);
  return runs.filter((run) => run.state !== 'cancelled' || !ran.includes(keyOf(run)));
}

/** A workflow is a check of its own when no job tells its state: it failed to start, say, or is between two jobs. */
function checksOf({ jobs, ...workflow }: Workflow): RemoteCheck[] {
  const isOver = workflow.state === 'green' || workflow.state === 'skipped';
  const told = jobs.some(({ state, mayFail }) => isOver || (state === workflow.state && !mayFail));
  const { name, key, state, summary, url } = workflow;
  return [...jobs, ...(told ? [] : [{ name, key, state, summary, url }])].map((job) => ({ ...job, workflow }));
}

/** `undecided`: the job has failed, and only the end of its workflow will tell whether it was allowed to. */
export function weightOf({ state, mayFail, workflow }: RemoteCheck): 'counts' | 'allowed' | 'undecided' {
  if (state !== 'failed' && state !== 'cancelled') return 'counts';
  if (mayFail !== undefined) return mayFail ? 'allowed' : 'counts';
  if (workflow?.state === 'green') return 'allowed';
  return workflow?.state === 'pending' || workflow?.state === 'held' ? 'undecided' : 'counts';
}
