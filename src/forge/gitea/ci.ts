// All of Gitea's CI reports as commit statuses, its own Actions too.
import picomatch from 'picomatch';
import { unlessHidden } from '../errors.js';
import type { CiReport, Job, Requirement } from '../forge.js';
import type { Api } from './api.js';

interface Status {
  id: number;
  context: string;
  status: string;
  description: string;
  target_url: string;
}

/** Whatever is not listed is pending. */
const STATES: Record<string, Job['state']> = {
  success: 'green',
  warning: 'skipped',
  skipped: 'skipped',
  failure: 'failed',
  error: 'failed',
};

/** A status has fewer states than a job of Actions, whose description tells the rest. */
const DESCRIBED: Record<string, Job['state']> = { 'Has been cancelled': 'cancelled', 'Has been skipped': 'skipped' };

const JOB_PAGE = /\/actions\/runs\/\d+\/jobs\/\d+$/;

export async function ciOf(api: Api, commit: string): Promise<CiReport> {
  const statuses = await api.list<Status>(`commits/${commit}/status`, {}, 'statuses');
  const checks = statuses.map(({ context, status, description, target_url }): Job => {
    const url = target_url ? (URL.parse(target_url, api.location.root)?.href ?? null) : null;
    const check = { name: context, state: STATES[status] ?? 'pending', summary: description || status, url };
    const page = JOB_PAGE.exec(target_url)?.[0];
    if (!page) return check;
    // "ci / test (pull_request)" is called "ci / test (push)" on the base.
    const key = context.replace(/ \(\w+\)$/, '');
    const aliases = [key, context.split(' / ')[0] ?? key];
    return { ...check, key, aliases, state: DESCRIBED[description] ?? check.state, log: `${commit}${page}` };
  });
  return { workflows: [], checks, partial: false };
}

export async function requirementsOf(api: Api, branch: string): Promise<Requirement[]> {
  type Branch = { enable_status_check: boolean; status_check_contexts: string[] | null };
  const found = await unlessHidden(api.get<Branch>(`branches/${encodeURIComponent(branch)}`));
  const patterns = (found?.enable_status_check && found.status_check_contexts) || [];
  // They are globs, in which a slash, a parenthesis and the like stand for themselves.
  return patterns.filter(Boolean).map((name) => {
    const glob = picomatch(name.replace(/[()|+@!]/g, '\\$&'), { bash: true, dot: true });
    return { name, matches: (given) => glob(given) };
  });
}

/** A status links to its job's page, while the API wants the job's id. */
export async function jobLogOf(api: Api, log: string): Promise<ReadableStream<Uint8Array> | undefined> {
  type Listed = { id: number; html_url: string };
  const page = log.slice(log.indexOf('/'));
  const runs = await unlessHidden(
    api.list<Listed>('actions/runs', { head_sha: log.slice(0, -page.length) }, 'workflow_runs'),
  );
  const run = runs?.find(({ html_url }) => html_url?.endsWith(page.replace(/\/jobs\/\d+$/, '')));
  const jobs = run && (await unlessHidden(api.list<Listed>(`actions/runs/${run.id}/jobs`, {}, 'jobs')));
  const job = jobs?.find(({ html_url }) => html_url.endsWith(page));
  // The API lists runs only to administrators, but a public repository shows its logs to anyone.
  const url = job ? api.url(`actions/jobs/${job.id}/logs`) : `${api.location.root}/${api.location.path}${page}/logs`;
  const { body, headers } = await api.connection.request<ReadableStream<Uint8Array>>('GET', url, { stream: true });
  return headers['content-type']?.includes('html') ? undefined : body;
}
