import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Whether the folders from `root` down to a relative `path` are all there, and none is a link. */
export function isReachedDirectly(root: string, path: string): boolean {
  try {
    return realpathSync(join(root, dirname(path))) === join(realpathSync(root), dirname(path));
  } catch {
    return false;
  }
}

/**
 * The start of a file that an agent could have written. Empty unless it is a plain file: a link could lead to a secret
 * that the agent cannot read itself, and a pipe would never end.
 */
export function readPlainFile(path: string, most: number): Buffer {
  let fd: number;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return Buffer.alloc(0);
  }
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(Math.min(stats.size, most));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, 0));
  } finally {
    closeSync(fd);
  }
}
