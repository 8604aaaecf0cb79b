import type { Git } from '../../git/git.js';

const PLACES = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows', '.gitlab-ci.yml'];

/** The event's own name, outside a comment, and not as a part of `github.event.pull_request.title`. */
const TRIGGER = '^([^#]*[^#.[:alnum:]_])?(pull_request|merge_request_event|merge_requests)([^.[:alnum:]_]|$)';

/** The files of a commit that ask for CI on pull requests. */
export async function ciFilesIn(git: Git, commit: string): Promise<string[]> {
  const found = await git.text(['grep', '-lE', TRIGGER, commit, '--', ...PLACES], { answers: [1] });
  return found.split('\n').flatMap((line) => (/\.ya?ml$/.test(line) ? line.slice(`${commit}:`.length) : []));
}
