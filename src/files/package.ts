import { fileURLToPath } from 'node:url';

/** A file that ships with Gaffer. Sources, compiled modules and bundles all lie two folders below the root. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));
