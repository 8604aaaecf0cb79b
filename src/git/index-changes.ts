import { BYTES, type Git, type GitOptions } from './git.js';

/** A line of git's raw diff. The name is in bytes, and a side that lacks the file has the mode 000000. */
export interface IndexChange {
  name: string;
  status: string;
  before: { mode: string; id: string };
  after: { mode: string; id: string };
}

/** Runs `diff-files`, `diff-index` or `diff-tree`, none of which then starts git in a submodule. */
export async function entriesOf(git: Git, [command, ...args]: [string, ...string[]], options?: GitOptions) {
  const flags = ['-z', '--raw', '--no-renames', '--ignore-submodules=dirty'];
  const fields = await git.list([command, ...flags, ...args], { ...BYTES, ...options });
  const entries: IndexChange[] = [];
  for (let i = 0; i < fields.length; i += 2) entries.push(entryOf(fields[i] as string, fields[i + 1] as string));
  return entries;
}

export function entryOf(line: string, name: string): IndexChange {
  const [oldMode = '', newMode = '', oldId = '', newId = '', status = ''] = line.slice(1).split(' ');
  return { name, status, before: { mode: oldMode, id: oldId }, after: { mode: newMode, id: newId } };
}

export const namesOf = (entries: { name: string }[]): string[] => entries.map(({ name }) => name);
