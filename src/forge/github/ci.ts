// GitHub has check runs, workflow runs and commit statuses, and a project's CI may use any of them.
import { unlessHidden } from '../errors.js';
import type { CiReport, Job, Requirement, Workflow } from '../forge.js';
import { type Api, PAGE } from './api.js';
import { stateOf } from './states.js';
import { type WorkflowRun, workflowRunsOf } from './workflow-runs.js';

/** What a check run and a job of a workflow run have in common. */
type CheckRun = Job & { id: number; suite: number };

export async function ciOf(api: Api, commit: string): Promise<CiReport> {
  // Workflows come first, so that one that is seen as finished has all its jobs in the list that follows.
  const runs = await unlessHidden(workflowRunsOf(api, commit));
  const { current = [], suites = [] } = runs ?? {};
  const listing = checkRunsOf(api, commit);
  // A fine-grained token cannot be allowed to read check runs, but can read the same jobs through their workflows.
  const listed = await (runs ? unlessHidden(listing) : listing);
  const jobs = latest(listed ?? (await jobsOf(api, current)));

  const withJobs = (run: WorkflowRun): Workflow => ({ ...run, jobs: jobs.filter(({ suite }) => suite === run.suite) });
  const checks = [...jobs.filter(({ suite }) => !suites.includes(suite)), ...(await statusesOf(api, commit))];
  return { workflows: current.map(withJobs), checks, partial: !listed };
}

/** The latest of each context. Octokit cannot page through this reply, which is not a plain list. */
async function statusesOf({ octokit, repo }: Api, ref: string): Promise<Job[]> {
  const checks = [];
  for (let page = 1; ; page++) {
    const { data, headers } = await octokit.repos.getCombinedStatusForRef({ ...repo, ...PAGE, ref, page });
    for (const { context, state, description, target_url } of data.statuses) {
      checks.push({ name: context, state: stateOf(state), summary: description || state, url: target_url });
    }
    if (!headers.link?.includes('rel="next"')) return checks;
  }
}

async function checkRunsOf({ octokit, repo }: Api, commit: string): Promise<CheckRun[]> {
  const listed = await octokit.paginate(octokit.checks.listForRef, { ...repo, ...PAGE, ref: commit });
  return listed
    .filter((run) => run.head_sha === commit)
    .map(({ id, app, name, check_suite, status, conclusion, output, html_url }) => ({
      id: Number(id),
      name,
      suite: Number(check_suite?.id ?? 0),
      state: stateOf(conclusion ?? status),
      summary: [output?.title, output?.summary, output?.text].filter(Boolean).join('\n') || (conclusion ?? ''),
      url: html_url,
      log: app?.slug === 'github-actions' ? String(id) : undefined,
    }));
}

async function jobsOf({ octokit, repo }: Api, runs: WorkflowRun[]): Promise<CheckRun[]> {
  const jobs = [];
  for (const { id: run_id, suite } of runs) {
    const listed = await octokit.paginate(octokit.actions.listJobsForWorkflowRun, { ...repo, ...PAGE, run_id });
    for (const { id, name, status, conclusion, html_url: url } of listed) {
      const state = stateOf(conclusion ?? status);
      jobs.push({ id: Number(id), name, suite, state, summary: conclusion ?? '', url, log: String(id) });
    }
  }
  return jobs;
}

/** Only a rerun in the same suite replaces a job: two workflows may each have one called "build". */
function latest(jobs: CheckRun[]): CheckRun[] {
  const oldestFirst = jobs.toSorted((a, b) => a.id - b.id);
  return [...new Map(oldestFirst.map((job) => [`${job.suite} ${job.name}`, job])).values()];
}

/** From the branch's protection and from rulesets. These two requests, unlike the settings', need no administrator. */
export async function requirementsOf({ octokit, repo }: Api, branch: string): Promise<Requirement[]> {
  const found = await unlessHidden(octokit.repos.getBranch({ ...repo, branch }));
  const rules = await unlessHidden(octokit.paginate(octokit.repos.getBranchRules, { ...repo, ...PAGE, branch }));
  const protection = found?.data.protection?.required_status_checks;
  const ruled = (rules ?? []).flatMap((rule) => {
    if (rule.type === 'workflows') return (rule.parameters?.workflows ?? []).map(({ path }) => path);
    if (rule.type !== 'required_status_checks') return [];
    return (rule.parameters?.required_status_checks ?? []).map(({ context }) => context);
  });
  const names = [...(protection?.enforcement_level === 'off' ? [] : (protection?.contexts ?? [])), ...ruled];
  return names.map((name) => ({ name, matches: (given) => given === name }));
}

export async function jobLogOf({ octokit, repo }: Api, job: string): Promise<ReadableStream<Uint8Array>> {
  // The reply is a redirect to GitHub's storage, which fetch follows without the token.
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: Number(job), request });
  return data as ReadableStream<Uint8Array>;
}
