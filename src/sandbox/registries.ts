// The hosts that the user's own settings take packages from. These may lie on a private network.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readPlainFile } from '../files/plain.js';
import { inUsersHome } from './grants.js';
import { SETTINGS } from './settings.js';
import { namesRegistry } from './variables.js';

type Env = Record<string, string>;

/** A company's name server may answer for these with its mirror. */
const USUAL = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'pypi.org', 'files.pythonhosted.org'],
  ...['proxy.golang.org', 'sum.golang.org', 'index.crates.io', 'static.crates.io', 'repo.maven.apache.org'],
];
const IN_CHECKOUT = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', '.cargo/config.toml'];
const OF_SYSTEM = ['/etc/npmrc', '/etc/pip.conf', '/etc/uv/uv.toml'];

/** Never from a worktree, where a coder could name any host. */
export function registryHosts(checkout: string, env: Env): string[] {
  const files = [
    ...Object.keys(SETTINGS).flatMap((name) => (name.includes('git') ? [] : inUsersHome(name, env))),
    ...IN_CHECKOUT.map((name) => join(checkout, name)),
    ...OF_SYSTEM,
  ];
  const text = [
    ...files.filter(existsSync).map((file) => readPlainFile(realpathSync(file), 2 ** 20)),
    ...Object.entries(env).flatMap(([name, value]) => (namesRegistry(name) ? value : [])),
  ].join('\n');
  const hosts = text
    .replace(/^\s*[#;].*|<!--[\s\S]*?-->/gm, '')
    .matchAll(/https?:\/\/(?:[^/\s]*@)?([\w.-]+|\[[\da-f:]+\])/gi);
  return [...new Set([...USUAL, ...[...hosts].map(([, host]) => host as string)])];
}
