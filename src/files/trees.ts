import { existsSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { runProgram } from '../spawn/index.js';

/** Answers with the output of a program that exits with at most `worst`. */
async function run(argv: string[], worst = 0): Promise<string> {
  const env = { PATH: `${process.env.PATH}:/usr/bin:/bin` };
  const { exitCode, stdout, stderr } = await runProgram(argv, { cwd: '/', env });
  if (exitCode === null || exitCode > worst) throw new Error(`${argv[0]} failed: ${stderr.trim()}`);
  return stdout;
}

const names = (output: string): string[] => output.split('\0').filter(Boolean);

/** Removes folders of any size. `rm` does that several times faster than Node, and off the event loop. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return;
  const remove = () => run(['rm', '-rf', '--', ...present]);
  // Some build tools leave folders that are read-only.
  await remove().catch(() => run(['chmod', '-R', 'u+rwX', ...present]).then(remove, remove));
}

const UNREADABLE = '( -type d ! -perm -500 -o -type f ! -perm -400 )'.split(' ');

/** Lets this user read all of a folder that is theirs to decide on. Not `chmod -R`, which marks every file as changed. */
export const makeReadable = (dir: string): Promise<unknown> =>
  run(['find', dir, ...UNREADABLE, '-exec', 'chmod', 'u+rX', '{}', ';']).catch(() => {});

/** Moves a file or a folder, to another disk too. */
export const moveTree = (from: string, to: string): Promise<unknown> =>
  rename(from, to).catch(() => run(['mv', '--', from, to]));

/** The symbolic links in a folder, but for those in a part that cannot be read, after which `find` exits 1. */
export const linksIn = (dir: string): Promise<string[]> => run(['find', dir, '-type', 'l', '-print0'], 1).then(names);

/** Copies a file or a folder with its links, modes and times. */
export const copyTree = (from: string, to: string): Promise<unknown> => run(['cp', '-a', '--', from, to]);

/** The files in a folder that hold a text, binary ones too. */
export const filesHolding = (dir: string, text: string): Promise<string[]> =>
  run(['grep', '-rlF', '--null', '-D', 'skip', '--', text, dir], 1).then(names);
