import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Removes folders of any size. `rm` does that several times faster than Node, and off the event loop. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return;
  const options = { cwd: '/', env: { PATH: `${process.env.PATH}:/usr/bin:/bin` }, maxBuffer: 2 ** 28 };
  const remove = () => run('rm', ['-rf', '--', ...present], options);
  // Some build tools leave folders that are read-only.
  await remove().catch(() => run('chmod', ['-R', 'u+rwX', ...present], options).then(remove, remove));
}
