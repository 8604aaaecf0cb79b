import { invalidInput, refused } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Source, Spec } from '../../domain/spec.js';
import { plural } from '../../domain/text.js';
import { GitHubRefusal, GitHubShutOut, GitHubUnavailable, RateLimited } from '../../forge/errors.js';
import type { GitHub } from '../../forge/index.js';
import { type Env, Git } from '../../git/git.js';
import { ORIGIN, Remote, RemoteFailure } from '../../git/remote.js';

/** Someone is waiting at the terminal. */
const PROBE_MS = 60_000;

/** The GitHub repository behind a checkout's `origin`. */
export async function forgeOf({ checkout }: Pick<Source, 'checkout'>, env: Env, signal?: AbortSignal) {
  const git = new Git(checkout, env);
  const remoteUrl = await git.text(['config', `remote.${ORIGIN}.url`], { answers: [1] });
  const rewrittenUrl = remoteUrl && (await git.text(['ls-remote', '--get-url', ORIGIN]));
  const { openForge } = await import('../../forge/index.js');
  return openForge({ remoteUrl, rewrittenUrl, env, signal });
}

export const trackerOf = forgeOf;

/** The pull request that a run, or one that it retries, has opened. */
export const pullRequestOf = async (spec: Spec, env: Env, signal?: AbortSignal) =>
  (await forgeOf(spec, env, signal)).pullRequestFrom(headOf(spec));

/** The branch at origin that a run's pull request comes from. All retries of a run share it. */
export const headOf = ({ retry, branch }: Spec): string => retry?.publishAs ?? branch;

/** Refuses a delivery that cannot work, before any agent is paid. Answers with what the user should know. */
export async function assertDeliverable(
  source: Source & Partial<Pick<Spec, 'mode' | 'retry'>>,
  env: Env,
): Promise<Warning[]> {
  const { target, mode = 'task', config } = source;
  const git = new Git(source.checkout, env);
  const remote = new Remote(git, { timeoutMs: PROBE_MS });
  try {
    const warnings = config.deliver === 'pr' ? await tryGitHub(await forgeOf(source, env), source) : [];
    if (config.deliver === 'pr' || (isUrl(source.repo) && mode === 'task')) await remote.tryPushing(source.base.commit);
    if (config.deliver === 'pr' && target && !isUrl(source.repo))
      warnings.push(...(await compare(git, remote, target)));
    return warnings;
  } catch (error) {
    if (error instanceof GitHubShutOut) throw invalidInput(error.message);
    const passing = error instanceof RateLimited || error instanceof GitHubUnavailable;
    if (passing || (error instanceof RemoteFailure && error.passing)) {
      return [{ kind: 'remote_unreachable', message: `Delivery could not be tried in advance: ${error.message}` }];
    }
    if (!(error instanceof RemoteFailure || error instanceof GitHubRefusal)) throw error;
    throw invalidInput(`The work could not be delivered to ${ORIGIN}. ${error.message}`);
  }
}

async function tryGitHub(github: GitHub, { retry, target }: Pick<Spec, 'retry' | 'target'>): Promise<Warning[]> {
  await assertOpenable(github, retry?.publishAs);
  const hidden = target && (await github.hiddenCi(target));
  return hidden ? [{ kind: 'ci_hidden', message: `The GitHub token cannot read ${hidden}.` }] : [];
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
