import { defaultPayloadConverter } from '@temporalio/common';
import { eventually } from '../world/index.js';

/** The Markdown of a workflow's User Metadata tab. */
export const pageOf = async (workflow) => (await workflow.query('__temporal_workflow_metadata')).currentDetails;

export const pageWhen = (workflow, text) =>
  eventually(async () => {
    const page = await pageOf(workflow);
    return page?.includes(text) && page;
  });

export async function opened(world, config) {
  const repo = await world.repo({ config });
  await world.client.up({ repos: [repo.dir] });
  return repo;
}

export const runsOf = async (world, repo) =>
  (await world.client.list({ limit: Infinity })).filter((run) => run.repo === repo);

/** Waits until an execution has asked for the activity with this summary. */
export const hasAskedFor = (workflow, summary) =>
  eventually(async () =>
    (await workflow.fetchHistory()).events.some(
      ({ userMetadata }) =>
        userMetadata?.summary && defaultPayloadConverter.fromPayload(userMetadata.summary) === summary,
    ),
  );
