// Who may do what in a repository, and what the token may.
import type { Warning } from '../../domain/events.js';
import { ForgeRefusal, refusedWith, unless, unlessHidden } from '../errors.js';
import type { Api } from './api.js';

export async function canWrite({ octokit, repo }: Api, username: string): Promise<boolean> {
  const found = await unless([404], octokit.repos.getCollaboratorPermissionLevel({ ...repo, username }));
  return ['admin', 'maintain', 'write'].includes(found?.data.permission ?? '');
}

export async function tryWriting({ octokit, repo, fineGrained }: Api, what: 'pulls' | 'issues'): Promise<void> {
  const refuse = (why: string) =>
    new ForgeRefusal(403, `The GitHub token cannot write to ${repo.owner}/${repo.repo}. ${why}`);
  // A token that cannot even read them is told that the repository does not exist.
  if (what === 'pulls') await octokit.pulls.list({ ...repo, per_page: 1 });
  const found = await unlessHidden(octokit.repos.get(repo));
  if (found?.data.archived) throw refuse('The repository is archived.');
  if (fineGrained) {
    // A request that lacks what is required makes nothing. GitHub looks at the token first, and at the request second.
    const isAble = await isAllowed(
      octokit.request(`POST /repos/{owner}/{repo}/${what}` as string, { ...repo, data: {} }),
    );
    if (!isAble) throw refuse(`Give it write access to "${what === 'pulls' ? 'Pull requests' : 'Issues'}".`);
    return;
  }
  const scopes = found?.headers['x-oauth-scopes']?.split(/,\s*/);
  if (scopes && !scopes.includes('repo') && (found?.data.private || !scopes.includes('public_repo'))) {
    throw refuse('Give it the "repo" scope.');
  }
  if (found?.data.permissions?.push === false) throw refuse('Its user has no write access.');
}

export async function blindSpots({ octokit, repo }: Api, branch: string): Promise<Warning[]> {
  const query = { ...repo, per_page: 1 };
  const ref = `heads/${branch}`;
  const statuses = await isAllowed(octokit.repos.getCombinedStatusForRef({ ...query, ref }));
  const checkRuns = await isAllowed(octokit.checks.listForRef({ ...query, ref }));
  const workflows = await isAllowed(octokit.actions.listWorkflowRunsForRepo(query));

  const needed = [...(statuses ? [] : ['"Commit statuses"']), ...(checkRuns || workflows ? [] : ['"Actions"'])];
  if (needed.length > 0) {
    const remedy = `Give it read access to ${needed.join(' and ')}, or use a classic token.`;
    throw new ForgeRefusal(403, `The token cannot read the checks of a pull request. ${remedy}`);
  }
  if (checkRuns && workflows) return [];
  const hidden = checkRuns
    ? 'GitHub Actions, so their logs, and workflows that fail to start, are not seen'
    : 'check runs, so only GitHub Actions and commit statuses are watched';
  return [{ kind: 'ci_hidden', message: `The GitHub token cannot read ${hidden}.` }];
}

/** A branch that GitHub lacks, or a mistake in the request, says nothing against the token. */
const isAllowed = (request: Promise<unknown>): Promise<boolean> =>
  request.then(
    () => true,
    (error) => (refusedWith(error, 403, 404, 410, 422) ? !refusedWith(error, 403) : Promise.reject(error)),
  );
