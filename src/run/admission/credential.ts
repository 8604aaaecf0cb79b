// Which account an agent will bill. It is read from the agent's own settings, in the order that the agent prefers.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Agent, AgentKind } from '../../domain/config.js';
import { readBytes } from '../../files/lines.js';
import type { Env } from '../../git/git.js';
import { ownProviders, type Profile, profileOf } from '../../sandbox/agents.js';

export interface Credential {
  /** Names it, and never quotes it. */
  pays: string;
  /** Set when it wins over a subscription that the user is logged in to: how to use that instead. */
  forSubscription?: string;
}

const SUBSCRIPTION = 'your subscription';
const STORED_KEY = 'the API key that you logged in with';

/** Undefined where the settings do not tell, as for a login in the system's keychain. */
export function credentialOf(agent: Agent, env: Env): Credential | undefined {
  const profile = profileOf(agent, env.HOME || homedir(), env);
  return profile && READERS[agent.kind]?.(profile, env, agent);
}

export const describeCredential = ({ pays, forSubscription }: Credential): string =>
  forSubscription ? `${pays}, and not with ${SUBSCRIPTION}` : pays;

/** A file that cannot be read is the agent's to complain of. */
function settingsIn<T>(folder: string, name: string, parse: (text: string) => unknown = JSON.parse): Partial<T> {
  try {
    return { ...(parse(readBytes(join(folder, name), 0).toString()) as T) };
  } catch {
    return {};
  }
}

const CLOUDS = { BEDROCK: 'Amazon Bedrock', VERTEX: 'Google Vertex AI', FOUNDRY: 'Microsoft Foundry' };

function ofClaude({ folder, login }: Profile, given: Env): Credential | undefined {
  const settings = settingsIn<{ env: Env; apiKeyHelper: string }>(folder.real, 'settings.json');
  const env = { ...given, ...settings.env };
  const accountIn = given.CLAUDE_CONFIG_DIR || given.HOME || homedir();
  const account = settingsIn<{ oauthAccount: object; primaryApiKey: string }>(accountIn, '.claude.json');
  const isSubscribed =
    env.CLAUDE_CODE_OAUTH_TOKEN ||
    settingsIn<{ claudeAiOauth: object }>(folder.real, login).claudeAiOauth ||
    (account.oauthAccount && !account.primaryApiKey);
  const metered = (pays: string, fix: string) => ({ pays, forSubscription: isSubscribed ? fix : undefined });

  const cloud = Object.entries(CLOUDS).find(([name]) => /^(1|true)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? ''));
  if (cloud) return { pays: `your account at ${cloud[1]}` };
  const variable = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'].find((name) => env[name]);
  if (variable) return metered(`the key in ${variable}`, `To use the subscription, unset ${variable}.`);
  if (settings.apiKeyHelper) return { pays: 'the key from your apiKeyHelper' };
  if (isSubscribed) return { pays: SUBSCRIPTION };
  return account.primaryApiKey ? { pays: STORED_KEY } : undefined;
}

interface CodexSettings {
  model_provider: string;
  model_providers: Record<string, { env_key?: string; requires_openai_auth?: boolean }>;
}

/** For OpenAI itself, `codex app-server` takes no key from the environment. */
function ofCodex({ folder, login }: Profile): Credential | undefined {
  const settings = settingsIn<CodexSettings>(folder.real, 'config.toml', parseToml);
  const { model_provider: name = 'openai' } = settings;
  const provider = settings.model_providers?.[name];
  if (provider?.env_key) return { pays: `the key in ${provider.env_key}` };
  if (name !== 'openai' && !provider?.requires_openai_auth) return undefined;
  const auth = settingsIn<{ auth_mode: string; tokens: object; OPENAI_API_KEY: string }>(folder.real, login);
  if (auth.OPENAI_API_KEY && auth.auth_mode !== 'chatgpt') return { pays: STORED_KEY };
  return auth.tokens && { pays: SUBSCRIPTION };
}

/** pi and OpenCode keep one login for each provider, which beats that provider's variable. */
function ofProvider(profile: Profile, env: Env, { model = '' }: Agent): Credential | undefined {
  const provider = /^([\w-]+)\//.exec(model)?.[1];
  if (!provider) return undefined;
  const login = settingsIn<Record<string, { type?: string }>>(profile.folder.real, profile.login)[provider];
  if (login) return { pays: login.type === 'oauth' ? `your login at ${provider}` : STORED_KEY };
  if (ownProviders(profile, env).variables.length > 0) return undefined;
  const variable = `${provider.toUpperCase()}_API_KEY`;
  return env[variable] ? { pays: `the key in ${variable}` } : undefined;
}

const READERS: Partial<Record<AgentKind, typeof ofProvider>> = {
  claude: ofClaude,
  codex: ofCodex,
  pi: ofProvider,
  opencode: ofProvider,
};
