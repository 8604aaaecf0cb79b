import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import type { Run } from '../domain/run.js';
import type { Admitted, Asking } from '../domain/workflow-interface.js';

const firstOf = <T>(values?: { payloads?: Payload[] | null } | null): T | undefined =>
  values?.payloads?.[0] && defaultPayloadConverter.fromPayload<T>(values.payloads[0]);

/**
 * The host that a start had asked for admission before it was reset, and the run that it was given. A Reset makes the
 * workflow forget both, but the execution that was reset keeps its history.
 */
export async function earlierAdmission(client: Client, workflowId: string, runId: string): Promise<Asking | undefined> {
  const eventsOf = async (id: string) => {
    const history = client.workflow.getHandle(workflowId, id).fetchHistory();
    return (
      (await history.catch((error) => (error instanceof WorkflowNotFoundError ? undefined : Promise.reject(error))))
        ?.events ?? []
    );
  };
  for (let events = await eventsOf(runId); ; ) {
    const base = events.map((event) => event.workflowTaskFailedEventAttributes?.baseRunId).findLast(Boolean);
    if (!base) return undefined;
    events = await eventsOf(base);
    const asked = events.findLast(
      (event) => event.activityTaskScheduledEventAttributes?.activityType?.name === 'admit',
    );
    const result = firstOf<Run>(events.at(-1)?.workflowExecutionCompletedEventAttributes?.result);
    const refused = result?.outcome?.reason === 'not_admitted' ? result.outcome : undefined;
    if (refused && isFollowUp(firstOf(events[0]?.workflowExecutionStartedEventAttributes?.input))) {
      return { host: '', queue: '', since: '', refused };
    }
    if (!asked) continue;

    const { taskQueue, input } = asked.activityTaskScheduledEventAttributes ?? {};
    const { since = '', run } = firstOf<Partial<Asking>>(input) ?? {};
    const completed = events
      .map((event) => event.activityTaskCompletedEventAttributes)
      .find((attributes) => String(attributes?.scheduledEventId) === String(asked.eventId));
    const answer = firstOf<Admitted>(completed?.result) ?? { refused: null };
    const ticket = 'ticket' in answer ? answer.ticket : 'joined' in answer ? answer.joined : undefined;
    const queue = taskQueue?.name ?? '';
    return { host: ticket?.run.host ?? queue, queue, since, run: ticket?.run.id ?? run };
  }
}

/** A retry or a merge was meant for the work as it stood then. A task that found no host may well try again. */
const isFollowUp = (input: unknown): boolean => input instanceof Object && ('retry' in input || 'merge' in input);
