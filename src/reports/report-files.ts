import { lutimes, realpath, rm, stat } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';

/** The files that a check's `report` names: that very path if it exists, else whatever matches it as a glob. */
export async function reportFiles(cwd: string, report: string): Promise<string[]> {
  const path = resolve(cwd, report);
  if ((await stat(path).catch(() => undefined))?.isFile()) return [path];
  const matches = await glob(report, {
    cwd,
    absolute: true,
    dot: true,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: ['**/.git/**', '**/node_modules/**'],
  });
  return matches.sort();
}

/** Whether a link on the way to `file` makes it another file, outside `cwd`. */
export async function leadsOut(cwd: string, file: string): Promise<boolean> {
  const real = await realpath(file);
  return real !== file && !real.startsWith(`${await realpath(cwd)}${sep}`);
}

/**
 * Keeps what matches `report` now from passing for the next check's report. A file of the commit is made stale rather
 * than removed, since a wide glob may match the code under test. Nothing outside `cwd` is touched.
 */
export async function clearReports(cwd: string, report: string, committed: Set<string>): Promise<void> {
  const inside = `${await realpath(cwd)}${sep}`;
  for (const file of await reportFiles(cwd, report)) {
    if (!`${await realpath(dirname(file))}${sep}`.startsWith(inside)) continue;
    await (committed.has(relative(cwd, file)) ? lutimes(file, 0, 0) : rm(file, { force: true }));
  }
}
