import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import which from 'which';

/** The folders in which package managers and compilers keep downloads, by the program that uses them. */
function cachesByProgram(env: NodeJS.ProcessEnv): Record<string, (string | undefined)[]> {
  const home = env.HOME || homedir();
  const isMac = process.platform === 'darwin';
  const data = env.XDG_DATA_HOME || join(home, isMac ? 'Library' : '.local/share');
  const cargo = env.CARGO_HOME || join(home, '.cargo');
  const gradle = env.GRADLE_USER_HOME || join(home, '.gradle');
  return {
    // pip, uv, Yarn 1, node-gyp, Playwright, Go's compiler and most others.
    sh: [env.XDG_CACHE_HOME || join(home, '.cache'), isMac ? join(home, 'Library/Caches') : undefined],
    npm: [env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, '.npm')],
    pnpm: [join(env.PNPM_HOME || join(data, 'pnpm'), 'store')],
    yarn: [env.YARN_CACHE_FOLDER, join(home, '.yarn/berry')],
    bun: [env.BUN_INSTALL_CACHE_DIR || join(home, '.bun/install/cache')],
    pip: [env.PIP_CACHE_DIR],
    uv: [env.UV_CACHE_DIR],
    cargo: [join(cargo, 'registry'), join(cargo, 'git')],
    go: [env.GOMODCACHE, env.GOCACHE, join(env.GOPATH?.split(delimiter)[0] || join(home, 'go'), 'pkg')],
    mvn: [join(home, '.m2/repository')],
    gradle: [gradle],
    dotnet: [env.NUGET_PACKAGES || join(home, '.nuget/packages')],
  };
}

/**
 * The caches that a sandboxed coder must be able to write, or it cannot install a package. A sandbox can open only a
 * folder that exists, so a missing one is made if its program is installed.
 */
export function openCaches(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(cachesByProgram(env)).flatMap(([program, folders]) =>
    folders
      .flatMap((folder) => (folder ? resolve(folder) : []))
      .filter(
        (folder) => existsSync(folder) || (which.sync(program, { path: env.PATH, nothrow: true }) && made(folder)),
      ),
  );
}

function made(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    return true;
  } catch {
    // A read-only home has no caches outside the sandbox either.
    return false;
  }
}
