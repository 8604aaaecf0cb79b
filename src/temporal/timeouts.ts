import type { Client } from '@temporalio/client';

/** How long a workflow task stays lost after the worker that had taken it is killed. */
export const workflowTaskTimeout = '5s';

const CALL_MS = 10_000;

/** Makes a call to Temporal that fails, rather than hangs, when the server does not answer. */
export const inTime = <T>(client: Client, call: () => Promise<T>, ms = CALL_MS): Promise<T> =>
  client.withDeadline(Date.now() + ms, call);
