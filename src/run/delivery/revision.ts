import { pullRequestFeedback } from '../../agents/prompts/feedback.js';
import { ending } from '../../domain/outcome.js';
import { clip, plural, some } from '../../domain/text.js';
import type { Forge } from '../../forge/forge.js';
import type { Decision } from '../../forge/rules/decision.js';
import { jobLogOf } from '../../forge/rules/job-log.js';
import type { Comment } from '../../forge/rules/reviews.js';
import { RunFolder } from '../../store/run-folder.js';
import { OpenRun } from '../open-run.js';
import { sendBack } from '../rounds.js';

const MOST_LOGS = 3;
/** As many as a prompt has room for. The rest go with the next round. */
const MOST_COMMENTS = 25;

/** Sends the coder what CI and people have said of the pull request. */
export async function revise(run: OpenRun, round: number, forge: Forge, decision: Decision & { action: 'revise' }) {
  const { message, changeRequests, comments } = decision;
  const failedChecks = [];
  for (const [index, { name, summary, url, log: job }] of decision.failedChecks.entries()) {
    // A log may have expired, or the token may not read it. The coder is then told what there is.
    const log = job && index < MOST_LOGS ? await jobLogOf(forge, job).catch(() => run.signal.throwIfAborted()) : '';
    failedChecks.push({ name, summary: log ? `${summary}\n${log}` : summary, url: url ?? undefined });
  }
  const said: Omit<Comment, 'key'>[] = [
    ...changeRequests.flatMap(({ author, body, comments }) => [
      ...(body.trim() || comments.length === 0 ? [{ author, body }] : []),
      ...comments.map((comment) => ({ author, ...comment })),
    ]),
    ...comments,
  ];
  const halt = await sendBack(run, round, {
    ending: ending('rejected', failedChecks.length > 0 ? 'checks_failed' : 'blockers', clip(message, 2000)),
    feedback: pullRequestFeedback({
      failedChecks,
      requests: said.map(({ author, body, file, line }) => ({ author, body, path: file, line: line ?? undefined })),
    }),
    comments: comments.map(({ key }) => key),
  });
  // Stored second: after a crash here the coder hears a request twice, rather than never.
  const latest = changeRequests
    .map(({ submittedAt }) => submittedAt)
    .sort()
    .at(-1);
  if (latest) await run.once(`${round}.heard`, () => latest);
  return halt;
}

/** The comments to act on now. They block nothing, so with no round left they are kept for a retry. */
export const commentsFor = (run: OpenRun, round: number, unheard: Comment[]): Comment[] =>
  round < run.config.rounds ? unheard.slice(0, MOST_COMMENTS) : [];

export function warnOfUnanswered(run: OpenRun, unheard: Comment[], url: string): void {
  if (unheard.length === 0) return;
  const authors = some([...new Set(unheard.map(({ author }) => author))]);
  const message = `No round was left for ${plural(unheard.length, 'comment')} by ${authors}. See ${url}`;
  run.warn({ kind: 'comments_unanswered', message });
}

/**
 * What went to a coder before this round, in retried runs too: the keys of comments, and the time of the latest request
 * for changes, on the forge's clock.
 */
export function heardBefore(run: OpenRun, round: number): { since: string; heard: string[] } {
  const retried = run.spec.retry && new RunFolder(run.folder.home, run.spec.retry.of);
  const carried = structuredClone(run.spec.retry?.carried?.heard);
  const all =
    !carried && retried?.has('spec')
      ? heardBefore(new OpenRun(retried), retried.spec.config.rounds + 1)
      : (carried ?? { since: new Date(0).toISOString(), heard: [] });
  for (let past = 1; past < round; past++) {
    all.since = run.stored(`${past}.heard`) ?? all.since;
    all.heard.push(...(run.stored(`${past}.objection`)?.comments ?? []));
  }
  return all;
}
