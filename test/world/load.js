import { fileURLToPath } from 'node:url';
import { constants, runInThisContext } from 'node:vm';

/**
 * Imports with Node's own loader, as a user's program does. A path is relative to this folder.
 * It is for modules that import() their parts on demand, such as the client. Jest's loader refuses that once any
 * concurrent test has ended, and can link two such imports wrongly.
 */
export const load = import.meta.jest
  ? runInThisContext('(name) => import(name)', {
      filename: fileURLToPath(import.meta.url),
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    })
  : (name) => import(name);

/** A module of dist/, by Node's own loader. */
export const built = (path) => load(`../../dist/${path}.js`);
