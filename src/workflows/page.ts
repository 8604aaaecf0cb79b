// What an operator sees of a workflow: its page, and the search attributes that find it.
import { defineSearchAttributeKey } from '@temporalio/common';
import { setCurrentDetails, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';

const RESET = '**This workflow was reset.** It picks up where the work stands, and repeats nothing.';

/** This also holds while the events from before the Reset are replayed, so no choice of command may depend on it. */
export const wasReset = (): boolean => workflowInfo().runId !== workflowInfo().originalExecutionRunId;

/** Shows Markdown on the User Metadata tab. This costs no history. */
export function showPage(...blocks: string[]): void {
  setCurrentDetails([...(wasReset() ? [RESET] : []), ...blocks].join('\n\n'));
}

/** An upsert is an event, so it is made only for a change. */
export function index(attributes: Record<string, string>): void {
  const changed = Object.entries(attributes)
    .map(([name, value]) => ({ key: defineSearchAttributeKey(name, 'KEYWORD'), value }))
    .filter(({ key, value }) => value && value !== workflowInfo().typedSearchAttributes.get(key));
  if (changed.length > 0) upsertSearchAttributes(changed);
}
