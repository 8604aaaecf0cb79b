import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { codeOf, messageOf } from '../domain/errors.js';
import { foldRun } from '../domain/fold.js';
import { OpenRun } from '../run/open-run.js';
import type { Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';

const FIRST_HEARTBEAT_MS = 2000;

/** Heartbeats for as long as `work` takes, and less often as it goes on: each one is a write to Temporal's database. */
export async function heartbeating<T>(details: () => unknown, work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const longest = (context.info.heartbeatTimeoutMs || 2 * FIRST_HEARTBEAT_MS) / 2;
  let pause = FIRST_HEARTBEAT_MS;
  let timer = setTimeout(function beat() {
    try {
      context.heartbeat(details());
    } catch {
      // One run's unreadable files must not bring the worker down.
      context.heartbeat();
    }
    pause = Math.min(2 * pause, longest);
    timer = setTimeout(beat, pause);
  }, pause);
  try {
    return await work();
  } finally {
    clearTimeout(timer);
  }
}

/** The workflow that scheduled the current activity. */
export const ownWorkflowId = (): string => Context.current().info.workflowExecution?.workflowId ?? '';

/** The run that an activity is for. No workflow but the run's own may act on it. */
export function openOwnRun(home: Home, id: string, signal?: AbortSignal): OpenRun {
  let run: OpenRun;
  try {
    run = new OpenRun(new RunFolder(home, id), signal);
  } catch (error) {
    throw codeOf(error) === 'not_found' ? ApplicationFailure.nonRetryable(messageOf(error), 'not_found') : error;
  }
  if (run.spec.workflowId === ownWorkflowId()) return run;
  throw ApplicationFailure.nonRetryable(`Run ${id} belongs to another workflow.`, 'not_admitted');
}

/** What an operator sees of a pending activity, which is fresher than what its workflow knows. */
export function heartbeatOf({ spec, events }: OpenRun) {
  const { phase, round, waiting, usage } = foldRun(spec, events.all());
  const { type, at, ...rest } = events.all().at(-1) ?? {};
  const latest = { type, at, launch: 'launch' in rest ? rest.launch : undefined };
  const secondsLeft = Math.max(0, Math.round((Date.parse(spec.deadline) - Date.now()) / 1000));
  return { run: spec.id, host: spec.host, phase, round, waiting: waiting?.message, secondsLeft, usage, latest };
}
