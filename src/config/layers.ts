// The files that a configuration is read from: the repository's, and under it the user's own.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentKind } from '../domain/config.js';
import { LIMITS } from '../domain/limits.js';
import { ConfigFile } from './schema.js';
import { readText } from './text-file.js';
import { parseToml } from './toml.js';
import { validate } from './validate.js';

type Table = Record<string, unknown>;
export type WrittenCoder = NonNullable<ConfigFile['agent']>;

export interface Layer {
  file: string;
  /** As they were written, with no default filled in. */
  keys: Table;
  coder?: WrittenCoder;
}

/** Tables whose keys each stand alone. Any other value replaces the one beneath it whole. */
const MERGED = ['instructions', 'pull_request', 'sandbox'];

/** Where the user's own settings are, or would be. */
export function settingsPath({ GAFFER_SETTINGS, XDG_CONFIG_HOME, HOME }: NodeJS.ProcessEnv): string | undefined {
  const folder = XDG_CONFIG_HOME || (HOME && join(HOME, '.config'));
  return GAFFER_SETTINGS || (folder && join(folder, 'gaffer', 'config.toml'));
}

export function usersFile(env: Record<string, string>): string | undefined {
  const file = settingsPath(env);
  return file && existsSync(file) ? file : undefined;
}

/** Each file is checked alone, so that a mistake is told with its own file and line. */
export async function readLayer(file: string): Promise<Layer> {
  const text = await readText(file, LIMITS.configBytes);
  // A refusal advises a [sandbox] table, which people add below the line that turned the sandbox on.
  const hasTable = /^\s*\[sandbox\]/m.test(text);
  const { value, locate } = parseToml(hasTable ? text.replace(/^sandbox *= *true\b/m, '') : text, file);
  return { file, keys: value as Table, coder: validate(ConfigFile, value, locate).agent };
}

/** The keys of all the layers, lowest first, as if one file held them. */
export function flatten(layers: Layer[]): Table {
  const result: Table = {};
  for (const [key, value] of layers.flatMap(({ keys }) => Object.entries(keys))) {
    const under = result[key];
    const merges = MERGED.includes(key) && typeof under === 'object' && value !== false;
    result[key] = merges ? { ...under, ...(value as Table) } : value;
  }
  return result;
}

export const kindOf = ({ kind, command }: WrittenCoder): AgentKind | undefined =>
  kind ?? (command === undefined ? undefined : 'command');
