import {
  ApplicationFailure,
  type Client,
  isGrpcServiceError,
  TerminatedFailure,
  type WorkflowExecutionInfo,
  WorkflowFailedError,
} from '@temporalio/client';
import { codeOf, messageOf } from '../domain/errors.js';
import type { Phase } from '../domain/events.js';
import { blankRun } from '../domain/fold.js';
import { ending } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import type { SearchAttribute } from '../domain/search-attributes.js';
import { carriedOn } from '../temporal/executions.js';
import { inTime } from '../temporal/timeouts.js';

export interface Execution {
  workflowId: string;
  /** Temporal's own: a starter may use a workflow id again. */
  runId?: string;
}

export type Described = Omit<WorkflowExecutionInfo, 'raw'>;

/** A query needs a worker. When none answers in this time, the search attributes stand in. */
const QUERY_MS = 5000;
const [GRPC_DEADLINE_EXCEEDED, GRPC_UNAVAILABLE] = [4, 14];

export function isOutage(error: unknown): boolean {
  if (codeOf(error) === 'service_unavailable') return true;
  const { cause } = error as Error;
  return isGrpcServiceError(cause) && [GRPC_DEADLINE_EXCEEDED, GRPC_UNAVAILABLE].includes(cause.code);
}

export const attributeOf = ({ typedSearchAttributes }: Described, name: SearchAttribute): string | undefined =>
  typedSearchAttributes.get({ name, type: 'KEYWORD' });

/** A run as its workflow tells it: abridged, and as of its latest activity. */
export const viewOf = async (client: Client, given: Described): Promise<Run> => ({
  ...(await toldBy(client, given)),
  elsewhere: true,
});

async function toldBy(client: Client, given: Described): Promise<Run> {
  const info = given.status.name === 'TERMINATED' ? await carriedOn(client, given.workflowId, given.runId) : given;
  const workflow = client.workflow.getHandle(info.workflowId, info.runId);
  if (info.status.name === 'RUNNING') {
    const ask = async () => {
      const run = await workflow.query<Run>('status');
      // A start that joined a run hears no more of it until its end.
      return run.workflowId === info.workflowId ? run : client.workflow.getHandle(run.workflowId).query<Run>('status');
    };
    return inTime(client, ask, QUERY_MS).catch(() => unanswered(info));
  }
  return workflow.result().catch((error) => {
    if (error instanceof WorkflowFailedError) return cutShort(info, error.cause);
    throw error;
  });
}

function indexed(info: Described): Run {
  const task = attributeOf(info, 'GafferTask') ?? '';
  return blankRun({
    id: attributeOf(info, 'GafferRun') ?? info.workflowId,
    workflowId: info.workflowId,
    task: { id: task, title: task },
    repo: attributeOf(info, 'GafferRepo') ?? '',
    host: attributeOf(info, 'GafferHost') ?? '',
    phase: (attributeOf(info, 'GafferPhase') ?? 'queued') as Phase,
    startedAt: info.startTime.toISOString(),
  });
}

const unanswered = (info: Described): Run => ({
  ...indexed(info),
  round: 0,
  waiting: {
    reason: 'host',
    message:
      'No worker answers for this run, so little is known of it. Until one does, it cannot move, stop or time out. Run "gaffer worker" on any host.',
    until: null,
  },
});

/** The workflow closed without a result. The run's host records the outcome when it next reconciles. */
function cutShort(info: Described, cause: unknown): Run {
  const invalid = isInvalidInput(cause);
  const reason =
    cause instanceof TerminatedFailure
      ? ending('stopped', 'terminated', 'Its workflow was terminated.')
      : ending('errored', invalid ? 'not_admitted' : 'internal', `Its workflow failed: ${messageOf(cause)}`);
  return {
    ...indexed(info),
    phase: 'ended',
    state: 'failed',
    outcome: { ...reason, at: (info.closeTime ?? new Date()).toISOString() },
  };
}

export const isInvalidInput = (cause: unknown): boolean =>
  cause instanceof ApplicationFailure && cause.type === 'invalid_input';
