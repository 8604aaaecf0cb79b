import { GafferError } from '../domain/errors.js';
import { serviceState } from '../worker/service/index.js';
import type { Session } from './session.js';

/** The list of runs in the Temporal UI. */
export async function runsUrl(session: Session): Promise<string | null> {
  const workflows = await workflowsUrl(session);
  return workflows && `${workflows}?query=${encodeURIComponent('WorkflowType="runTask"')}`;
}

/** A workflow's page in the Temporal UI. */
export async function workflowUrl(session: Session, workflowId: string): Promise<string | null> {
  const workflows = await workflowsUrl(session);
  return workflows && `${workflows}/${encodeURIComponent(workflowId)}`;
}

async function workflowsUrl(session: Session): Promise<string | null> {
  const { connection, namespace } = await session.server();
  const ui = connection ? clusterUi(session.env, connection.address) : serviceState(session.home.dir).temporal.ui;
  return ui && `${ui}/namespaces/${encodeURIComponent(namespace)}/workflows`;
}

/** A cluster does not say where its UI is. */
function clusterUi({ GAFFER_UI: given }: NodeJS.ProcessEnv, address = ''): string | null {
  if (!given) return /\.(tmprl\.cloud|api\.temporal\.io):\d+$/.test(address) ? 'https://cloud.temporal.io' : null;
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
  throw new GafferError(
    'invalid_input',
    `GAFFER_UI is ${JSON.stringify(given)}. Set it to the address of the Temporal UI, such as http://localhost:8080.`,
  );
}
