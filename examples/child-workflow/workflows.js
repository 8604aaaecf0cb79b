import { executeChild, workflowInfo } from '@temporalio/workflow';

/** Tries a change on one repository, and takes it to the others only if it ships there. */
export async function rollOut({ repos: [first, ...others], task }) {
  const runOn = async (repo, index) => {
    const { outcome, branch } = await executeChild('runTask', {
      args: [{ repo, task }],
      taskQueue: 'gaffer',
      workflowId: `${workflowInfo().workflowId}-${index}`,
      // A cancelled run ends its agents and saves its work at once. A terminated one waits for reconciliation.
      parentClosePolicy: 'REQUEST_CANCEL',
    });
    return { repo, status: outcome.status, branch };
  };

  const trial = await runOn(first, 0);
  if (trial.status !== 'shipped') return [trial];
  return [trial, ...(await Promise.all(others.map((repo, index) => runOn(repo, index + 1))))];
}
