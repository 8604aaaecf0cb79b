import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { codeOf, messageOf } from '../domain/errors.js';
import { OpenRun } from '../run/open-run.js';
import type { Home } from '../store/home.js';
import { RunFolder } from '../store/run-folder.js';

const HEARTBEAT_MS = 2000;

/** Heartbeats for as long as `work` takes. */
export async function heartbeating<T>(details: () => unknown, work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(details()), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** The run that an activity is for. No workflow but the run's own may act on it. */
export function openOwnRun(home: Home, id: string, signal?: AbortSignal): OpenRun {
  let run: OpenRun;
  try {
    run = new OpenRun(new RunFolder(home, id), signal);
  } catch (error) {
    throw codeOf(error) === 'not_found' ? ApplicationFailure.nonRetryable(messageOf(error), 'not_found') : error;
  }
  if (run.spec.workflowId === Context.current().info.workflowExecution?.workflowId) return run;
  throw ApplicationFailure.nonRetryable(`Run ${id} belongs to another workflow.`, 'not_admitted');
}

/** What an operator sees of a pending activity. */
export function heartbeatOf({ spec, events }: OpenRun) {
  const { type, at, ...latest } = events.all().at(-1) ?? {};
  return { run: spec.id, host: spec.host, latest: type, at, launch: 'launch' in latest ? latest.launch : undefined };
}
