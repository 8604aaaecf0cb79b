import { codeOf, messageOf } from '../../domain/errors.js';
import { final, type Halt } from '../../domain/objection.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { isUrl } from '../../domain/repo-name.js';
import { short } from '../../domain/text.js';
import type { Forge, PullRequest } from '../../forge/forge.js';
import type { Hosting } from '../../forge/index.js';
import { ensurePullRequest, pullRequestFrom } from '../../forge/rules/pull-request.js';
import { Remote } from '../../git/remote.js';
import { assertInContact } from '../failover/contact.js';
import { underLease } from '../failover/lease.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import type { Published } from '../steps.js';
import { combine } from './combine.js';
import { pushRefused } from './destination.js';
import { headOf, hostingOf, unpushedIn } from './forge.js';
import { waitOutForge } from './patience.js';
import { pullRequestBody } from './pull-request-body.js';
import { watch } from './watch.js';

/** Pushes the candidate, sees to its one pull request, and takes one look at that. */
export async function deliverByPullRequest(run: OpenRun, round: number, target: string): Promise<Halt> {
  const [pushedStep, publishedStep] = [`${round}.pushed`, `${round}.published`] as const;
  try {
    const hosting = await hostingOf(run.spec, run.env, run.signal, () => assertInContact(run));
    const pushed = run.stored(pushedStep) ?? (await push(run, round, hosting.forge, target));
    if (typeof pushed !== 'string') return pushed;
    await run.once(pushedStep, () => pushed);
    const published = await run.once(publishedStep, () => publish(run, hosting, pushed, target));
    return await watch(run, round, hosting.forge, published);
  } catch (error) {
    const wait = waitOutForge(run, error);
    if (wait) throw wait;
    // The second is a token or a remote that was there at the start, and is gone.
    if (codeOf(error) !== 'github_failed' && codeOf(error) !== 'invalid_input') throw error;
    const published = run.stored(publishedStep);
    return final(
      published
        ? ending('unresolved', 'pr_pending', `${published.url} can no longer be watched. ${messageOf(error)}`)
        : ending('unresolved', 'push_refused', `The work is in no pull request. ${messageOf(error)}`),
    );
  }
}

/** Answers with the commit that the pull request's branch now holds. */
async function push(run: OpenRun, round: number, forge: Forge, target: string): Promise<string | Halt> {
  const branch = headOf(run.spec);
  const remote = new Remote(run.git, { signal: run.signal });
  let { commit, base } = requireCandidate(run, round);
  // Looked at first: a push would bring back the branch of a pull request that someone has finished with.
  const existing = await pullRequestFrom(forge, branch, target);
  if (existing) show(run, existing);
  if (existing && existing.state !== 'open' && existing.head !== commit) return final(finished(existing, commit));
  if (!existing) await assertBaseIsPublic(run, remote, target, base);

  for (let attempt = 1; ; attempt++) {
    // Null once the push has gone through. Stored, so that after a crash the same commits are tried in the same order.
    const tip = await run.once(`${round}.tip-${attempt}`, async () => {
      const move = await run.guarded(() =>
        underLease([run], (along) => remote.advance(branch, commit, undefined, along)),
      );
      if (move.result === 'moved') return null;
      if (move.result === 'refused') throw new RunEnded(pushRefused(branch, move.why));
      // Nobody has said that the other commits and this work belong together, until someone asks for a retry.
      if (run.spec.retry) return (await remote.tipOf(branch)) ?? commit;
      throw new RunEnded(pushRefused(branch, 'someone else has pushed to it. A retry merges their commits in.'));
    });
    if (!tip) return commit;
    const combined = await combine(run, round, { branch, tip });
    if (typeof combined !== 'string') return combined;
    commit = combined;
  }
}

/** Admission has looked too, unless origin was out of reach. And origin may have lost a commit since, or the coder merged one in. */
async function assertBaseIsPublic({ git, spec }: OpenRun, remote: Remote, target: string, base: string): Promise<void> {
  const tip = spec.baseNamed || isUrl(spec.repo) ? undefined : await remote.tipOf(target);
  const unpushed = tip && (await unpushedIn(git, base, target, tip));
  if (unpushed) throw new RunEnded(ending('unresolved', 'push_refused', `${unpushed} Push ${target}, then retry.`));
}

function publish(run: OpenRun, { forge, tracker }: Hosting, commit: string, base: string): Promise<Published> {
  return run.guarded(async () => {
    const draft = {
      head: headOf(run.spec),
      base,
      title: run.spec.task.title,
      body: pullRequestBody(run, commit, tracker.prefix),
    };
    const pull = await ensurePullRequest(forge, draft);
    show(run, pull);
    return { number: Number(pull.id), url: pull.url, commit, base, at: Date.now() };
  });
}

const show = (run: OpenRun, { id, url }: PullRequest): void =>
  run.record({ type: 'pull_request.opened', number: Number(id), url });

const finished = ({ url, state }: PullRequest, commit: string): Ending =>
  ending('unresolved', 'pr_closed', `${url} was ${state} before ${short(commit)} could be pushed to it.`);
