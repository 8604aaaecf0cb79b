import { basename } from 'node:path/posix';
import { unlessHidden } from '../errors.js';
import type { Workflow } from '../forge.js';
import { type Api, PAGE } from './api.js';
import { stateOf } from './states.js';

/** One run of a GitHub Actions workflow. Its jobs are the check runs of its `suite`. */
export type WorkflowRun = Omit<Workflow, 'jobs'> & { id: number; suite: number };

const CHANGE_EVENTS = ['push', 'pull_request', 'pull_request_target', 'merge_group'];

/** The newest run of each workflow on a commit, and the suites of all runs, the replaced ones too. */
export async function workflowRunsOf(api: Api, commit: string): Promise<{ current: WorkflowRun[]; suites: number[] }> {
  const query = { ...api.repo, ...PAGE, head_sha: commit, exclude_pull_requests: true };
  const listed = await api.octokit.paginate(api.octokit.actions.listWorkflowRunsForRepo, query);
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

  const names = newest.length > 0 ? await workflowNames(api) : undefined;
  const current = newest.map((run) => {
    const key = String(run.workflow_id);
    // A workflow that a ruleset brings in from elsewhere may have its repository before its path, and a ref after it.
    const path = run.path.replace(/^.*\/(?=\.github\/workflows\/)|@.*$/g, '');
    return {
      id: Number(run.id),
      suite: Number(run.check_suite_id),
      key,
      path,
      name: names?.get(key) || run.name || path,
      aliases: [key, basename(path), run.name || path],
      state: stateOf(run.conclusion ?? run.status),
      summary: run.conclusion ? `The workflow ${path} ended as ${run.conclusion}.` : '',
      url: run.html_url,
      forChange: CHANGE_EVENTS.includes(run.event),
    };
  });
  return { current, suites: runs.map((run) => Number(run.check_suite_id)) };
}

/** By id. With `run-name`, a run is not called what its workflow is. */
async function workflowNames({ octokit, repo }: Api): Promise<Map<string, string>> {
  const listed = await unlessHidden(octokit.paginate(octokit.actions.listRepoWorkflows, { ...repo, ...PAGE }));
  return new Map(listed?.map(({ id, name }) => [String(id), name]));
}
