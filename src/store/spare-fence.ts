// A full disk takes no new record, but it does take a new name for an old one. So each home keeps a stop's fence ready.
import { linkSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { STOP_REQUESTED } from '../domain/outcome.js';
import { keepFirst } from '../files/records.js';

const spareOf = (home: string) => join(home, 'spare-fence.json');

export const keepSpareFence = (home: string): Promise<unknown> => keepFirst(spareOf(home), STOP_REQUESTED);

/** Puts the spare up as the fence of a run or a board. True if there is a fence afterwards. */
export function raiseSpareFence(home: string, fence: string): boolean {
  try {
    linkSync(spareOf(home), fence);
    return true;
  } catch (error) {
    return codeOf(error) === 'EEXIST';
  }
}

export const isUnwritable = (error: unknown): boolean => ['ENOSPC', 'EDQUOT', 'EROFS'].includes(`${codeOf(error)}`);
