import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { GafferError } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import { fullTitle } from '../domain/task.js';
import { checkoutsOf } from '../git/checkouts.js';
import { undecidedIn } from '../git/conflicts.js';
import { ORIGIN } from '../git/remote.js';
import { rebaseIn } from '../git/reopen.js';
import { type SavedWork, saveWork } from '../git/save.js';
import type { SizeLimit } from '../git/size-limit.js';
import { type SnapshotRequest, snapshot } from '../git/snapshot.js';
import { NOTHING_SUPPLIED } from '../git/supplied.js';
import { secretsOf } from './environment/secrets.js';
import type { OpenRun } from './open-run.js';
import { baseOf, candidateOf, keepCandidate, objectionTo } from './rounds.js';
import type { Candidate } from './steps.js';
import { commitMessage, keptRefs, secretRef, setRef, startOf } from './workspace.js';

export const sizeLimitOf = ({ config }: OpenRun): SizeLimit => ({
  files: config.max_new_files ?? 10_000,
  bytes: (config.max_new_mb ?? 100) * 2 ** 20,
});

const whatToRead = (run: OpenRun, round: number): SnapshotRequest => ({
  since: startOf(run, round),
  supplied: run.stored('supplied') ?? NOTHING_SUPPLIED,
  limit: sizeLimitOf(run),
});

/** A tree of a live coder's files as they are now. It takes no lock, and moves no ref. */
export const liveTree = async (run: OpenRun, round: number): Promise<string> =>
  (await snapshot(run.worktree('coder'), whatToRead(run, round))).tree;

/** Commits what a round's coder left. The caller holds the run's lock, and has proved the coder gone. */
export function saveRound(run: OpenRun, round: number): Promise<Candidate> {
  const { task, branch, commonDir } = run.spec;
  return keepCandidate(run, round, async () => {
    const worktree = run.worktree('coder');
    if (!existsSync(commonDir))
      throw new GafferError('git_failed', `The repository, ${commonDir}, was moved or deleted.`);
    const title = fullTitle(task);
    const merge = objectionTo(run, round - 1)?.merge;
    const saved = await saveWork(worktree, {
      ...whatToRead(run, round),
      branch,
      base: baseOf(run, round),
      merge,
      tips: () => targetTips(run),
      secrets: secretsOf(run),
      message: commitMessage(run, round > 1 ? `${title} (round ${round})` : title),
      warn: run.warn,
    });
    const { commit, base, refused, excess, leaks } = saved;
    await keepAside(run, round, saved);
    await moveBranch(run, round, saved);
    const inHistory = leaks.filter(({ files }) => files.length === 0).map(({ name }) => name);
    if (inHistory.length > 0) {
      const message = `The coder's commits held the value of ${inHistory.join(', ')}, so they were squashed into one without it.`;
      run.warn({ kind: 'secret_in_change', message });
    }
    // Of the conflicts in a merge that Gaffer began, the coder has been told already.
    const undecided = merge || !worktree.exists ? [] : await undecidedIn(worktree, commit);
    return {
      commit,
      base,
      left: { refused, excess, rebase: rebaseIn(worktree), undecided, takenIn: saved.takenIn },
      leaks: leaks.filter(({ files }) => files.length > 0),
    };
  });
}

async function targetTips({ git, spec }: OpenRun): Promise<string[]> {
  const name = spec.target ?? spec.base.ref;
  const atOrigin = isUrl(spec.repo) || spec.config.deliver !== 'merge' ? [`refs/remotes/${ORIGIN}/${name}`] : [];
  const tips = await git.resolve(`refs/heads/${name}`, `refs/remotes/${name}`, ...atOrigin);
  return tips.filter((tip) => tip !== undefined);
}

async function keep(run: OpenRun, name: string, commit: string): Promise<string> {
  const ref = `${keptRefs(run.spec.id)}/${name}`;
  await setRef(run, ref, commit);
  return ref;
}

async function keepAside(run: OpenRun, round: number, { aside }: SavedWork): Promise<void> {
  const kinds = [
    { commit: aside.stash, name: 'stash', what: 'The coder left work in its stash' },
    { commit: aside.branch, name: `left-${round}`, what: 'The coder switched away from commits that it had made' },
  ];
  for (const { commit, name, what } of kinds) {
    if (!commit) continue;
    run.warn({ kind: 'files_left_out', message: `${what}. That is kept as ${await keep(run, name, commit)}.` });
  }
}

async function moveBranch(run: OpenRun, round: number, { commit, leaks }: SavedWork): Promise<void> {
  const { git, spec } = run;
  const ref = `refs/heads/${spec.branch}`;
  const [[tip], checkouts] = await Promise.all([git.resolve(ref), checkoutsOf(git, ref)]);
  const isSecret = leaks.some(({ files }) => files.length > 0);
  if (isSecret) await setRef(run, secretRef(spec.id), commit);
  if (tip === commit && !isSecret) return;
  // Moved from under a checkout, the branch would leave the reverse of this round staged there.
  const users = checkouts.find((dir) => basename(dir) !== basename(run.worktree('coder').dir));
  if (users) {
    if (isSecret) return;
    const kept = await keep(run, `round-${round}`, commit);
    const message = `${spec.branch} is checked out in ${users}, so round ${round} is kept as ${kept}.`;
    return run.warn({ kind: 'branch_in_use', message });
  }
  const heldSecret = leaks.length > 0 || candidateOf(run, round - 1)?.leaks?.length;
  const isOurs = tip === startOf(run, round);
  if (tip && tip !== spec.base.commit && !(isOurs && heldSecret) && !(await git.contains(commit, tip))) {
    await keep(run, `round-${round - 1}`, tip);
  }
  if (!isSecret) await setRef(run, ref, commit, tip ?? '');
  // What is left of a branch would be taken for the work.
  const stale = isSecret ? tip && ref : !tip && secretRef(spec.id);
  if (stale) await git.run(['update-ref', '-d', stale]);
}
