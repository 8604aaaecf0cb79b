import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';

/** `path` relative to `folder` when it lies inside, through whichever links either is reached. */
export function inside(folder: string, path: string): string | undefined {
  if (!isAbsolute(path)) return undefined;
  return [relative(folder, path), relative(real(folder), real(path))]
    .map((within) => within || '.')
    .find((within) => within !== '..' && !within.startsWith('../'));
}

/** Like `inside`, for the project's own files: a virtual environment in the checkout holds other people's. */
export function projectPath(checkout: string, path: string): string | undefined {
  const within = inside(checkout, path);
  for (let folder = within ?? '.'; folder !== '.'; folder = dirname(folder)) {
    if (isVirtualEnvironment(join(checkout, folder))) return undefined;
  }
  return within;
}

export const isVirtualEnvironment = (folder: string): boolean =>
  ['pyvenv.cfg', 'conda-meta'].some((marker) => existsSync(join(folder, marker)));

const real = (path: string): string =>
  existsSync(path) ? realpathSync.native(path) : join(real(dirname(path)), basename(path));

/** A base64 key can start with a slash too, but not with a folder that exists. A command line may hold anything. */
export function isPath(value: string): boolean {
  const top = /^\/[^/:]+/.exec(value)?.[0];
  return top !== undefined && existsSync(/[\s=?]/.test(value) ? value : top);
}
