import { serviceState } from '../worker/service/index.js';
import type { Session } from './session.js';

/** A workflow's page in the Temporal UI. */
export async function workflowUrl(session: Session, workflowId: string): Promise<string | null> {
  const { connection, namespace } = await session.server();
  const ui = connection ? null : serviceState(session.home.dir).temporal.ui;
  return ui && `${ui}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(workflowId)}`;
}
