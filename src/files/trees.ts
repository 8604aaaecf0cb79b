import { existsSync } from 'node:fs';
import { execa } from 'execa';

/** Removes folders of any size. `rm` does that several times faster than Node, and off the event loop. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return;
  const options = { cwd: '/', env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } };
  const remove = () => execa('rm', ['-rf', '--', ...present], options);
  // Some build tools leave folders that are read-only.
  await remove().catch(() => execa('chmod', ['-R', 'u+rwX', ...present], { ...options, reject: false }).then(remove));
}
