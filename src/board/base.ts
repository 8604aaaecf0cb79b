import { isUrl } from '../domain/repo-name.js';
import type { Source } from '../domain/spec.js';
import type { Git } from '../git/git.js';
import { targetGone } from '../run/delivery/destination.js';

/** The commit that a task with no needs starts from. Merging moves the target, so there it is the tip of the moment. */
export async function currentBase(git: Git, source: Source): Promise<string> {
  const { base, target, config } = source;
  // The host that takes a URL's task fetches for itself.
  if (config.deliver !== 'merge' || isUrl(source.repo)) return base.commit;
  return (await git.resolve(`refs/heads/${target}`))[0] ?? Promise.reject(targetGone(target));
}
