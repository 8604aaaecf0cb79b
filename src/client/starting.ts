import type { Overrides } from '../domain/config.js';
import { GafferError } from '../domain/errors.js';
import { isUrl } from '../domain/repo-name.js';
import type { Task } from '../domain/task.js';
import { parseTask } from '../domain/task-schema.js';
import { short } from '../domain/text.js';
import { type Env, Git } from '../git/git.js';
import { findRevision, forkPoint } from '../git/repository.js';
import { type Admission, admit, type Draft } from '../run/admission/admit.js';
import { draftRetry } from '../run/admission/retry.js';
import { readSource, type Source } from '../run/admission/source.js';
import { assertDeliverable, taskFromIssue } from '../run/delivery/github.js';
import { captureEnvironment } from '../run/environment/capture.js';
import { loadTask } from '../run/input/task-file.js';
import type { RunFolder } from '../store/run-folder.js';
import type { RepoOptions, ReviewOptions, StartOptions } from './api.js';
import type { Session } from './session.js';

const REVIEW_PROMPT =
  'No description of this change was given. Work out its purpose from the diff, and review it on its own terms.';

export async function start(session: Session, options: StartOptions): Promise<Admission> {
  const env = captureEnvironment(session.env);
  const source = await sourceFor(session, options, env, 'task');
  const task = await taskFor(options.task, source, env);
  return launch(session, { ...source, task, preflight: options.preflight ?? true }, env, options.signal);
}

export async function review(session: Session, options: ReviewOptions): Promise<Admission> {
  const env = captureEnvironment(session.env);
  const source = await sourceFor(session, options, env, 'review');
  const repository = { root: source.checkout, git: new Git(source.checkout, env) };
  const { ref, commit } = await findRevision(repository, options.ref);
  // What the base has gained since the two parted is no part of the change.
  const base = { ref: source.base.ref, commit: await forkPoint(repository, source.base, { ref, commit }) };
  const given = options.task ?? { title: `Review ${ref} against ${base.ref}`, prompt: REVIEW_PROMPT };
  // A review must never join a run that codes the same task, nor a review of other commits.
  const task = { ...(await taskFor(given, source, env)), id: `review-${short(base.commit)}-${short(commit)}` };
  return launch(session, { ...source, base, task, start: commit, preflight: false }, env, options.signal);
}

export async function retry(
  session: Session,
  old: RunFolder,
  options: { text?: string } & Overrides,
): Promise<Admission> {
  const env = captureEnvironment(session.env);
  const draft = await draftRetry(old, options, env);
  if (!isUrl(draft.repo)) return launch(session, draft, env);

  const { place } = await import('../activities/placing.js');
  const placeHere = async () =>
    place({ home: session.home, client: await session.client() }, draft.repo, draft.task.id);
  const other = await placeHere();
  if (other) throw new GafferError('refused', `Task ${draft.task.id} has a live run on the host ${other.host}.`);
  const admission = await launch(session, draft, env);
  // A placement lasts only while it finds a run, and the first may have looked too early.
  await placeHere();
  return admission;
}

async function sourceFor(
  session: Session,
  options: RepoOptions & Partial<Pick<StartOptions, 'task'>>,
  env: Env,
  mode: Source['mode'],
) {
  const { task } = options;
  const inputs = task instanceof Object && 'file' in task ? [task.file] : [];
  const { source, picked } = await readSource({ ...options, home: session.home, env, mode, inputs });
  for (const choice of picked) session.notice(choice);
  return source;
}

async function taskFor(given: StartOptions['task'], source: Source, env: Env): Promise<Task> {
  if (!(given instanceof Object) || 'prompt' in given) return parseTask(given);
  if ('file' in given) return loadTask(given.file, given);
  return 'issue' in given ? taskFromIssue(source, given, env) : parseTask(given);
}

async function launch(session: Session, draft: Omit<Draft, 'server'>, env: Env, signal?: AbortSignal) {
  const warnings = [...draft.warnings, ...(await assertDeliverable(draft, env))];
  // The service comes first, so that a failure to start it leaves no run, and its start takes none of the run's time.
  await session.revive();
  const { name: server, connection } = await session.server();
  if (connection) await session.client();
  signal?.throwIfAborted();
  return admit(session.home, { ...draft, warnings, server }, env);
}
