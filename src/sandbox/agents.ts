// What each agent program needs of its user's home, environment and network.
import { basename, join, resolve } from 'node:path';
import type { Agent } from '../domain/config.js';
import { readBytes } from '../files/lines.js';
import { namesIn } from '../files/records.js';
import { type Needs, PROVIDERS, providersOf, together } from './providers.js';
import { programOf } from './toolchains.js';
import { isListed } from './variables.js';

type Env = Record<string, string>;

export interface Profile extends Needs {
  name: string;
  /** The folder with its login and sessions. Inside, a private folder takes its place, at `usual` under HOME. */
  folder: { real: string; usual: string; variable?: string };
  /** The names in that folder that are lent to the private one, read-only. */
  settings: string[];
  login: string;
  /** The variable that moves its login, with the lock that it holds while it renews that, to another folder. */
  loginVariable?: string;
  /** Where in that folder its conversations lie, if a retry can go on with one. */
  sessions?: string;
  /** Settings outside that folder: their real paths, by their usual ones under HOME. */
  elsewhere?: Record<string, string>;
  /** The settings that can name a provider's address, or the variable with its key. */
  providersIn: string[];
}

const folderOf = (home: string, env: Env, usual: string, variable: string) => ({
  real: env[variable] || join(home, usual),
  usual,
  variable,
});

const sharedSkills = (home: string) => ({ '.agents': join(home, '.agents') });

const PROFILES: Record<string, (home: string, env: Env, model?: string) => Omit<Profile, 'name'>> = {
  claude: (home, env) => ({
    ...together(PROVIDERS.anthropic, {
      variables: ['CLAUDE_*', 'DISABLE_*', 'MAX_THINKING_TOKENS', 'API_TIMEOUT_MS', 'BASH_MAX_*', 'MCP_TIMEOUT'],
    }),
    folder: folderOf(home, env, '.claude', 'CLAUDE_CONFIG_DIR'),
    settings: ['settings.json', 'CLAUDE.md', 'agents', 'commands', 'hooks', 'plugins', 'rules', 'skills', 'local'],
    login: '.credentials.json',
    loginVariable: 'CLAUDE_SECURESTORAGE_CONFIG_DIR',
    sessions: 'projects',
    providersIn: ['settings.json'],
  }),
  codex: (home, env) => ({
    ...together(PROVIDERS.openai, { variables: ['CODEX_*'] }),
    folder: folderOf(home, env, '.codex', 'CODEX_HOME'),
    settings: ['config.toml', 'AGENTS.md', 'AGENTS.override.md', 'hooks.json', 'prompts', 'rules', 'skills'],
    login: 'auth.json',
    sessions: 'sessions',
    elsewhere: sharedSkills(home),
    providersIn: ['config.toml'],
  }),
  pi: (home, env, model) => ({
    ...together(providersOf(model), { variables: ['PI_*'] }),
    folder: folderOf(home, env, '.pi/agent', 'PI_CODING_AGENT_DIR'),
    settings: [
      ...['settings.json', 'models.json', 'mcp.json', 'AGENTS.md', 'SYSTEM.md', 'APPEND_SYSTEM.md'],
      ...['bin', 'extensions', 'git', 'npm', 'prompts', 'skills'],
    ],
    login: 'auth.json',
    elsewhere: sharedSkills(home),
    providersIn: ['models.json'],
  }),
  opencode(home, env, model) {
    const config = join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode');
    const state = join(env.XDG_STATE_HOME || join(home, '.local/state'), 'opencode');
    return {
      ...together(providersOf(model), { variables: ['OPENCODE_*'], hosts: ['models.dev'] }),
      folder: {
        real: join(env.XDG_DATA_HOME || join(home, '.local/share'), 'opencode'),
        usual: '.local/share/opencode',
      },
      settings: [],
      login: 'auth.json',
      elsewhere: {
        ...sharedSkills(home),
        // One by one, since OpenCode does not start unless it can write beside them.
        ...Object.fromEntries(namesIn(config).map((name) => [`.config/opencode/${name}`, join(config, name)])),
        '.local/state/opencode/model.json': join(state, 'model.json'),
      },
      providersIn: [join(config, 'opencode.json'), join(config, 'opencode.jsonc')],
    };
  },
  gemini: (home) => ({
    ...together(PROVIDERS.google, { variables: ['GOOGLE_CLOUD_PROJECT', 'GOOGLE_CLOUD_LOCATION'] }),
    folder: { real: join(home, '.gemini'), usual: '.gemini' },
    settings: [
      ...['settings.json', 'GEMINI.md', '.env', 'commands', 'extensions', 'skills'],
      ...['google_accounts.json', 'gemini-credentials.json'],
    ],
    login: 'oauth_creds.json',
    providersIn: [],
  }),
};

/** Undefined for a command that starts no program known here. It gets only what the configuration grants. */
export function profileOf({ kind, command = '', model }: Agent, home: string, env: Env): Profile | undefined {
  // As in claude-code-acp, or @google/gemini-cli.
  const name = kind in PROFILES ? kind : (basename(programOf(command) ?? '').split(/[-@]/)[0] as string);
  const profile = Object.hasOwn(PROFILES, name) ? PROFILES[name]?.(home, env, model) : undefined;
  return profile && { name, ...profile };
}

const ADDRESS = /base_?url"?\s*[:=]\s*["'](https?:\/\/[^"'\s]+)/gi;
const KEY_VARIABLE = /(?:env_key|apiKey)"?\s*[:=]\s*["'](?:\$\{?|\{env:)?([A-Z_][A-Z\d_]*)\}?["']/g;

/** The providers that the user has set up for an agent: their addresses, and the variables with their keys. */
export function ownProviders(profile: Profile, env: Env): { urls: URL[]; variables: string[] } {
  const text = profile.providersIn.map((file) => readBytes(resolve(profile.folder.real, file), 0)).join('\n');
  const named = (pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found as string);
  const fromEnv = Object.entries(env)
    .filter(([name]) => name.endsWith('_BASE_URL') && isListed(profile.variables, name))
    .map(([, url]) => url);
  const urls = [...fromEnv, ...named(ADDRESS)].filter((url) => URL.canParse(url)).map((url) => new URL(url));
  return { urls, variables: named(KEY_VARIABLE) };
}
