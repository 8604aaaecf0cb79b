import { existsSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { packageFile } from '../../files/package.js';
import { ownCargoFolders } from './cargo.js';
import { inside, projectPath } from './checkout-paths.js';
import { miseTrust } from './mise.js';

export interface WorktreeSetting {
  worktree: string;
  /** The user's checkout. */
  checkout: string;
  /** From `captureEnvironment`. */
  env: Record<string, string>;
  /** From `editablePaths`. */
  editable: string[];
}

/** Variables that say where to find code. */
const SEARCH_PATHS = /^(PATH|(PYTHON|MYPY|NODE_|CLASS|LD_LIBRARY_)PATH|RUBYLIB|PERL5LIB|BUNDLE_GEMFILE|GOWORK)$/;

/** What an enclosing `npm run`, or its like, says about its own package and command. */
const PACKAGE_SCRIPT = [
  /^npm_(package_|lifecycle_|command$|execpath$|node_execpath$)/,
  /^npm_config_(local_prefix|prefix|workspaces?|include_workspace_root|if_present|call|package)$/,
  /^(INIT_CWD|PROJECT_CWD|PNPM_SCRIPT_SRC_DIR)$/,
];

/** The environment of a set-up, check or agent in a worktree: the submitter's, but leading to no other copy of the code. */
export function environmentIn({ worktree, checkout, env, editable }: WorktreeSetting): Record<string, string> {
  const moved = (path: string) => {
    const within = projectPath(checkout, path);
    return within === undefined || inside(worktree, path) ? path : join(worktree, within);
  };
  const result = Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => !PACKAGE_SCRIPT.some((pattern) => pattern.test(name)))
      .map(([name, value]) => [
        name,
        SEARCH_PATHS.test(name) ? value.split(delimiter).map(moved).join(delimiter) : value,
      ]),
  );

  if (editable.length > 0) {
    const first = editable.map((path) => join(worktree, path));
    result.PYTHONPATH = [...first, packageFile('python'), result.PYTHONPATH].filter(Boolean).join(delimiter);
    // For python/sitecustomize.py.
    result.GAFFER_PYTHON_CHECKOUT = checkout;
    result.GAFFER_PYTHON_WORKTREE = worktree;
  }
  // These tools would install the worktree's project into the user's environment, and so into every other run's.
  if (isAbsolute(env.UV_PROJECT_ENVIRONMENT ?? '')) delete result.UV_PROJECT_ENVIRONMENT;
  if (['poetry.lock', 'pdm.lock', 'Pipfile.lock'].some((lock) => existsSync(join(worktree, lock)))) {
    delete result.VIRTUAL_ENV;
  }
  return {
    ...result,
    ...ownCargoFolders(worktree, env),
    ...miseTrust(worktree, checkout, env),
    PWD: worktree,
    GAFFER_CHECKOUT: checkout,
    // Without its .git file, a worktree would belong to any repository above it, such as the user's dotfiles.
    GIT_CEILING_DIRECTORIES: [dirname(worktree), env.GIT_CEILING_DIRECTORIES].filter(Boolean).join(delimiter),
  };
}
