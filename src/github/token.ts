import { execa } from 'execa';
import { invalidInput } from '../domain/errors.js';
import { GITHUB_COM } from './repository.js';

/** The submitter's token for one host: from their environment, or else from their `gh` login. */
export async function tokenFor(host: string, env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<string> {
  // Someone who uses both github.com and an Enterprise server keeps the latter's token under a name of its own.
  const enterprise = host === GITHUB_COM ? undefined : env.GH_ENTERPRISE_TOKEN;
  const token = (enterprise || env.GH_TOKEN || env.GITHUB_TOKEN || (await fromGh(host, env, signal))).trim();
  // Checked here because fetch would quote a malformed token in its error.
  if (/^[!-~]+$/.test(token)) return token;
  const problem = token ? `The GitHub token for ${host} is malformed` : `There is no GitHub token for ${host}`;
  throw invalidInput(`${problem}. Set GH_TOKEN, or run: gh auth login --hostname ${host}`);
}

async function fromGh(host: string, env: NodeJS.ProcessEnv, cancelSignal?: AbortSignal): Promise<string> {
  const options = { env, extendEnv: false, stdin: 'ignore', reject: false, timeout: 30_000, cancelSignal } as const;
  const { failed, stdout } = await execa('gh', ['auth', 'token', '--hostname', host], options);
  cancelSignal?.throwIfAborted();
  return failed ? '' : stdout;
}
