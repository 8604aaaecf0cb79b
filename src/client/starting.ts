import { deliveredBefore } from '../board/delivered-before.js';
import { type Overrides, overridden } from '../domain/config.js';
import { refused } from '../domain/errors.js';
import { isObject } from '../domain/is-object.js';
import { isUrl } from '../domain/repo-name.js';
import { noticeOfSandbox } from '../domain/sandbox.js';
import type { Mode, Source } from '../domain/spec.js';
import { NO_DESCRIPTION } from '../domain/task.js';
import { short } from '../domain/text.js';
import { type Env, Git } from '../git/git.js';
import { findRevision, forkPoint } from '../git/repository.js';
import { draftAcceptance } from '../run/admission/accept.js';
import type { NewRun, Vacate } from '../run/admission/admit.js';
import { type Admission, admit } from '../run/admission/admit.js';
import { draftChoice } from '../run/admission/choose.js';
import type { Placed } from '../run/admission/rejoin.js';
import { onBoard, rejoinBoard } from '../run/admission/rejoin.js';
import { draftRetry } from '../run/admission/retry.js';
import { readSource } from '../run/admission/source.js';
import { assertDeliverable, trackerOf } from '../run/delivery/forge.js';
import { captureEnvironment } from '../run/environment/capture.js';
import type { RunFolder } from '../store/run-folder.js';
import { storedRun } from '../store/runs.js';
import { latestOf } from '../store/succession.js';
import { inTime } from '../temporal/timeouts.js';
import type { AcceptOptions, RepoOptions, RetryOptions, ReviewOptions, StartOptions } from './api.js';
import type { ClientContext } from './context.js';
import { taskFor } from './given-task.js';
import { wake } from './wake.js';

export async function start(context: ClientContext, options: StartOptions): Promise<Admission> {
  const env = captureEnvironment(context.env);
  // A task may choose its coder, so it is read first. Only an issue needs the repository for that.
  let read: Promise<Source> | undefined;
  const sourceWith = (chosen: Overrides & { hidden_tests?: string }) => {
    read ??= sourceFor(context, { ...options, ...overridden(chosen, options) }, env, 'task', chosen.hidden_tests);
    return read;
  };
  const task = await taskFor(options.task, async () => trackerOf(await sourceWith({}), env));
  const source = await sourceWith(task);
  return launch(
    context,
    { ...source, mode: 'task', task, preflight: options.preflight ?? true, builtOn: [] },
    env,
    options.signal,
  );
}

export async function review(context: ClientContext, options: ReviewOptions): Promise<Admission> {
  const env = captureEnvironment(context.env);
  const source = await sourceFor(context, options, env, 'review');
  const repository = { root: source.checkout, git: new Git(source.checkout, env) };
  const { ref, commit } = await findRevision(repository, options.ref);
  // What the base has gained since the two parted is no part of the change.
  const base = { ref: source.base.ref, commit: await forkPoint(repository, source.base, { ref, commit }) };
  const given = options.task ?? { title: `Review ${ref} against ${base.ref}`, prompt: NO_DESCRIPTION };
  // A review must never join a run that codes the same task, nor a review of other commits.
  const task = {
    ...(await taskFor(given, () => trackerOf(source, env))),
    id: `review-${short(base.commit)}-${short(commit)}`,
  };
  return launch(context, { ...source, mode: 'review', base, task, start: commit }, env, options.signal);
}

export function retry(context: ClientContext, old: RunFolder, options: RetryOptions): Promise<Admission> {
  const latest = latestOf(old);
  if (latest.id !== old.id) context.notice(`The task was retried since, as run ${latest.id}.`);
  if (latest.read('settlement')?.result === 'discarded')
    context.notice('Its work was discarded, so this starts from scratch.');
  return goOnFrom(context, old, options, draftRetry);
}

export const accept = (context: ClientContext, old: RunFolder, options: AcceptOptions): Promise<Admission> =>
  goOnFrom(context, old, options, draftAcceptance);

export const choose = (context: ClientContext, rival: RunFolder, options: AcceptOptions): Promise<Admission> =>
  goOnFrom(context, rival, options, draftChoice);

/** Starts the run that `draft` makes of an ended one, in that one's place on its board. */
async function goOnFrom(
  context: ClientContext,
  old: RunFolder,
  { only, signal: _, ...asked }: RetryOptions,
  draft: typeof draftRetry,
): Promise<Admission> {
  const env = captureEnvironment(context.env);
  return launchRetry(context, await onBoard(await draft(old, asked, env), old, env, only), env);
}

export async function launchRetry(
  context: ClientContext,
  { draft, consequence }: Placed,
  env: Env,
): Promise<Admission> {
  if (isUrl(draft.repo)) await assertLatest(context, draft);
  if (consequence) context.notice(consequence);
  if (!isUrl(draft.repo)) return launch(context, draft, env);

  const { admitPlaced } = await import('../temporal/placement.js');
  const here = { home: context.home, client: await context.client() };
  return admitPlaced(here, draft.repo, draft.task.id, () => launch(context, draft, env));
}

/** Another host may have retried a URL's task, and this one would pay for the same work again. */
async function assertLatest(context: ClientContext, { repo, task, retry }: Placed['draft']): Promise<void> {
  const old = storedRun(context.home, retry?.of ?? '');
  if (!old) return;
  const [client, { latestRuns }] = await Promise.all([context.client(), import('../temporal/failover.js')]);
  const latest = await inTime(client, () => latestRuns(client, Date.parse(old.spec.startedAt)));
  const later = latest.after(old.id, repo, task.id);
  if (later && !storedRun(context.home, later)) {
    throw refused(`The task has a later run, ${later}, on another host. Continue from that one: gaffer show ${later}`);
  }
}

async function sourceFor(
  context: ClientContext,
  options: RepoOptions & Partial<Pick<StartOptions, 'task'>>,
  env: Env,
  mode: Mode,
  hiddenTests?: string,
) {
  const { task } = options;
  const inputs = [isObject(task) && 'file' in task ? task.file : [], hiddenTests ?? []].flat();
  const { source, picked } = await readSource({ ...options, home: context.home, env, mode, inputs });
  for (const choice of picked) context.notice(choice);
  return source;
}

export async function launch(context: ClientContext, draft: NewRun, env: Env, signal?: AbortSignal) {
  const warnings = [
    ...draft.warnings,
    ...(await assertDeliverable(draft, env)),
    ...(await deliveredBefore(context.home, draft, env)),
  ];
  const { name: server, connection } = await context.server();
  // The service comes first, so that a failure to start it leaves no run.
  const reachService = async () => {
    await context.revive();
    if (connection) await context.client();
    signal?.throwIfAborted();
  };
  const vacate: Vacate = async (holder) => {
    const [{ endIfOrphan }, { runWorkflows }] = await Promise.all([
      import('../upkeep/orphans.js'),
      import('../temporal/run-workflows.js'),
    ]);
    await endIfOrphan(
      holder,
      runWorkflows(server, () => context.client()),
    );
  };
  const admission = await admit(context.home, { ...draft, warnings, server }, env, vacate, reachService);
  noticeOfSandbox(admission.run.spec.config.sandbox, context.notice);
  const board = await rejoinBoard(admission.run);
  if (board) await wake(context, board);
  return admission;
}
