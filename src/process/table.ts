import { GafferError } from '../domain/errors.js';
import { procTable } from './proc-table.js';
import type { ProcessTable } from './process-table.js';
import { psTable } from './ps-table.js';

export type { Marker, ProcessEntry, ProcessTable } from './process-table.js';

let chosen: ProcessTable | undefined;

/** The table of the machine that we run on. */
export function systemTable(): ProcessTable {
  chosen ??= tableFor(process.platform);
  return chosen;
}

export function tableFor(platform: NodeJS.Platform): ProcessTable {
  if (platform === 'linux') return procTable();
  if (platform === 'darwin') return psTable();
  throw new GafferError('refused', `Gaffer runs on Linux and macOS, not on ${platform}. On Windows, run it in WSL.`);
}
