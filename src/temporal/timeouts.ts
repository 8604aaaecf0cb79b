import type { Client } from '@temporalio/client';

/** How long a workflow task stays lost after the worker that had taken it is killed. */
export const workflowTaskTimeout = '5s';

/** A new worker must replay a board's long history within this, even on busy cores, or the board never moves again. */
export const BOARD_TASK_TIMEOUT = '20s';

const CALL_MS = 10_000;

/** Makes a call to Temporal that fails, rather than hangs, when the server does not answer. */
export const inTime = <T>(client: Client, call: () => Promise<T>, ms = CALL_MS): Promise<T> =>
  client.withDeadline(Date.now() + ms, call);
