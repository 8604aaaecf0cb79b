import { messageOf, refused } from '../../domain/errors.js';
import { isUrl } from '../../domain/repo-name.js';
import type { Env } from '../../git/git.js';
import { hasLanded } from '../../git/landed.js';
import { ORIGIN, Remote } from '../../git/remote.js';
import { gitOf } from '../../git/repository.js';
import type { RunFolder } from '../../store/run-folder.js';
import { targetOf } from '../../store/succession.js';
import { changeOf } from '../../work/change.js';
import { Works } from '../../work/works.js';
import { dropCheckpoint } from '../failover/lease.js';
import { pullRequestOf } from './forge.js';

const AT_ORIGIN = new RegExp(`^${ORIGIN}/`);

export interface SettleOptions {
  /** What to do with work that has not landed. By default, nothing. */
  action?: 'discard';
  /** The branch that the work belongs on. By default, the one that the run started from. */
  base?: string;
  signal?: AbortSignal;
}

/** Looks whether an ended run's work has landed, here or at origin, and records that. Other work is discarded on request. */
export async function settleRun(
  folder: RunFolder,
  env: Env,
  options: SettleOptions,
  notice: (message: string) => void,
) {
  const { action, base = targetOf(folder), signal } = options;
  const { id, outcome, custody, mode } = folder.view();
  if (!outcome) throw refused(`Run ${id} is still running. To discard it, stop it first: gaffer stop ${id}`);
  if (custody !== 'released') throw refused(`Run ${id} still holds its worktree. Run "gaffer reconcile" first.`);
  if (mode !== 'task' && !action) throw refused(`Run ${id} is a ${mode}, and has no work that could land.`);

  const works = new Works(folder.home, env);
  const look = async (): Promise<string | null | undefined> => {
    const [place] = await works.landings.tipsOf(folder.spec, base);
    if (!action && place?.[0] === 'HEAD' && folder.spec.config.deliver !== 'pr') {
      throw refused(`${folder.spec.repo} has no branch ${base}. Name the one that the work belongs on with --base.`);
    }
    if (await works.landings.tipWith(folder, base)) return base;
    return (await landedAtOrigin(folder, env, { base, signal })) ? null : undefined;
  };
  if (folder.has('settlement') && (!action || (await works.retriesOf(folder)).state === 'landed')) return;
  const on = await look().catch((error) => {
    // A repository or a remote that is gone must not keep work in the inbox for ever.
    if (!action || signal?.aborted) throw error;
    notice(`Could not check whether the work has landed: ${messageOf(error)}`);
    return undefined;
  });
  const at = new Date().toISOString();
  if (on !== undefined) await folder.replace('settlement', { result: 'integrated', at, on });
  else if (action && folder.read('settlement')?.result !== 'discarded') {
    await folder.replace('settlement', { result: 'discarded', at });
  }
  if (folder.has('settlement')) await dropCheckpoint({ spec: folder.spec, git: gitOf(folder.spec, env) }, notice);
}

/** For work that came from origin or went there: its target's tip there if that has it, or itself if its pull request was merged. */
export async function landedAtOrigin(folder: RunFolder, env: Env, { base = targetOf(folder), signal }: SettleOptions) {
  const { spec } = folder;
  const change = changeOf(folder);
  if (!change || !(spec.config.deliver === 'pr' || isUrl(spec.repo) || AT_ORIGIN.test(base))) return undefined;
  const git = gitOf(spec, env);
  const [moved, saved] = await git.resolve(`refs/heads/${spec.branch}`, change.commit);
  const commit = moved ?? saved;
  const isIn = async (tip?: string) => !!tip && !!commit && hasLanded(git, { ...change, commit }, tip);
  const remote = new Remote(git, { signal });
  const tip = await remote.tipOf(base.replace(AT_ORIGIN, ''));
  if (await isIn(tip)) return tip;
  const pull = spec.config.deliver === 'pr' ? await pullRequestOf(spec, env, signal) : undefined;
  const wasMerged = pull?.state === 'merged' && (pull.head === commit || (await isIn(await remote.fetch(pull.ref))));
  return wasMerged ? commit : undefined;
}
