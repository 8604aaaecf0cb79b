import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, type Client, WorkflowFailedError, type WorkflowHandle } from '@temporalio/client';
import { GafferError } from '../domain/errors.js';
import { inline } from '../domain/markdown.js';
import type { Run } from '../domain/run.js';
import { parseStart } from '../domain/start-schema.js';
import type { TaskInput } from '../domain/task.js';
import { clip, slug } from '../domain/text.js';
import { WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { loadTask } from '../run/input/task-file.js';
import { findRun, newId } from '../store/runs.js';
import type { RunHandle, StartOptions } from './api.js';
import { LocalRun } from './local-run.js';
import { RemoteRun } from './remote-run.js';
import type { Session } from './session.js';

const LOOK_MS = 200;
const QUERY_MS = 15_000;
const NO_WORKER_MS = 45_000;

/** Starts a task of a URL through Temporal, for any host that opened it. Nothing of this environment goes along. */
export async function startRemote(session: Session, options: StartOptions & { repo: string }): Promise<RunHandle> {
  const { repo, base, preflight, agent, checks, timeout, rounds, deliver } = options;
  if (options.config) {
    throw new GafferError('invalid_input', "--config cannot go with a URL: its hosts read the base's own gaffer.toml.");
  }
  const overrides = { agent, checks, timeout, rounds, deliver };
  const start = parseStart({ repo, task: await taskFor(session, options), base, overrides, preflight });

  const client = await session.client();
  const signal = session.signal(options.signal);
  signal.throwIfAborted();
  const workflow = await client.workflow.start('runTask', {
    args: [start],
    workflowId: `gaffer-${slug(start.task.id)}-${newId()}`,
    taskQueue: WORKFLOW_QUEUE,
    workflowTaskTimeout: '5s',
    staticSummary: inline(clip(start.task.title, 100)),
  });
  const run = await admission(session, client, workflow, signal);
  const joined = run.workflowId !== workflow.workflowId;
  const folder = findRun(session.home, run.id);
  if (folder?.id === run.id) return new LocalRun(session, folder, joined);
  return new RemoteRun(session, { workflowId: run.workflowId }, run, joined);
}

async function taskFor({ env }: Session, { task, repo }: StartOptions): Promise<TaskInput> {
  if (!(task instanceof Object) || 'prompt' in task) return task;
  if ('file' in task) return loadTask(task.file, task);
  if (!('issue' in task)) return task;
  const { openGitHub } = await import('../github/index.js');
  const issue = await (await openGitHub({ remoteUrl: repo, env })).issue(task.issue);
  return { ...issue, id: task.id ?? issue.id };
}

/** Waits until the start has a run, or has been turned away. */
async function admission(
  session: Session,
  client: Client,
  workflow: WorkflowHandle,
  signal: AbortSignal,
): Promise<Run> {
  const ask = () => client.withDeadline(Date.now() + QUERY_MS, () => workflow.query<Run>('status'));
  let giveUpAt = Date.now() + NO_WORKER_MS;
  for (let told: string | undefined; Date.now() < giveUpAt; await sleep(LOOK_MS, undefined, { signal })) {
    const run = await client.withAbortSignal(session.signal(signal), ask).catch(() => undefined);
    signal.throwIfAborted();
    if (run && run.id !== workflow.workflowId) return run;
    if ((await workflow.describe()).status.name !== 'RUNNING') return workflow.result().catch(refusal);
    if (run) giveUpAt = Date.now() + NO_WORKER_MS;
    const why = run ? run.waiting?.message : 'Waiting for a worker.';
    if (why && why !== told) session.notice(why);
    told = why;
  }
  // Or the next worker would run it, with nobody expecting that.
  await workflow.signal('stop');
  throw new GafferError(
    'service_unavailable',
    `No worker answered within ${NO_WORKER_MS / 1000} s, so the start was withdrawn. Run "gaffer worker --repo URL" on some host, and try again.`,
  );
}

function refusal(error: unknown): never {
  const cause = error instanceof WorkflowFailedError ? error.cause : undefined;
  if (!cause) throw error;
  const invalid = cause instanceof ApplicationFailure && cause.type === 'invalid_input';
  throw new GafferError(invalid ? 'invalid_input' : 'refused', cause.message);
}
