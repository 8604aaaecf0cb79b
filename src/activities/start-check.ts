import { Context } from '@temporalio/activity';
import { type Client, ScheduleNotFoundError } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { outcomeWantedIn, parseRequest, ticketIn } from '../config/start-schema.js';
import { messageOf } from '../domain/errors.js';
import { isObject } from '../domain/is-object.js';
import type { Run } from '../domain/run.js';
import { some } from '../domain/text.js';
import { scheduleIdOf } from '../domain/upkeep.js';
import type { Asked, OutcomeOf } from '../domain/workflow-interface.js';
import { openedAs, openedRepos } from '../store/opened.js';
import { RunFolder } from '../store/run-folder.js';
import { furthestAsked } from '../temporal/executions.js';
import { ownWorkflowId } from './context.js';
import type { Host } from './types.js';

export type CheckedStart =
  | { kind: 'ticket' | 'forged' }
  | ({ kind: 'outcome' } & OutcomeOf)
  /** `instead` names what is open on the host that made this check, if the repository is not. */
  | ({ kind: 'raw'; instead?: string } & Pick<Run, 'repo' | 'task'>);

/** A new host's first ticket can be here before its worker has finished starting. */
const NEW_HOST_MS = 20_000;

/**
 * The local activities with which `runTask` begins, so any worker that hosts that workflow must have them. Validating
 * here keeps zod out of the workflows' bundle, and lets a schema change without breaking the replay of older runs.
 */
export const startChecks = (host: Host) => ({
  async checkStart(input: unknown): Promise<CheckedStart> {
    if (isObject(input) && 'admitted' in input) {
      return { kind: (await isGenuine(host, input)) ? 'ticket' : 'forged' };
    }
    const wanted = outcomeWantedIn(input);
    if (wanted) return { kind: 'outcome', ...wanted };
    try {
      const { repo, task } = parseRequest(input);
      return { kind: 'raw', repo, task: { id: task.id, title: task.title }, instead: openInstead(host, repo) };
    } catch (error) {
      throw ApplicationFailure.nonRetryable(messageOf(error), 'invalid_input');
    }
  },

  async askedBeforeReset({
    wasReset,
    execution,
  }: {
    wasReset: boolean;
    execution: string;
  }): Promise<Asked | undefined> {
    return wasReset ? furthestAsked(host.client, ownWorkflowId(), execution) : undefined;
  },
});

function openInstead({ home, server }: Host, repo: string): string | undefined {
  if (openedAs(home, server, repo)) return undefined;
  const open = new Set(openedRepos(home, server).map((opened) => opened.repo));
  return `Open on ${home.host}: ${some([...open].sort(), 10) || 'nothing'}.`;
}

/** Of another host's ticket, only that the host exists. That host checks the rest, in each activity. */
async function isGenuine({ home, client }: Host, input: unknown): Promise<boolean> {
  const ticket = ticketIn(input);
  const workflowId = ownWorkflowId();
  if (!ticket || ticket.run.workflowId !== workflowId) return false;
  if (ticket.queue !== (await home.queue())) return hostExists(client, ticket.queue);
  return new RunFolder(home, ticket.run.id).read('spec')?.workflowId === workflowId;
}

/** Every host has a Schedule for its reconciliation, which stays while the host is away. */
async function hostExists(client: Client, queue: string): Promise<boolean> {
  const schedule = client.schedule.getHandle(scheduleIdOf(queue));
  for (const giveUpAt = Date.now() + NEW_HOST_MS; Date.now() < giveUpAt; await Context.current().sleep(1000)) {
    // No answer is no proof that the host does not exist.
    const absent = await schedule.describe().then(
      () => false,
      (error) => error instanceof ScheduleNotFoundError,
    );
    if (!absent) return true;
  }
  return false;
}
