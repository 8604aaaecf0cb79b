import type { PipelineSchema } from '@gitbeaker/rest';
import { refusedWith, unlessHidden } from '../errors.js';
import type { CiReport, Job, Requirement, Workflow } from '../forge.js';
import { type Api, PAGE } from './api.js';

type Pipeline = Pick<PipelineSchema, 'id' | 'project_id' | 'sha' | 'ref' | 'status' | 'web_url'> & { source?: string };

/** Whatever is not listed is pending. */
const STATES: Record<string, Job['state']> = {
  success: 'green',
  skipped: 'skipped',
  failed: 'failed',
  canceled: 'cancelled',
  manual: 'held',
};

const CHANGE_SOURCES = ['push', 'merge_request_event', 'external'];

export async function ciOf(api: Api, commit: string, pull?: string): Promise<CiReport> {
  const own = await pipelinesOn(api, commit);
  const merged = pull === undefined ? undefined : await mergedResult(api, pull, commit);
  const oldestFirst = [...own, ...(merged ? [merged] : [])].sort((a, b) => a.id - b.id);
  // A merge request's pipelines replace one another, on whichever of its refs they ran.
  const laneOf = ({ ref, source }: Pipeline) =>
    source === 'external' ? 'external' : ref.replace(/^(refs\/merge-requests\/\d+)\/.*/, '$1');
  const workflows = [];
  for (const pipeline of new Map(oldestFirst.map((it) => [laneOf(it), it])).values()) {
    workflows.push(await workflowOf(api, pipeline));
  }
  return { workflows, checks: [], partial: false };
}

export async function pipelinesOn({ gitlab, project }: Api, sha: string): Promise<Pipeline[]> {
  try {
    return await gitlab.Pipelines.all(project, { ...PAGE, sha });
  } catch (error) {
    // A project that has CI turned off hides its pipelines from everyone.
    if (refusedWith(error, 403) && (await gitlab.Projects.show(project)).builds_access_level === 'disabled') return [];
    throw error;
  }
}

/** It runs on a merge that GitLab makes. After a push, `head_pipeline` is for a while still the earlier commit's. */
async function mergedResult({ gitlab, project }: Api, pull: string, commit: string): Promise<Pipeline | undefined> {
  const { head_pipeline: pipeline } = await gitlab.MergeRequests.show(project, Number(pull));
  if (!pipeline?.ref.endsWith(`merge-requests/${pull}/merge`) || pipeline.sha === commit) return undefined;
  const merge = await unlessHidden(gitlab.Commits.show(project, pipeline.sha));
  return merge?.parent_ids?.includes(commit) ? pipeline : undefined;
}

async function workflowOf(api: Api, pipeline: Pipeline): Promise<Workflow> {
  const { id, sha, status, source = 'push', web_url } = pipeline;
  const isExternal = source === 'external';
  const own = isExternal ? [] : await jobsOf(api, api.project, id, status !== 'success');
  // Other services' statuses join a pipeline without being among its jobs.
  const statuses = (await unlessHidden(api.gitlab.Commits.allStatuses(api.project, sha, PAGE as object))) ?? [];
  const others = statuses
    .filter((it) => it.pipeline_id === id && !own.some(({ name }) => name === it.name))
    .map((it) => jobOf({ ...it, web_url: it.target_url, failure_reason: it.description }));
  return {
    key: isExternal ? 'external' : 'pipeline',
    name: 'pipeline',
    path: '.gitlab-ci.yml',
    state: STATES[status] ?? 'pending',
    summary: `The pipeline's status is ${status}. If no job ran, check .gitlab-ci.yml.`,
    url: web_url,
    forChange: CHANGE_SOURCES.includes(source),
    jobs: [...own, ...others],
  };
}

/** A job that starts another pipeline has no log. Where it has failed, it is given that of the first failure below it. */
async function jobsOf(api: Api, project: string | number, pipelineId: number, withCauses: boolean): Promise<Job[]> {
  const { Jobs } = api.gitlab;
  const jobs: Job[] = (await Jobs.all(project, { ...PAGE, pipelineId })).map((job) => ({
    ...jobOf(job),
    log: `${encodeURIComponent(project)}/jobs/${job.id}`,
  }));
  for (const bridge of (await unlessHidden(Jobs.allPipelineBridges(project, pipelineId, PAGE as object))) ?? []) {
    const below = withCauses && bridge.status === 'failed' && (bridge.downstream_pipeline as Pipeline | null);
    const causes = below ? await unlessHidden(jobsOf(api, below.project_id, below.id, true)) : undefined;
    jobs.push({ ...jobOf(bridge), log: causes?.find(({ state, mayFail }) => state === 'failed' && !mayFail)?.log });
  }
  return jobs;
}

type Listed = {
  name: string;
  status: string;
  allow_failure: boolean;
  web_url: string | null;
  failure_reason?: unknown;
};

const jobOf = ({ name, status, allow_failure, web_url, failure_reason }: Listed): Job => ({
  name,
  // A manual job holds up its pipeline only if it may not fail.
  state: status === 'manual' && allow_failure ? 'skipped' : (STATES[status] ?? 'pending'),
  summary: String(failure_reason || status),
  url: web_url,
  mayFail: allow_failure,
});

export async function requirementsOf({ gitlab, project }: Api): Promise<Requirement[]> {
  const { only_allow_merge_if_pipeline_succeeds: isRequired } = await gitlab.Projects.show(project);
  return isRequired ? [{ name: 'pipeline', matches: () => true }] : [];
}

export const jobLogOf = (api: Api, log: string) =>
  api.request<ReadableStream<Uint8Array>>('GET', `projects/${log}/trace`, { stream: true });
