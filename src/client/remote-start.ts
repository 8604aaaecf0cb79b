import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowFailedError, type WorkflowHandle } from '@temporalio/client';
import { parseStart } from '../config/start-schema.js';
import { overridesIn } from '../domain/config.js';
import { GafferError, invalidInput } from '../domain/errors.js';
import type { Memo } from '../domain/failover.js';
import { inline } from '../domain/pages/markdown.js';
import type { Run } from '../domain/run.js';
import { clip, slug } from '../domain/text.js';
import { type RawRetry, type RawStart, WORKFLOW_QUEUE } from '../domain/workflow-interface.js';
import { openHosting } from '../forge/index.js';
import { newId } from '../store/runs.js';
import { inTime, workflowTaskTimeout } from '../temporal/timeouts.js';
import type { RetryOptions, StartOptions } from './api.js';
import type { ClientContext } from './context.js';
import { taskFor } from './given-task.js';
import { isInvalidInput } from './remote-view.js';

const LOOK_MS = 200;
const NO_WORKER_MS = 45_000;

export interface Started {
  run: Run;
  joined: boolean;
}

/** Starts a task of a URL through Temporal, for any host that opened it. Nothing of this environment goes along. */
export async function startRemote(context: ClientContext, options: StartOptions & { repo: string }): Promise<Started> {
  const { repo, base, preflight } = options;
  if (options.config) {
    throw invalidInput("--config cannot go with a URL: its hosts read the base's own gaffer.toml.");
  }
  const overrides = overridesIn(options);
  const tracker = async () => (await openHosting({ remoteUrl: repo, env: context.env })).tracker;
  const start = parseStart({ repo, task: await taskFor(options.task, tracker), base, overrides, preflight });

  if (start.task.hidden_tests)
    throw invalidInput('hidden_tests cannot go with a URL, whose hosts do not have the folder.');

  return startThroughTemporal(context, start, start.task, options.signal);
}

/** Retries a run of a URL on its own host or, if that is away, from its checkpoint on another. */
export function retryRemote(context: ClientContext, run: Run, { text, only, signal, ...flags }: RetryOptions) {
  const retry = { repo: run.repo, retry: run.id, text, only, overrides: overridesIn(flags) };
  return startThroughTemporal(context, retry, run.task, signal);
}

async function startThroughTemporal(
  context: ClientContext,
  start: RawStart | RawRetry,
  task: Run['task'],
  given?: AbortSignal,
): Promise<Started> {
  const client = await context.client();
  const signal = context.signal(given);
  signal.throwIfAborted();
  const workflow = await client.workflow.start('runTask', {
    args: [start],
    workflowId: `gaffer-${slug(task.id)}-${newId()}`,
    taskQueue: WORKFLOW_QUEUE,
    workflowTaskTimeout,
    memo: { startedOn: context.home.host } satisfies Memo,
    staticSummary: inline(clip(task.title, 100)),
  });
  const run = await admission(context, client, workflow, signal);
  return { run, joined: run.workflowId !== workflow.workflowId };
}

/** Waits until the start has a run, or has been turned away. */
async function admission(
  context: ClientContext,
  client: Client,
  workflow: WorkflowHandle,
  signal: AbortSignal,
): Promise<Run> {
  const ask = () => inTime(client, () => workflow.query<Run>('status'));
  let giveUpAt = Date.now() + NO_WORKER_MS;
  for (let told: string | undefined; Date.now() < giveUpAt; await sleep(LOOK_MS, undefined, { signal })) {
    const run = await client.withAbortSignal(context.signal(signal), ask).catch(() => undefined);
    signal.throwIfAborted();
    if (run && run.id !== workflow.workflowId) return run;
    if ((await workflow.describe()).status.name !== 'RUNNING') return workflow.result().catch(refusal);
    if (run) giveUpAt = Date.now() + NO_WORKER_MS;
    const why = run ? run.waiting?.message : 'Waiting for a worker.';
    if (why && why !== told) context.notice(why);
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
  throw new GafferError(isInvalidInput(cause) ? 'invalid_input' : 'refused', cause.message);
}
