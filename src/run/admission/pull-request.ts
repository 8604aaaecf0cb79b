import { invalidInput } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import type { Source } from '../../domain/spec.js';
import { namedPullRequest } from '../../forge/rules/pull-request.js';
import { type Env, Git } from '../../git/git.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { forgeOf } from '../delivery/forge.js';

/** Fetches a pull request for a review. No branch of the checkout moves. */
export async function fetchPullRequest(source: Source, number: number, env: Env, signal?: AbortSignal) {
  const pull = await namedPullRequest(await forgeOf(source, env, signal), String(number));
  const git = new Git(source.checkout, env);
  const remote = new Remote(git, { signal });
  const has = async (commit: string) => Boolean((await git.resolve(`${commit}^{commit}`))[0]);

  // The second is for an origin that is the fork, while GH_REPO names the repository that has the pull request.
  for (const ref of [pull.ref, `refs/heads/${pull.branch}`]) {
    if (!(await has(pull.head))) await remote.fetch(ref);
  }
  const tip = await remote.tipOf(pull.base.branch);
  // The tip holds all of a pull request that was merged, and would leave nothing to review.
  const base = pull.state === 'open' && tip ? tip : pull.base.commit;
  if (!(await has(pull.head)) || !(await has(base))) {
    throw invalidInput(`${ORIGIN} does not have the commits of ${pull.url}. Is it the same repository?`);
  }

  const message = `${pull.url} comes from a fork, and the set-up and the checks run its code on this machine.`;
  const warnings: Warning[] = pull.fromFork && !source.config.sandbox ? [{ kind: 'foreign_code', message }] : [];
  const prompt = `This is pull request ${number}. Its author says:\n\n${pull.title}\n\n${pull.body}`;
  return {
    head: { ref: pull.branch, commit: pull.head },
    base: { ref: pull.base.branch, commit: base },
    task: { title: `Review #${number}: ${pull.title}`, prompt },
    warnings,
  };
}
