import { invalidInput } from '../domain/errors.js';
import { serviceState } from '../service/index.js';
import type { ClientContext } from './context.js';

/** The list of runs in the Temporal UI. */
export async function runsUrl(context: ClientContext): Promise<string | null> {
  const workflows = await workflowsUrl(context);
  return workflows && `${workflows}?query=${encodeURIComponent('WorkflowType="runTask"')}`;
}

/** A workflow's page in the Temporal UI. */
export async function workflowUrl(context: ClientContext, workflowId: string): Promise<string | null> {
  const workflows = await workflowsUrl(context);
  return workflows && `${workflows}/${encodeURIComponent(workflowId)}`;
}

async function workflowsUrl(context: ClientContext): Promise<string | null> {
  const { connection, namespace } = await context.server();
  const ui = connection ? clusterUi(context.env, connection.address) : serviceState(context.home.dir).temporal.ui;
  return ui && `${ui}/namespaces/${encodeURIComponent(namespace)}/workflows`;
}

/** A cluster does not say where its UI is. */
function clusterUi({ GAFFER_UI: given }: NodeJS.ProcessEnv, address = ''): string | null {
  if (!given) return /\.(tmprl\.cloud|api\.temporal\.io):\d+$/.test(address) ? 'https://cloud.temporal.io' : null;
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
  throw invalidInput(
    `GAFFER_UI is ${JSON.stringify(given)}. Set it to the address of the Temporal UI, such as http://localhost:8080.`,
  );
}
