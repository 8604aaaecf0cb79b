import { readFile, readlink, rm, stat, symlink, utimes, writeFile } from 'node:fs/promises';
import { filesHolding, linksIn } from './trees.js';

/** Rewrites one path to another in a folder's links and files. Binary files stay whole if both are equally long. */
export async function relocate(dir: string, from: string, to: string): Promise<void> {
  const [links, files] = await Promise.all([linksIn(dir), filesHolding(dir, from)]);
  for (const link of links) {
    const target = await readlink(link);
    if (!target.includes(from)) continue;
    await rm(link);
    await symlink(target.split(from).join(to), link);
  }
  const [before = '', after] = [from, to].map((path) => Buffer.from(path).toString('latin1'));
  for (const file of files) {
    const [content, { mode, atime, mtime }] = await Promise.all([readFile(file, 'latin1'), stat(file)]);
    await rm(file);
    await writeFile(file, content.split(before).join(after), { encoding: 'latin1', mode });
    // Python and make take a file with another time for changed.
    await utimes(file, atime, mtime);
  }
}
