import type { Api } from './api.js';

const KEPT_LENGTH = 256_000;
const EXCERPT_LENGTH = 4000;

/** The lines of a GitHub Actions job's log that lead up to its last error. Its check run says only that it failed. */
export async function jobLogOf({ octokit, repo }: Api, job: number): Promise<string> {
  // The reply is a redirect to GitHub's storage, which fetch follows without the token.
  const request = { parseSuccessResponseBody: false };
  const { data } = await octokit.actions.downloadJobLogsForWorkflowRun({ ...repo, job_id: job, request });
  let end = '';
  for await (const text of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
    end = (end + text).slice(-KEPT_LENGTH);
  }
  const lines = end.split(/\r?\n/).map((line) => line.replace(/^\d{4}-\S+Z /, ''));
  // What follows the error is the runner's cleaning up.
  const lastError = lines.findLastIndex((line) => line.startsWith('##[error]'));
  return lines
    .slice(0, lastError + 1 || undefined)
    .join('\n')
    .trim()
    .slice(-EXCERPT_LENGTH);
}
