import { final, type Halt } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { clip, short } from '../../domain/text.js';
import type { Forge } from '../../forge/forge.js';
import { CHECKS_GRACE_MS, CHECKS_SETTLE_MS, decide } from '../../forge/rules/decision.js';
import { type PullStanding, standingOf } from '../../forge/rules/standing.js';
import { mergeTrees } from '../../git/commit.js';
import { hasLanded } from '../../git/landed.js';
import { Remote } from '../../git/remote.js';
import { digest } from '../../store/home.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import type { Published } from '../steps.js';
import { ciFilesIn } from './ci-files.js';
import { sendBackConflict } from './combine.js';
import { markDelivered } from './delivered.js';
import { headOf } from './forge.js';
import { lookAgain, lookAgainAt, lookAgainBy } from './patience.js';
import { commentsFor, heardBefore, revise, warnOfUnanswered } from './revision.js';

/** What a wait for reviews leaves of the run's time, so that green work ships and does not run into the deadline. */
const LAST_LOOK_MS = 30_000;

/** Takes one look at the pull request. Throws `MustWait` while there is nothing to do about it. */
export async function watch(run: OpenRun, round: number, forge: Forge, published: Published): Promise<Halt> {
  const { number, url, commit } = published;
  const remote = new Remote(run.git, { signal: run.signal });
  const { ignore_checks, listen_to, wait_for_review = 0 } = run.config.pull_request ?? {};
  const { base } = requireCandidate(run, round);
  const sincePushMs = Date.now() - published.at;
  const standing = await standingOf(forge, String(number), commit, {
    ...heardBefore(run, round),
    base,
    early: sincePushMs < CHECKS_GRACE_MS,
    ciFiles: () => ciFilesIn(run.git, base),
    ignoreChecks: ignore_checks,
    listenTo: listen_to,
    conversation: wait_for_review > 0,
  });
  const head = (await holdsWork(run, remote, published, standing)) ? commit : standing.head;
  const comments = commentsFor(run, round, standing.comments);
  const decision = decide({ ...standing, head, comments }, sincePushMs);

  const message = clip(decision.message, 1000);
  const ship = async () => {
    const reviewsClose = Math.min(published.at + wait_for_review, run.deadline - LAST_LOOK_MS);
    if (standing.state === 'open' && !standing.approved && Date.now() < reviewsClose) {
      throw lookAgainBy(run, 'pull_request', `${message} Waiting for reviews.`, reviewsClose);
    }
    warnOfUnanswered(run, standing.comments, url);
    return final(await run.guarded(() => markDelivered(run, commit, url, message)));
  };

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
      return revise(run, round, forge, decision);
    case 'conflict': {
      const tip = await remote.tipOf(published.base);
      const merged = tip ? await mergeTrees(run.git, tip, commit) : undefined;
      // The forge's verdict lags behind a push, so git has the last word.
      if (tip && merged?.clean === false) {
        return sendBackConflict(run, round, { branch: published.base, tip }, merged.conflicts);
      }
    }
  }
  throw lookAgain(run, 'pull_request', message);
}

/** Throws `MustWait` unless an earlier look, long enough ago, found the very same checks. */
async function confirm(run: OpenRun, round: number, { ci }: PullStanding): Promise<void> {
  const checks = ci.checks.map(({ name, state, url }) => `${name} ${state} ${url}`).sort();
  const firstSeen = await run.once(`${round}.green-${digest(checks)}`, () => Date.now());
  const settled = firstSeen + CHECKS_SETTLE_MS;
  if (Date.now() < settled) throw lookAgainAt(run, 'pull_request', 'CI has finished. Making sure of that.', settled);
}

/** Whether the pull request holds this run's work though the forge shows another head, as when someone has added to it. */
async function holdsWork(run: OpenRun, remote: Remote, { url, commit }: Published, standing: PullStanding) {
  const { head, ref, state, ci } = standing;
  if (head === commit || state === 'closed') return false;
  const tip = await (state === 'open' ? remote.tipOf(headOf(run.spec)) : remote.fetch(ref));
  // For a while after a push, a forge may show the commit before it. CI that has begun on this one settles that.
  if (tip !== head) return state === 'open' && tip === commit && ci.checks.length > 0;
  if (await hasLanded(run.git, { commit }, tip)) return true;
  if (state !== 'open') return false;
  throw new RunEnded(ending('unresolved', 'push_refused', `Someone has taken ${short(commit)} out of ${url}`));
}
