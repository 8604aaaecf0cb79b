import { invalidInput } from '../../domain/errors.js';
import { unlessGone } from '../errors.js';
import type { Forge, PullRequest, PullRequestDraft } from '../forge.js';
import { clipped, plainText } from '../own-text.js';

/** The least that any forge takes. */
const TITLE_LENGTH = 255;

/** The branch's one pull request, with this body. A closed one stays closed: a person decided that. */
export async function ensurePullRequest(forge: Forge, draft: PullRequestDraft): Promise<PullRequest> {
  const [title, body] = [clipped(plainText(draft.title), TITLE_LENGTH), clipped(draft.body)];
  const found = await pullRequestFrom(forge, draft.head, draft.base);
  const pull = found ?? (await forge.openPullRequest({ ...draft, title, body }));
  if (pull.body !== body) await forge.replaceBody(pull.id, body);
  return { ...pull, body };
}

export async function pullRequestFrom(forge: Forge, branch: string, target: string): Promise<PullRequest | undefined> {
  const pulls = await forge.pullRequestsFrom(branch, target);
  return pulls.find(({ state }) => state === 'open') ?? pulls[0];
}

/** One that a user has named. */
export async function namedPullRequest(forge: Forge, id: string): Promise<PullRequest> {
  const pull = await unlessGone(forge.pullRequest(id));
  if (!pull) throw invalidInput(`There is no pull request ${forge.path}#${id}, or the token cannot see it.`);
  return pull;
}
