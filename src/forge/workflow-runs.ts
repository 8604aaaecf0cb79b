import { type Api, PAGE } from './api.js';

/** One run of a GitHub Actions workflow. Its jobs are the check runs of its `suite`. */
export interface WorkflowRun {
  id: number;
  name: string;
  path: string;
  suite: number;
  /** Null until it is over. */
  conclusion: string | null;
  url: string;
}

/** The newest run of each workflow on a commit, and the suites of the runs that those have replaced. */
export async function workflowRunsOf({ octokit, repo }: Api, commit: string) {
  const query = { ...repo, ...PAGE, head_sha: commit, exclude_pull_requests: true };
  const listed = await octokit.paginate(octokit.actions.listWorkflowRunsForRepo, query);
  const runs = listed.filter((run) => run.head_sha === commit);

  type Listed = (typeof runs)[number];
  // A run that was skipped, as for a label that it does not care about, says nothing about an earlier failure.
  const ran = (run: Listed) => Number(run.conclusion !== 'skipped');
  // A rerun keeps its id, and gets a new time.
  const started = (run: Listed) => Date.parse(run.run_started_at ?? run.created_at);
  const oldestFirst = runs.toSorted(
    (a, b) => ran(a) - ran(b) || started(a) - started(b) || Number(a.id) - Number(b.id),
  );
  // The run for a push tests the commit, and the run for a pull request tests its merge. Neither replaces the other.
  const newest = [...new Map(oldestFirst.map((run) => [`${run.workflow_id} ${run.event}`, run])).values()];

  const summaryOf = (run: Listed): WorkflowRun => ({
    id: Number(run.id),
    name: run.name || run.path,
    path: run.path,
    suite: Number(run.check_suite_id),
    conclusion: run.conclusion ?? (run.status === 'action_required' ? run.status : null),
    url: run.html_url,
  });
  return {
    current: newest.map(summaryOf),
    outdatedSuites: runs.filter((run) => !newest.includes(run)).map((run) => summaryOf(run).suite),
  };
}

/** The jobs of a run's latest attempt. */
export async function jobsOf({ octokit, repo }: Api, run: WorkflowRun) {
  const jobs = await octokit.paginate(octokit.actions.listJobsForWorkflowRun, { ...repo, ...PAGE, run_id: run.id });
  return jobs.map(({ id, name, conclusion, html_url }) => ({ id: Number(id), name, conclusion, url: html_url }));
}
