import { invalidInput, refused } from '../../domain/errors.js';
import type { Warning } from '../../domain/events.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Source, Spec } from '../../domain/spec.js';
import { plural } from '../../domain/text.js';
import { ForgeRefusal, ForgeShutOut, willPass } from '../../forge/errors.js';
import type { Forge } from '../../forge/forge.js';
import { type Hosting, openHosting } from '../../forge/index.js';
import { pullRequestFrom } from '../../forge/rules/pull-request.js';
import { type Env, Git } from '../../git/git.js';
import { ORIGIN, Remote, RemoteFailure } from '../../git/remote.js';

type Checkout = Pick<Source, 'checkout' | 'config'>;

/** The forge and the tracker behind a checkout's `origin`. */
export async function hostingOf(
  { checkout, config }: Checkout,
  env: Env,
  signal?: AbortSignal,
  beforeRequest?: () => void,
): Promise<Hosting> {
  const git = new Git(checkout, env);
  const remoteUrl = await git.text(['config', `remote.${ORIGIN}.url`], { answers: [1] });
  const rewrittenUrl = remoteUrl && (await git.text(['ls-remote', '--get-url', ORIGIN]));
  return openHosting({ remoteUrl, rewrittenUrl, kind: config.forge, env, signal, beforeRequest });
}

export const forgeOf = async (source: Checkout, env: Env, signal?: AbortSignal) =>
  (await hostingOf(source, env, signal)).forge;

export const trackerOf = async (source: Checkout, env: Env, signal?: AbortSignal) =>
  (await hostingOf(source, env, signal)).tracker;

/** The pull request that a run, or one that it retries, has opened. */
export const pullRequestOf = async (spec: Spec, env: Env, signal?: AbortSignal) =>
  pullRequestFrom(await forgeOf(spec, env, signal), headOf(spec), spec.target ?? spec.base.ref);

/** The branch at origin that a run's pull request comes from. All retries of a run share it. */
export const headOf = ({ retry, branch }: Spec): string => retry?.publishAs ?? branch;

type Start = Source & Partial<Pick<Spec, 'mode' | 'retry'>>;

/** Someone is waiting at the terminal. */
const PROBE_MS = 60_000;

/** Refuses a delivery that cannot work, before any agent is paid. Answers with what the user should know. */
export async function assertDeliverable(source: Start, env: Env): Promise<Warning[]> {
  const { mode = 'task', config, repo, base } = source;
  const target = config.deliver === 'pr' && source.target;
  const git = new Git(source.checkout, env);
  const remote = new Remote(git, { timeoutMs: PROBE_MS });
  try {
    const warnings = target ? await tryForge(await forgeOf(source, env), target, source.retry?.publishAs) : [];
    if (target || (isUrl(repo) && mode === 'task')) await remote.tryPushing(base.commit);
    if (target && !isUrl(repo)) warnings.push(...(await compare(git, remote, source, target)));
    return warnings;
  } catch (error) {
    if (error instanceof ForgeShutOut) throw invalidInput(error.message);
    if (willPass(error) || (error instanceof RemoteFailure && error.passing)) {
      return [{ kind: 'remote_unreachable', message: `Delivery could not be tried in advance: ${error.message}` }];
    }
    if (!(error instanceof RemoteFailure || error instanceof ForgeRefusal)) throw error;
    throw invalidInput(`The work could not be delivered to ${ORIGIN}. ${error.message}`);
  }
}

async function tryForge(forge: Forge, target: string, retried?: string): Promise<Warning[]> {
  await forge.tryWriting();
  const pull = retried && (await pullRequestFrom(forge, retried, target));
  if (!pull || pull.state === 'open') return forge.blindSpots(target);
  const remedy = pull.state === 'closed' ? 'Reopen it, or start' : 'Start';
  throw refused(`${pull.url} is ${pull.state}. ${remedy} a new run with "gaffer run".`);
}

async function compare(
  git: Git,
  remote: Remote,
  { base, baseNamed, retry }: Start,
  target: string,
): Promise<Warning[]> {
  const tip = await remote.tipOf(target);
  if (!tip) {
    throw invalidInput(
      `${ORIGIN} has no branch ${target} for a pull request to aim at. Push it, or name another with --base.`,
    );
  }
  const unpushed = await unpushedIn(git, base.commit, target, tip);
  const otherwise = retry ? '' : ` To publish it as it is, give --base ${target}.`;
  if (unpushed && !baseNamed) throw invalidInput(`${unpushed} Push ${target} first.${otherwise}`);
  const behind = await commitsBetween(git, `refs/heads/${target}`, tip);
  const message = `${target} is ${plural(behind, 'commit')} behind ${ORIGIN}, so the checks run on older code.`;
  return [
    ...(behind > 0 ? [{ kind: 'base_behind', message }] : []),
    ...(unpushed ? [{ kind: 'base_ahead', message: unpushed }] : []),
  ];
}

/** Says so if a pull request from `base` would publish more than the run's work. `tip` is the target's at origin. */
export async function unpushedIn(git: Git, base: string, target: string, tip: string): Promise<string | undefined> {
  const count = await commitsBetween(git, tip, base);
  if (count === 0) return undefined;
  return `The base has ${plural(count, 'commit')} that ${ORIGIN}'s ${target} lacks, which a pull request would publish.`;
}

const commitsBetween = async (git: Git, from: string, to: string): Promise<number> =>
  Number(await git.text(['rev-list', '--count', `${from}..${to}`]));
