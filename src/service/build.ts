import { statSync } from 'node:fs';
import { packageFile } from '../files/package.js';
import { readRecord } from '../files/records.js';

export interface Build {
  version: string;
  /** Tells two builds of one version apart. */
  builtAt: number;
}

export const WORKER_PROGRAM = packageFile('dist/bin/worker.js');

export function thisBuild(): Build {
  const { version } = readRecord(packageFile('package.json')) as { version: string };
  return { version, builtAt: statSync(WORKER_PROGRAM, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
}

/** Of two builds at most one is older, so two installations never take turns at replacing each other's worker. */
export const isOlder = (a: Build, b: Build): boolean =>
  a.version === b.version ? a.builtAt < b.builtAt : a.version.localeCompare(b.version, 'en', { numeric: true }) < 0;
