import { type Api, PAGE } from './api.js';
import { unlessHidden } from './errors.js';
import { jobsOf, type WorkflowRun, workflowRunsOf } from './workflow-runs.js';

/** A check run, a workflow run or a commit status: GitHub has all three, and a project's CI may use any. */
export interface RemoteCheck {
  name: string;
  /** `held`: it goes no further until a person acts, as by approving a workflow. */
  state: 'pending' | 'green' | 'failed' | 'cancelled' | 'held';
  summary: string;
  url: string | null;
  /** Null for a commit status. */
  suite: number | null;
  /** The GitHub Actions workflow and job behind it. */
  workflow?: string;
  job?: number;
}

/** What a check run and a job of a workflow run have in common. */
interface Job {
  id: number;
  name: string;
  suite: number;
  conclusion: string | null;
  summary: string;
  url: string | null;
  hasLog: boolean;
}

const SUMMARY_LENGTH = 4000;

/** Whatever is not listed is pending. */
const STATES: Record<string, RemoteCheck['state']> = {
  success: 'green',
  neutral: 'green',
  skipped: 'green',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  cancelled: 'cancelled',
  action_required: 'held',
};

/** The latest attempt of each check run and workflow on a commit. `partial`: the token sees GitHub Actions alone. */
export async function checkRunsOf(api: Api, commit: string): Promise<{ checks: RemoteCheck[]; partial: boolean }> {
  // Workflows come first, so that one that is seen as finished has all its jobs in the list that follows.
  const workflows = await unlessHidden(workflowRunsOf(api, commit));
  const { current = [], outdatedSuites = [] } = workflows ?? {};
  const listing = listCheckRuns(api, commit);
  // A fine-grained token cannot be allowed to read check runs, but can read the same jobs through their workflows.
  const listed = await (workflows ? unlessHidden(listing) : listing);
  const jobs = latest(listed ?? (await listJobs(api, current))).filter(({ suite }) => !outdatedSuites.includes(suite));

  const checks = jobs.map(({ id, name, suite, conclusion, summary, url, hasLog }) => ({
    ...check(name, conclusion, summary, url),
    suite,
    workflow: current.find((run) => run.suite === suite)?.name,
    job: hasLog ? id : undefined,
  }));
  return { checks: [...checks, ...current.flatMap((run) => beyondItsJobs(run, checks))], partial: !listed };
}

/** The latest of each context. Octokit cannot page through this reply, which is not a plain list. */
export async function statusesOf({ octokit, repo }: Api, ref: string): Promise<RemoteCheck[]> {
  const checks = [];
  for (let page = 1; ; page++) {
    const { data, headers } = await octokit.repos.getCombinedStatusForRef({ ...repo, ...PAGE, ref, page });
    checks.push(...data.statuses.map((it) => check(it.context, it.state, it.description, it.target_url)));
    if (!headers.link?.includes('rel="next"')) return checks;
  }
}

const check = (name: string, result: string | null, summary: string | null, url: string | null): RemoteCheck => ({
  name,
  state: STATES[result ?? ''] ?? 'pending',
  summary: (summary || result || '').slice(0, SUMMARY_LENGTH),
  url,
  suite: null,
});

async function listCheckRuns({ octokit, repo }: Api, commit: string): Promise<Job[]> {
  const listed = await octokit.paginate(octokit.checks.listForRef, { ...repo, ...PAGE, ref: commit });
  return listed
    .filter((run) => run.head_sha === commit)
    .map(({ id, app, name, check_suite, conclusion, output, html_url }) => ({
      id: Number(id),
      name,
      suite: Number(check_suite?.id ?? 0),
      conclusion,
      summary: [output?.title, output?.summary, output?.text].filter(Boolean).join('\n'),
      url: html_url,
      hasLog: app?.slug === 'github-actions',
    }));
}

async function listJobs(api: Api, runs: WorkflowRun[]): Promise<Job[]> {
  const jobs = [];
  for (const run of runs) {
    for (const job of await jobsOf(api, run)) jobs.push({ ...job, suite: run.suite, summary: '', hasLog: true });
  }
  return jobs;
}

/**
 * Two workflows may each have a job called "build", and the success of one must not hide the failure of the other.
 * So only a rerun in the same suite replaces a job, unless that was cancelled in favour of a newer one.
 */
function latest(jobs: Job[]): Job[] {
  const oldestFirst = jobs.toSorted((a, b) => a.id - b.id);
  return [...new Map(oldestFirst.map((job) => [`${job.suite} ${job.name}`, job])).values()].filter(
    (job) => job.conclusion !== 'cancelled' || !jobs.some((it) => it.name === job.name && it.id > job.id),
  );
}

/** A workflow is a check of its own when no job tells its state: it failed to start, say, or is between two jobs. */
function beyondItsJobs({ name, path, suite, conclusion, url }: WorkflowRun, jobs: RemoteCheck[]): RemoteCheck[] {
  const summary = conclusion && `The workflow ${path} ended as ${conclusion}.`;
  const whole = { ...check(name, conclusion, summary, url), suite, workflow: name };
  const own = jobs.filter((job) => job.suite === suite);
  const told = own.some(({ state }) => whole.state === 'green' || state === whole.state);
  return told ? [] : [whole];
}
