import type { ExpandedMergeRequestSchema, MergeRequestSchema } from '@gitbeaker/rest';
import { refusedWith } from '../errors.js';
import type { PullRequest, PullRequestDraft } from '../forge.js';
import { type Api, withoutQuickActions } from './api.js';

export const mergeRequest = async ({ gitlab, project }: Api, id: string): Promise<PullRequest> =>
  pullRequestOf(await gitlab.MergeRequests.show(project, Number(id)));

export async function mergeRequestsFrom({ gitlab, project }: Api, sourceBranch: string): Promise<PullRequest[]> {
  const listed = await gitlab.MergeRequests.all({ projectId: project, sourceBranch });
  return listed.map(pullRequestOf).filter((pull) => pull.branch === sourceBranch && !pull.fromFork);
}

export async function openMergeRequest(api: Api, { head, base, title, body }: PullRequestDraft): Promise<PullRequest> {
  const description = withoutQuickActions(body);
  try {
    return pullRequestOf(await api.gitlab.MergeRequests.create(api.project, head, base, title, { description }));
  } catch (error) {
    const winner =
      refusedWith(error, 409) && (await mergeRequestsFrom(api, head)).find(({ state }) => state === 'open');
    if (!winner) throw error;
    return winner;
  }
}

export async function replaceDescription({ gitlab, project }: Api, id: string, body: string): Promise<void> {
  await gitlab.MergeRequests.edit(project, Number(id), { description: withoutQuickActions(body) });
}

function pullRequestOf(request: MergeRequestSchema): PullRequest {
  // A list does not have them, nor does a merge request that is only seconds old.
  const { diff_refs } = request as Partial<ExpandedMergeRequestSchema>;
  return {
    id: String(request.iid),
    url: request.web_url,
    // It is "locked" while it is being merged.
    state: request.state === 'merged' || request.state === 'closed' ? request.state : 'open',
    title: request.title,
    body: request.description ?? '',
    branch: request.source_branch,
    head: request.sha ?? '',
    ref: `refs/merge-requests/${request.iid}/head`,
    base: { branch: request.target_branch, commit: diff_refs?.start_sha ?? '' },
    fromFork: request.source_project_id !== request.target_project_id,
    conflicted: request.has_conflicts,
  };
}
