// The user's settings for git and for package managers. They hold tokens too, so a sandbox gets only excerpts.
import { parse as parseYaml } from 'yaml';
import { holdsLogin, isGoSetting } from './variables.js';

/** The one-line settings of an INI or TOML file that `keeps` accepts, each under its section. */
const lines = (keeps: (key: string, section: string) => boolean) => (text: string) => {
  const kept: string[] = [];
  let section = '';
  let isHeaded = true;
  for (const line of text.split('\n').map((each) => each.trim())) {
    if (line.startsWith('[')) [section, isHeaded] = [line, false];
    const [, key, value = ''] = /^([^=\s#;[][^=\s]*)\s*[= ]\s*([^=\s].*)/.exec(line) ?? [];
    const goesOn = /^(\[[^\]]*|\{[^}]*|""".*)$/.test(value);
    const holdsSecret = holdsLogin(`${section} ${line}`) || /\b(token|password)\s*=/.test(value);
    if (!key || !keeps(key, section) || goesOn || holdsSecret) continue;
    if (!isHeaded) kept.push(section);
    isHeaded = true;
    kept.push(line);
  }
  return kept.map((line) => `${line}\n`).join('');
};

const REGISTRY =
  /^"?(@[\w.-]+:)?(registry|index|replace-with|(extra-)?index-url|find-links|trusted-host|cafile|cert)"?$/;

const identity = lines((key) => /^(name|email)$/.test(key));
const registries = lines((key) => REGISTRY.test(key));
const npm = lines((key) => REGISTRY.test(key) || /^(nodedir|ignore-scripts)$/.test(key));
const bun = lines((key, section) => REGISTRY.test(key) || section === '[install.scopes]');
const uv = lines((key) => REGISTRY.test(key) || /^(name|url|default|explicit|native-tls|python-\w+)$/.test(key));
const mise = lines((key, section) => /^\[(tools|settings)\b/.test(section) && !/token|secret|key/.test(key));
const go = lines(isGoSetting);

function yarn(text: string): string {
  const { npmRegistryServer, npmScopes = {}, unsafeHttpWhitelist, nodeLinker, enableScripts } = parseYaml(text) ?? {};
  const scopes = Object.entries<{ npmRegistryServer?: string }>(npmScopes).map(([name, scope]) => [
    name,
    { npmRegistryServer: scope.npmRegistryServer },
  ]);
  const kept = {
    npmRegistryServer,
    npmScopes: Object.fromEntries(scopes),
    unsafeHttpWhitelist,
    nodeLinker,
    enableScripts,
  };
  return JSON.stringify(kept, (_, value) => (typeof value === 'string' && holdsLogin(value) ? undefined : value));
}

/** A profile's properties are where Maven's users keep passphrases. */
function maven(text: string): string {
  const parts = text
    .replace(/<!--.*?-->|<properties>.*?<\/properties>/gs, '')
    .replace(/(?<=:\/\/)[^/\s<]*@/g, '')
    .match(/<(mirrors|profiles|activeProfiles)>.*?<\/\1>/gs);
  return `<settings>${parts?.join('\n') ?? ''}</settings>\n`;
}

/** By their usual paths under HOME. */
export const SETTINGS: Record<string, (text: string) => string> = {
  '.gitconfig': identity,
  '.config/git/config': identity,
  '.npmrc': npm,
  '.config/pnpm/rc': npm,
  'Library/Preferences/pnpm/rc': npm,
  '.yarnrc': registries,
  '.yarnrc.yml': yarn,
  '.bunfig.toml': bun,
  '.config/pip/pip.conf': registries,
  '.pip/pip.conf': registries,
  'Library/Application Support/pip/pip.conf': registries,
  '.config/uv/uv.toml': uv,
  '.cargo/config.toml': registries,
  '.config/go/env': go,
  'Library/Application Support/go/env': go,
  '.config/mise/config.toml': mise,
  '.m2/settings.xml': maven,
};

/** Empty for a file that its own program could not read either. */
export function excerpt(name: string, text: string): string {
  try {
    return SETTINGS[name]?.(text) ?? '';
  } catch {
    return '';
  }
}
