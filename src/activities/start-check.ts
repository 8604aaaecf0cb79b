import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/common';
import { messageOf } from '../domain/errors.js';
import type { Run } from '../domain/run.js';
import { parseStart, ticketIn } from '../domain/start-schema.js';
import { RunFolder } from '../store/run-folder.js';
import type { Host } from './types.js';

export type CheckedStart = { kind: 'ticket' | 'forged' } | ({ kind: 'raw' } & Pick<Run, 'repo' | 'task'>);

/**
 * The local activity with which `runTask` begins, so any worker that hosts that workflow must have it. Validating
 * here keeps zod out of the workflows' bundle, and lets a schema change without breaking the replay of older runs.
 */
export const startChecks = ({ home }: Pick<Host, 'home'>) => ({
  async checkStart(input: unknown): Promise<CheckedStart> {
    if (input instanceof Object && 'admitted' in input) return { kind: (await isGenuine(input)) ? 'ticket' : 'forged' };
    try {
      const { repo, task } = parseStart(input);
      return { kind: 'raw', repo, task: { id: task.id, title: task.title } };
    } catch (error) {
      throw ApplicationFailure.nonRetryable(messageOf(error), 'invalid_input');
    }

    /** Another host's ticket is checked by that host, in each activity. */
    async function isGenuine(input: unknown): Promise<boolean> {
      const ticket = ticketIn(input);
      const workflowId = Context.current().info.workflowExecution?.workflowId;
      if (!ticket || ticket.run.workflowId !== workflowId) return false;
      if (ticket.queue !== (await home.queue())) return true;
      return new RunFolder(home, ticket.run.id).read('spec')?.workflowId === workflowId;
    }
  },
});
