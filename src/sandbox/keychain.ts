import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../domain/config.js';
import { refused } from '../domain/errors.js';
import { readBytes } from '../files/lines.js';
import { profileOf } from './agents.js';
import { usersHome } from './grants.js';

const OTHER_LOGIN =
  /ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY))|apiKeyHelper/;

/** On macOS, Claude Code keeps its login in the keychain, with all the user's other passwords. */
export function assertLoginInReach(agent: Agent, env: Record<string, string>, platform = process.platform): void {
  const profile = platform === 'darwin' ? profileOf(agent, usersHome(env), env) : undefined;
  if (profile?.name !== 'claude' || existsSync(join(profile.folder.real, profile.login))) return;
  const settings = readBytes(join(profile.folder.real, 'settings.json'), 0);
  if (OTHER_LOGIN.test([...Object.keys(env).filter((name) => env[name]), settings].join('\n'))) return;
  throw refused(
    "Claude Code's login is in the keychain, which the sandbox keeps closed. " +
      'Run "claude setup-token" and export its token as CLAUDE_CODE_OAUTH_TOKEN, or set sandbox = false.',
  );
}
