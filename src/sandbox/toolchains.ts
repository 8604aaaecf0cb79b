// Finds the programs that a launch may run, and what they need to read, wherever the user has installed them.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Resolver, within } from './paths.js';

export const SYSTEM = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/snap'],
  ...['/nix/store', '/gnu/store', '/run/current-system', '/home/linuxbrew/.linuxbrew'],
  ...['/var/lib/dpkg', '/var/lib/ca-certificates', '/var/cache/fontconfig'],
  ...(process.platform === 'darwin' ? ['/System', '/Library', '/Applications', '/dev', '/private/var/db'] : []),
];

/** Root could read these, in the sandbox too. */
export const SYSTEM_SECRETS = [
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/krb5.keytab', '/etc/environment'],
  ...['/etc/ssh', '/etc/ssl/private', '/etc/pki/tls/private', '/etc/apt/auth.conf.d'],
];

/** Toolchains that are looked for under HOME. */
export const IN_HOME = [
  ...['.nvm', '.volta', '.fnm', '.nodenv', '.local/share/fnm', '.bun/bin', '.deno/bin'],
  ...['.pyenv', '.local/share/uv/python', '.local/share/uv/tools', '.local/share/pipx', '.local/pipx'],
  ...['.rustup', '.cargo/bin', '.cargo/env', '.rbenv', '.rvm', '.sdkman', '.jenv', '.goenv', '.ghcup', '.opam'],
  ...['.asdf', '.tool-versions', '.local/share/mise', '.local/bin', '.local/lib'],
  ...['.config/git/ignore', '.gitignore_global'],
];

const inCaches = (folder: string, versions: RegExp) => ({
  [`.cache/${folder}`]: versions,
  [`Library/Caches/${folder}`]: versions,
});

/** Folders of downloaded browsers and programs. Each version is lent alone, so that another can be installed beside it. */
export const DOWNLOADS: Record<string, RegExp> = {
  // The profiles of Playwright's own browsing lie here too, with their cookies.
  ...inCaches('ms-playwright', /^(chromium|firefox|webkit|ffmpeg)\w*-\d+$/),
  ...inCaches('Cypress', /^\d/),
  ...inCaches('node-gyp', /^\d/),
  '.cache/puppeteer/chrome': /-\d/,
  '.cache/puppeteer/chrome-headless-shell': /-\d/,
  '.cache/puppeteer/firefox': /-/,
  '.cache/node/corepack/v1/pnpm': /^\d/,
  '.cache/node/corepack/v1/yarn': /^\d/,
};

/** What a program in `bin` needs of the folders beside it. The rest of such a prefix may be anything. */
const BESIDE_BIN = ['lib', 'lib64', 'libexec', 'include', 'share', 'ssl', 'pyvenv.cfg', 'conda-meta'];

/** Thousands of programs, whose links all stay in the system. */
const PACKAGED = ['/usr/bin', '/usr/sbin', '/bin', '/sbin'];

export class Toolchains {
  readonly found = new Set<string>();
  readonly #searched = new Set(PACKAGED);

  constructor(
    private readonly resolver: Resolver,
    private readonly home: string,
  ) {}

  /** A folder of PATH, with whatever its links lead to. */
  addFolder(folder: string): void {
    const real = this.resolver.real(folder);
    if (!real || this.#searched.has(real)) return;
    this.#searched.add(real);
    this.found.add(packagesAround(real) ?? real);
    for (const path of this.resolver.all(this.#beside(real))) this.found.add(path);
    for (const name of linksIn(real)) this.addProgram(join(real, name));
  }

  addProgram(file: string): void {
    const real = this.resolver.real(file);
    if (!real || within(SYSTEM, real)) return;
    const packages = packagesAround(real);
    this.found.add(packages ?? real);
    if (!packages && basename(dirname(real)) === 'bin') this.addFolder(dirname(real));
  }

  /** A program that is started by its path. A virtual environment's Python is a link, and needs the folder it lies in. */
  addNamed(file: string): void {
    this.addProgram(file);
    if (basename(dirname(file)) === 'bin') this.addFolder(dirname(file));
  }

  #beside(folder: string): string[] {
    const prefix = dirname(folder);
    // ~/.local/share holds every application's data, key rings included.
    const isPersonal = prefix === this.home || basename(prefix) === '.local';
    return basename(folder) === 'bin' && !isPersonal ? BESIDE_BIN.map((name) => join(prefix, name)) : [];
  }
}

/** A Node program imports from the whole node_modules that it lies in. */
const packagesAround = (path: string): string | undefined => /^.*?\/node_modules(?=\/)/.exec(path)?.[0];

function linksIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isSymbolicLink() ? entry.name : []));
  } catch {
    // Like a shell, pass over what is on PATH but no readable folder.
    return [];
  }
}

const WORD = /(?:'[^']*'|"[^"]*"|[^\s'";&|])+/g;
const BEFORE_A_PROGRAM = /^(\w+=|-|(exec|env|npx|bunx|bash|sh|node|python[\d.]*)$)/;

/** The program that a shell command starts with, or the script that it hands to an interpreter. */
export function programOf(command: string): string | undefined {
  const words = (command.match(WORD) ?? []).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  return words.find((word) => !BEFORE_A_PROGRAM.test(word));
}
