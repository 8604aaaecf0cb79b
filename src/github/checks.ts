import { type Api, PAGE } from './api.js';

/** A check run or a commit status: GitHub has both, and a project's CI may use either. */
export interface RemoteCheck {
  name: string;
  state: 'pending' | 'green' | 'failed';
  summary: string;
  url: string | null;
  /** The GitHub Actions job behind it, if it is one. */
  job?: number;
}

const SUMMARY_LENGTH = 4000;

/** Whatever is not listed is pending, including a check that waits for a person's approval. */
const STATES: Record<string, RemoteCheck['state']> = {
  success: 'green',
  neutral: 'green',
  skipped: 'green',
  failure: 'failed',
  error: 'failed',
  timed_out: 'failed',
  cancelled: 'failed',
  startup_failure: 'failed',
};

/** The latest attempt of every check on one commit. */
export async function checksOf(api: Api, commit: string): Promise<RemoteCheck[]> {
  const { octokit, repo } = api;
  const listed = await octokit.paginate(octokit.checks.listForRef, { ...repo, ...PAGE, ref: commit });
  const statuses = await statusesOf(api, commit);

  // Two workflows may each have a job called "build", and the success of one must not hide the failure of the other.
  // So only a rerun in the same suite replaces a run, unless that was cancelled in favour of a newer one.
  const oldestFirst = listed.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const runs = [...new Map(oldestFirst.map((run) => [`${run.check_suite?.id} ${run.name}`, run])).values()]
    .filter((run) => run.head_sha === commit)
    .filter((run) => run.conclusion !== 'cancelled' || !listed.some((it) => it.name === run.name && it.id > run.id));
  return [
    ...runs.map(({ id, app, name, conclusion, output, html_url }) => {
      const summary = [output?.title, output?.summary, output?.text].filter(Boolean).join('\n');
      const job = app?.slug === 'github-actions' ? Number(id) : undefined;
      return { ...check(name, conclusion, summary, html_url), job };
    }),
    ...statuses.map((it) => check(it.context, it.state, it.description, it.target_url)),
  ];
}

const check = (name: string, result: string | null, summary: string | null, url: string | null): RemoteCheck => ({
  name,
  state: STATES[result ?? ''] ?? 'pending',
  summary: (summary || result || '').slice(0, SUMMARY_LENGTH),
  url,
});

/** The latest of each context. Octokit cannot page through this reply, which is not a plain list. */
async function statusesOf({ octokit, repo }: Api, ref: string) {
  const statuses = [];
  for (let page = 1; ; page++) {
    const { data, headers } = await octokit.repos.getCombinedStatusForRef({ ...repo, ...PAGE, ref, page });
    statuses.push(...data.statuses);
    if (!headers.link?.includes('rel="next"')) return statuses;
  }
}
