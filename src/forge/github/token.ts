import { checkedToken } from '../http/token.js';
import { outputOf } from '../programs.js';

const CLOUD = ['GH_TOKEN', 'GITHUB_TOKEN'];
const ENTERPRISE = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

/** GitHub's own service, as opposed to an Enterprise server. */
export const isCloud = (host: string): boolean => host === 'github.com' || host.endsWith('.ghe.com');

/** The submitter's token for one host: from their environment, or else from their `gh` login. */
export async function tokenFor(host: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string> {
  const variables = variablesFor(host, env);
  const token = variables.map((name) => env[name]).find(Boolean) ?? (await loginAt(host, env, signal));
  return checkedToken(
    token,
    `GitHub token for ${host}`,
    `Set ${variables[0]}, or run: gh auth login --hostname ${host}`,
  );
}

/** The token that `gh` has stored for this very host, if any. Given the variables, it would answer for every host. */
export function loginAt(host: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string> {
  const without = Object.entries(env).filter(([name]) => ![...CLOUD, ...ENTERPRISE].includes(name));
  return outputOf('gh', ['auth', 'token', '--hostname', host], Object.fromEntries(without), signal);
}

function variablesFor(host: string, { GITHUB_API_URL = '' }: NodeJS.ProcessEnv): string[] {
  if (isCloud(host)) return CLOUD;
  // GITHUB_API_URL and GITHUB_TOKEN are a pair: an Enterprise server gives both to the jobs that it runs.
  const paired = URL.canParse(GITHUB_API_URL) && [host, `api.${host}`].includes(new URL(GITHUB_API_URL).host);
  return paired ? [...ENTERPRISE, ...CLOUD] : ENTERPRISE;
}
