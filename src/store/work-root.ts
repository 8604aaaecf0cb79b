import { chmodSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { invalidInput } from '../domain/errors.js';
import { nearestExisting } from '../files/records.js';
import type { Home } from './home.js';

/** Web servers refuse to serve from a dot folder, and build tools trip over spaces and quotes. */
const isPlain = (path: string): boolean => !/\/\.|[\s'"$:]/.test(path);

const real = (path: string): string => join(realpathSync(nearestExisting(path)), relative(nearestExisting(path), path));

/** The folder for a new run's worktrees: the user's alone, on a plain path, and kept through a reboot. */
export function workRoot(home: Home, env: Record<string, string>): string {
  const uid = process.getuid?.();
  const choices = [home.path('work'), ...(env.HOME ? [join(env.HOME, 'gaffer-work')] : [])];
  const within = (folder: string) => join(real(resolve(folder)), `gaffer-${uid}`);
  const root = env.GAFFER_WORK ? within(env.GAFFER_WORK) : (choices.map(real).find(isPlain) ?? within('/var/tmp'));
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const stats = lstatSync(root);
  if (!stats.isDirectory() || stats.uid !== uid) {
    throw invalidInput(`${root} is not a folder of yours. Set GAFFER_WORK to one that can hold the runs' worktrees.`);
  }
  chmodSync(root, 0o700);
  return root;
}
