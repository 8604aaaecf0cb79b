import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parse } from 'smol-toml';
import { readBytes } from '../../files/lines.js';
import { namesIn } from '../../files/records.js';
import { inside } from './checkout-paths.js';

type Env = Record<string, string>;

/** mise trusts a mise.toml by its path, and runs nothing under one that it does not trust. A worktree inherits that. */
export function miseTrust(worktree: string, checkout: string, env: Env): Env {
  const home = env.HOME ?? homedir();
  const state = env.MISE_STATE_DIR || join(env.XDG_STATE_HOME || join(home, '.local/state'), 'mise');
  // Each is a link to a trusted folder.
  const links = namesIn(join(state, 'trusted-configs')).map((name) => join(state, 'trusted-configs', name));
  const listed = [...(env.MISE_TRUSTED_CONFIG_PATHS?.split(delimiter) ?? []), ...trustedBySettings(home, env)]
    .filter(Boolean)
    .map((path) => path.replace(/^~(?=\/|$)/, () => home));
  const trusted = listed.some((folder) => inside(folder, checkout))
    ? ['.']
    : links.flatMap((link) => inside(checkout, link) ?? []);
  if (trusted.length === 0) return {};
  return { MISE_TRUSTED_CONFIG_PATHS: [...trusted.map((path) => join(worktree, path)), ...listed].join(delimiter) };
}

function trustedBySettings(home: string, env: Env): string[] {
  const folder = env.MISE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(home, '.config'), 'mise');
  try {
    const { settings } = parse(readBytes(join(folder, 'config.toml'), 0).toString());
    return (settings as { trusted_config_paths: unknown[] }).trusted_config_paths.map(String);
  } catch {
    // There is no such setting, or a mistake that mise itself will name.
    return [];
  }
}
