import { outputOf } from './programs.js';

export interface RemoteAddress {
  /** Empty for a local path. */
  host: string;
  /** Empty for the protocol's usual one. */
  port: string;
  path: string[];
  ssh: boolean;
}

export const isLoopback = ({ hostname }: URL): boolean => ['localhost', '127.0.0.1', '[::1]'].includes(hostname);

/** Git's three forms: a URL, `user@host:path`, and a local path. */
export function parseRemote(remote: string): RemoteAddress {
  const url = remote.includes('://') && URL.canParse(remote) ? new URL(remote) : undefined;
  const scp = remote.includes('://') ? null : /^(?:[^/]*@)?([^:/]+):(.*)$/.exec(remote);
  const host = (url?.hostname ?? scp?.[1] ?? '').toLowerCase();
  const path = (url?.pathname ?? scp?.[2] ?? remote).replace(/\/?\.git\/*$/, '');
  return {
    host: host.replace(/^(ssh|altssh|www)\.(?=git(hub|lab)\.com$)/, ''),
    port: url?.port ?? '',
    path: path.split('/').filter(Boolean),
    ssh: !!scp || !!url?.protocol.includes('ssh'),
  };
}

/** The remote, with the host that an SSH alias stands for. */
export async function withoutAlias(url: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string> {
  const { host, path, ssh } = parseRemote(url);
  const settings = ssh ? await outputOf('ssh', ['-G', '--', host], env, signal) : '';
  const real = /^hostname (\S+)$/m.exec(settings)?.[1];
  return real ? `ssh://${real}/${path.join('/')}` : url;
}
