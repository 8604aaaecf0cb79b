import { pullRequestFeedback } from '../../agents/prompts/feedback.js';
import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { clip, short } from '../../domain/text.js';
import { mergeTrees } from '../../git/commit.js';
import { hasLanded } from '../../git/landed.js';
import { Remote } from '../../git/remote.js';
import { CHECKS_SETTLE_MS, type Decision, decide } from '../../github/decision.js';
import type { GitHub, Standing } from '../../github/index.js';
import { digest } from '../../store/home.js';
import { RunFolder } from '../../store/run-folder.js';
import { OpenRun, RunEnded } from '../open-run.js';
import { requireCandidate, sendBack } from '../rounds.js';
import type { Published } from '../steps.js';
import { sendBackConflict } from './combine.js';
import { markDelivered } from './delivered.js';
import { headOf } from './github.js';
import { lookAgain, lookAgainAt } from './patience.js';

const MOST_LOGS = 3;

/** Takes one look at the pull request. Throws `MustWait` while there is nothing to do about it. */
export async function watch(run: OpenRun, round: number, github: GitHub, published: Published): Promise<Halt> {
  const { number, url, commit } = published;
  const remote = new Remote(run.git, { signal: run.signal });
  const standing = await github.standing(number, commit, {
    since: heardUntil(run, round),
    base: requireCandidate(run, round).base,
    ignoreChecks: run.config.pull_request?.ignore_checks,
  });
  const head = (await holdsWork(run, remote, published, standing)) ? commit : standing.head;
  const decision = decide({ ...standing, head }, Date.now() - published.at);

  const message = clip(decision.message, 1000);
  const ship = async () => final(await run.guarded(() => markDelivered(run, commit, url, message)));

  switch (decision.action) {
    case 'ship':
      return ship();
    case 'confirm':
      await confirm(run, round, standing);
      if (decision.excused) run.warn({ kind: 'ci_red_on_base', message: clip(decision.excused, 1000) });
      return ship();
    case 'hand_over':
      return final(ending('unresolved', 'pr_pending', `${message} See ${url}`));
    case 'closed':
      return final(ending('unresolved', 'pr_closed', `${decision.message} See ${url}`));
    case 'revise':
      return revise(run, round, github, decision);
    case 'conflict': {
      const tip = await remote.tipOf(published.base);
      const merged = tip ? await mergeTrees(run.git, tip, commit) : undefined;
      // GitHub's verdict lags behind a push, so git has the last word.
      if (tip && merged?.clean === false) {
        return sendBackConflict(run, round, { branch: published.base, tip }, merged.conflicts);
      }
    }
  }
  throw lookAgain(run, 'pull_request', message);
}

/** Throws `MustWait` unless an earlier look, long enough ago, found the very same checks. */
async function confirm(run: OpenRun, round: number, { ci }: Standing): Promise<void> {
  const checks = ci.checks.map(({ name, state, url }) => `${name} ${state} ${url}`).sort();
  const firstSeen = await run.once(`${round}.green-${digest(checks)}`, () => Date.now());
  const settled = firstSeen + CHECKS_SETTLE_MS;
  if (Date.now() < settled) throw lookAgainAt(run, 'pull_request', 'CI has finished. Making sure of that.', settled);
}

/** Whether the pull request holds this run's work though GitHub shows another head, as when someone has added to it. */
async function holdsWork(run: OpenRun, remote: Remote, { number, url, commit }: Published, standing: Standing) {
  const { head, state, ci } = standing;
  if (head === commit || state === 'closed') return false;
  const tip = await (state === 'open' ? remote.tipOf(headOf(run.spec)) : remote.fetch(`refs/pull/${number}/head`));
  // For a while after a push, GitHub may show the commit before it. CI that has begun on this one settles that.
  if (tip !== head) return state === 'open' && tip === commit && ci.checks.length > 0;
  if (await hasLanded(run.git, commit, tip)) return true;
  if (state !== 'open') return false;
  throw new RunEnded(ending('unresolved', 'push_refused', `Someone has taken ${short(commit)} out of ${url}`));
}

async function revise(run: OpenRun, round: number, github: GitHub, decision: Decision & { action: 'revise' }) {
  const { message, changeRequests } = decision;
  const failedChecks = [];
  for (const [index, { name, summary, url, job }] of decision.failedChecks.entries()) {
    // A log may have expired, or the token may not read it. The coder is then told what there is.
    const log = job && index < MOST_LOGS ? await github.jobLog(job).catch(() => run.signal.throwIfAborted()) : '';
    failedChecks.push({ name, summary: log ? `${summary}\n${log}` : summary, url: url ?? undefined });
  }
  const halt = await sendBack(run, round, {
    ending: ending('rejected', failedChecks.length > 0 ? 'checks_failed' : 'blockers', clip(message, 2000)),
    feedback: pullRequestFeedback({
      failedChecks,
      requests: changeRequests.flatMap(({ author, body, comments }) => [
        ...(body.trim() || comments.length === 0 ? [{ author, body }] : []),
        ...comments.map(({ file, line, body }) => ({ author, body, path: file, line: line ?? undefined })),
      ]),
    }),
  });
  // Stored second: after a crash here the coder hears a request twice, rather than never.
  const latest = changeRequests
    .map(({ submittedAt }) => submittedAt)
    .sort()
    .at(-1);
  if (latest) await run.once(`${round}.heard`, () => latest);
  return halt;
}

/** The time, on GitHub's clock, of the latest request that went to a coder before this round, in retried runs too. */
function heardUntil(run: OpenRun, round: number): string {
  for (let past = round - 1; past > 0; past--) {
    const heard = run.stored(`${past}.heard`);
    if (heard) return heard;
  }
  const retried = run.spec.retry && new RunFolder(run.folder.home, run.spec.retry.of);
  if (!retried?.has('spec')) return new Date(0).toISOString();
  return heardUntil(new OpenRun(retried), retried.spec.config.rounds + 1);
}
