import { invalidInput, refused } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Source, Spec } from '../../domain/spec.js';
import { plural } from '../../domain/text.js';
import { type Env, Git } from '../../git/git.js';
import { ORIGIN, Remote, RemoteFailure } from '../../git/remote.js';
import { GitHubRefusal, GitHubUnavailable, RateLimited } from '../../github/errors.js';
import type { GitHub } from '../../github/index.js';

/** Someone is waiting at the terminal. */
const PROBE_MS = 60_000;

/** The GitHub repository behind a checkout's `origin`. */
export async function gitHubOf({ checkout }: Pick<Source, 'checkout'>, env: Env, signal?: AbortSignal) {
  const remoteUrl = await new Git(checkout, env).text(['config', `remote.${ORIGIN}.url`], { answers: [1] });
  const { openGitHub } = await import('../../github/index.js');
  return openGitHub({ remoteUrl, env, signal });
}

/** The branch at origin that a run's pull request comes from. All retries of a run share it. */
export const headOf = ({ retry, branch }: Spec): string => retry?.publishAs ?? branch;

/** Refuses a delivery that cannot work, before any agent is paid. Answers with what the user should know. */
export async function assertDeliverable(source: Source & Pick<Spec, 'retry'>, env: Env): Promise<Warning[]> {
  const { target, mode, config } = source;
  const git = new Git(source.checkout, env);
  const remote = new Remote(git, { timeoutMs: PROBE_MS });
  try {
    if (config.deliver === 'pr') await assertOpenable(await gitHubOf(source, env), source.retry?.publishAs);
    if (config.deliver === 'pr' || (isUrl(source.repo) && mode === 'task')) await remote.tryPushing(source.base.commit);
    return config.deliver === 'pr' && target && !isUrl(source.repo) ? await compare(git, remote, target) : [];
  } catch (error) {
    const passing = error instanceof RateLimited || error instanceof GitHubUnavailable;
    if (passing || (error instanceof RemoteFailure && error.passing)) {
      return [{ kind: 'remote_unreachable', message: `Delivery could not be tried in advance: ${error.message}` }];
    }
    if (!(error instanceof RemoteFailure || error instanceof GitHubRefusal)) throw error;
    throw invalidInput(`The work could not be delivered to ${ORIGIN}. ${error.message}`);
  }
}

/** The request also shows that the token can see the repository. */
async function assertOpenable(github: GitHub, retried?: string): Promise<void> {
  const pull = await github.pullRequestFrom(retried ?? 'gaffer/none');
  if (!pull || pull.state === 'open') return;
  const remedy = pull.state === 'closed' ? 'Reopen it, or start' : 'Start';
  throw refused(`${pull.url} is ${pull.state}. ${remedy} a new run with "gaffer run".`);
}

async function compare(git: Git, remote: Remote, target: string): Promise<Warning[]> {
  const tip = await remote.tipOf(target);
  if (!tip) {
    throw invalidInput(
      `${ORIGIN} has no branch ${target} for a pull request to aim at. Push it, or name another with --base.`,
    );
  }
  const counts = await git.text(['rev-list', '--left-right', '--count', `${tip}...refs/heads/${target}`]);
  const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
  const warnings: Warning[] = [];
  if (behind > 0) {
    const message = `${target} is ${plural(behind, 'commit')} behind ${ORIGIN}, so the checks run on older code.`;
    warnings.push({ kind: 'base_behind', message });
  }
  if (ahead > 0) {
    const message = `${target} has ${plural(ahead, 'commit')} that ${ORIGIN} lacks, which the pull request will publish.`;
    warnings.push({ kind: 'base_ahead', message });
  }
  return warnings;
}
