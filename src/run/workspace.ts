import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Role } from '../domain/config.js';
import { GafferError } from '../domain/errors.js';
import { asLine } from '../domain/text.js';
import { plainText } from '../forge/own-text.js';
import { reopen } from '../git/reopen.js';
import { leaksIn } from '../git/secrets.js';
import { findSupplied } from '../git/supplied.js';
import { copyInto, pathsToCopy } from './checks/copy.js';
import { turnLinksInward } from './checks/links.js';
import { setUp, setupFailed } from './checks/supply.js';
import { credentialRedactor } from './environment/redact.js';
import { secretsOf } from './environment/secrets.js';
import { type OpenRun, RunEnded } from './open-run.js';
import { candidateOf, objectionTo } from './rounds.js';

/** The commit at which a round's coder begins. */
export const startOf = (run: OpenRun, round: number): string => candidateOf(run, round - 1)?.commit ?? run.spec.start;

/** Each role has a folder of its own for this, so that only the coder's question is ever read. */
export const questionFile = (run: OpenRun, role: Role): string =>
  join(run.folder.workDir, `${role}-mail`, 'question.md');

/** Makes the coder's worktree ready for a round. */
export async function openWorkspace(run: OpenRun, round: number): Promise<void> {
  await createWorkspace(run, round);
  const { merge, from } = objectionTo(run, round - 1) ?? {};
  if (round === 1 && !merge) return;
  const reopening = { branch: run.spec.branch, commit: startOf(run, round), merge, from };
  await run.guardedOnce(`${round}.reopened`, () => {
    assertWorkspaceExists(run);
    return reopen(run.worktree('coder'), reopening);
  });
}

/** Where a run keeps commits reachable that are not on its branch. */
export const keptRefs = (id: string): string => `refs/gaffer/${id}`;

/** For work that holds a secret, which `git push --all` would publish from a branch. */
export const secretRef = (id: string): string => `${keptRefs(id)}/secret`;

/** Begins the run's branch in the user's repository, which also keeps what the worktrees borrow from `git gc`. */
export async function createBranch(run: OpenRun): Promise<void> {
  const { git, spec } = run;
  const ref = `refs/heads/${spec.branch}`;
  if ((await git.resolve(ref))[0]) return;
  const leaks = spec.retry ? await leaksIn(git, spec.base.commit, spec.start, secretsOf(run)) : [];
  await setRef(run, leaks.length > 0 ? secretRef(spec.id) : ref, spec.start);
}

/** Only the holder of the run's lock writes the run's refs, so a lock on one was left by a git that was killed. */
export async function setRef({ git, spec }: Pick<OpenRun, 'git' | 'spec'>, ref: string, ...values: string[]) {
  const lock = join(spec.commonDir, `${ref}.lock`);
  if (existsSync(lock)) await rm(lock);
  await git.run(['update-ref', ref, ...values]);
}

async function createWorkspace(run: OpenRun, round: number): Promise<void> {
  const start = startOf(run, round);
  const worktree = run.worktree('coder');
  await run.guardedOnce('workspace', async () => {
    await createBranch(run);
    await worktree.createOn(run.spec.branch, start);
    await copyInto(run, worktree);
    await mkdir(dirname(questionFile(run, 'coder')), { recursive: true });
  });
  if (!run.config.setup && run.config.copy.length === 0) return;
  await run.once('supplied', async () => {
    const failed = await setUp(run, { side: 'coder', round, commit: start });
    // Earlier work may have broken the set-up, and then mending it is this coder's job.
    if (failed && start === run.spec.base.commit) throw new RunEnded(setupFailed(failed));
    return run.guarded(async () => {
      const copied = await pathsToCopy(run);
      await turnLinksInward(run, worktree.dir, copied);
      return findSupplied(worktree, copied);
    });
  });
}

export function assertWorkspaceExists(run: OpenRun): void {
  const { exists, dir } = run.worktree('coder');
  if (!exists)
    throw new GafferError('git_failed', `The coder's worktree, ${dir}, was deleted while the run needed it.`);
}

/** Makes anyone's text fit for a commit's message: it holds no credential, and gives a forge no order. */
export const shownIn = (run: Pick<OpenRun, 'spec' | 'env'>) => (text: string) =>
  plainText(credentialRedactor(run)(text));

export function commitMessage({ spec, env }: Pick<OpenRun, 'spec' | 'env'>, subject: string): string {
  return `${asLine(shownIn({ spec, env })(subject))}\n\nGaffer-Task: ${asLine(spec.task.id)}\nGaffer-Run: ${spec.id}\n`;
}
