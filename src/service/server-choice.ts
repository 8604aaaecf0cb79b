import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GafferError, messageOf } from '../domain/errors.js';
import { LOCAL } from './options.js';

/** The Temporal server that an environment selects. */
export interface ServerChoice {
  /** `local` for the embedded server, else the cluster's address and namespace. */
  name: string;
  namespace: string;
  /** How to reach a cluster. The embedded server's address is in the home. */
  connection?: Awaited<ReturnType<typeof loadProfile>>['connectionOptions'];
}

const EMBEDDED: ServerChoice = { name: LOCAL, namespace: 'default' };

export async function chooseServer(env: NodeJS.ProcessEnv): Promise<ServerChoice> {
  if (!mayHaveProfile(env)) return EMBEDDED;
  const { connectionOptions, namespace: named } = await loadProfile(env);
  if (!connectionOptions.address && !named) return EMBEDDED;
  const address = connectionOptions.address || 'localhost:7233';
  const namespace = named || 'default';
  return { name: `${address}/${namespace}`, namespace, connection: { ...connectionOptions, address } };
}

/** Most machines have none, and there a command need not wait for Temporal's packages to load. */
function mayHaveProfile(env: NodeJS.ProcessEnv): boolean {
  const { HOME = '', XDG_CONFIG_HOME } = env;
  const folders = [XDG_CONFIG_HOME || join(HOME, '.config'), join(HOME, 'Library', 'Application Support')];
  return (
    Object.keys(env).some((name) => name.startsWith('TEMPORAL_')) ||
    folders.some((folder) => existsSync(join(folder, 'temporalio', 'temporal.toml')))
  );
}

async function loadProfile(env: NodeJS.ProcessEnv) {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    return loadClientConnectConfig({ overrideEnvVars: env as Record<string, string> });
  } catch (cause) {
    const message = `Temporal's client configuration cannot be used: ${messageOf(cause)}\nCheck the TEMPORAL_* variables and temporal.toml.`;
    throw new GafferError('invalid_input', message, { cause });
  }
}
