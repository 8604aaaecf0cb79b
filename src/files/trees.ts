import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { promisify } from 'node:util';

const run = (program: string, ...args: string[]) =>
  promisify(execFile)(program, args, {
    cwd: '/',
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    maxBuffer: 2 ** 30,
  });

/** Removes folders of any size. `rm` does that several times faster than Node, and off the event loop. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return;
  const remove = () => run('rm', '-rf', '--', ...present);
  // Some build tools leave folders that are read-only.
  await remove().catch(() => run('chmod', '-R', 'u+rwX', ...present).then(remove, remove));
}

const UNREADABLE = '( -type d ! -perm -500 -o -type f ! -perm -400 )'.split(' ');

/** Lets this user read all of a folder that is theirs to decide on. Not `chmod -R`, which marks every file as changed. */
export const makeReadable = (dir: string): Promise<unknown> =>
  run('find', dir, ...UNREADABLE, '-exec', 'chmod', 'u+rX', '{}', ';').catch(() => {});

/** Moves a file or a folder, to another disk too. */
export const moveTree = (from: string, to: string): Promise<unknown> =>
  rename(from, to).catch(() => run('mv', '--', from, to));

/** The symbolic links in a folder, but for those in a part that cannot be read, after which `find` exits 1. */
export async function linksIn(dir: string): Promise<string[]> {
  const { stdout } = await run('find', dir, '-type', 'l', '-print0').catch((error) =>
    error.code === 1 ? (error as { stdout: string }) : Promise.reject(error),
  );
  return stdout.split('\0').filter(Boolean);
}

/** Copies a file or a folder with its links, modes and times. */
export const copyTree = (from: string, to: string): Promise<unknown> => run('cp', '-a', '--', from, to);

/** The files in a folder that hold a text, binary ones too. */
export async function filesHolding(dir: string, text: string): Promise<string[]> {
  const { stdout } = await run('grep', '-rlF', '--null', '-D', 'skip', '--', text, dir).catch((error) =>
    error.code === 1 ? { stdout: '' } : Promise.reject(error),
  );
  return stdout.split('\0').filter(Boolean);
}
