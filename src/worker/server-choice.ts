import { LOCAL } from './service/options.js';

/** The Temporal server that an environment selects. */
export interface ServerChoice {
  /** `local` for the embedded server, else the cluster's address and namespace. */
  name: string;
  namespace: string;
  /** How to reach a cluster. The embedded server's address is in the home. */
  connection?: Awaited<ReturnType<typeof loadProfile>>['connectionOptions'];
}

async function loadProfile(env: NodeJS.ProcessEnv) {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  return loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
}

export async function chooseServer(env: NodeJS.ProcessEnv): Promise<ServerChoice> {
  const { connectionOptions, namespace: named } = await loadProfile(env);
  if (!connectionOptions.address && !named) return { name: LOCAL, namespace: 'default' };
  const address = connectionOptions.address || 'localhost:7233';
  const namespace = named || 'default';
  return { name: `${address}/${namespace}`, namespace, connection: { ...connectionOptions, address } };
}
