import { codeOf, messageOf } from '../../domain/errors.js';
import { final, type Halt } from '../../domain/objection.js';
import { type Ending, ending } from '../../domain/outcome.js';
import { short } from '../../domain/text.js';
import type { FoundPullRequest, GitHub } from '../../forge/index.js';
import { Remote } from '../../git/remote.js';
import { type OpenRun, RunEnded } from '../open-run.js';
import { requireCandidate } from '../rounds.js';
import type { Published } from '../steps.js';
import { combine } from './combine.js';
import { pushRefused } from './destination.js';
import { forgeOf, headOf } from './forge.js';
import { waitOutGitHub } from './patience.js';
import { pullRequestBody } from './pull-request-body.js';
import { watch } from './watch.js';

/** Pushes the candidate, sees to its one pull request, and takes one look at that. */
export async function deliverByPullRequest(run: OpenRun, round: number, target: string): Promise<Halt> {
  const [pushedStep, publishedStep] = [`${round}.pushed`, `${round}.published`] as const;
  try {
    const github = await forgeOf(run.spec, run.env, run.signal);
    const pushed = run.stored(pushedStep) ?? (await push(run, round, github));
    if (typeof pushed !== 'string') return pushed;
    await run.once(pushedStep, () => pushed);
    const published = await run.once(publishedStep, () => publish(run, github, pushed, target));
    return await watch(run, round, github, published);
  } catch (error) {
    const wait = waitOutGitHub(run, error);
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
async function push(run: OpenRun, round: number, github: GitHub): Promise<string | Halt> {
  const branch = headOf(run.spec);
  const remote = new Remote(run.git, { signal: run.signal });
  let { commit } = requireCandidate(run, round);
  // Looked at first: a push would bring back the branch of a pull request that someone has finished with.
  const existing = await github.pullRequestFrom(branch);
  if (existing) show(run, existing);
  if (existing && existing.state !== 'open' && existing.head !== commit) return final(finished(existing, commit));

  for (let attempt = 1; ; attempt++) {
    // Null once the push has gone through. Stored, so that after a crash the same commits are tried in the same order.
    const tip = await run.once(`${round}.tip-${attempt}`, async () => {
      const move = await run.guarded(() => remote.advance(branch, commit));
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

function publish(run: OpenRun, github: GitHub, commit: string, base: string): Promise<Published> {
  return run.guarded(async () => {
    const draft = { head: headOf(run.spec), base, title: run.spec.task.title, body: pullRequestBody(run, commit) };
    const pull = await github.ensurePullRequest(draft);
    show(run, pull);
    return { number: pull.number, url: pull.url, commit, base, at: Date.now() };
  });
}

const show = (run: OpenRun, { number, url }: FoundPullRequest): void =>
  run.record({ type: 'pull_request.opened', number, url });

const finished = ({ url, state }: FoundPullRequest, commit: string): Ending =>
  ending('unresolved', 'pr_closed', `${url} was ${state} before ${short(commit)} could be pushed to it.`);
