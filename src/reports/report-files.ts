import { realpath, rm, stat } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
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

/** Removes an earlier run's reports, so that they cannot pass for this one's. Nothing outside `cwd` is touched. */
export async function clearReports(cwd: string, report: string | undefined): Promise<void> {
  if (!report) return;
  const inside = `${await realpath(cwd)}${sep}`;
  for (const file of await reportFiles(cwd, report)) {
    if (`${await realpath(dirname(file))}${sep}`.startsWith(inside)) await rm(file, { force: true });
  }
}
