import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Secret } from '../domain/secrets.js';
import type { Git } from './git.js';

/** A secret that a change holds. With no files, it is only in its history. */
export interface Leak {
  name: string;
  files: string[];
}

/** The secrets that the commits from `base` to `commit` hold, in a file, a name or a message, and `base` does not. */
export async function leaksIn(git: Git, base: string, commit: string, secrets: Secret[]): Promise<Leak[]> {
  if (secrets.length === 0 || commit === base) return [];
  const leaks: Leak[] = [];
  for (const { name, value } of await amongObjects(git, [commit, `^${base}`], secrets)) {
    if ((await filesWith(git, base, value)).length === 0)
      leaks.push({ name, files: await filesWith(git, commit, value) });
  }
  return leaks;
}

async function amongObjects(git: Git, range: string[], secrets: Secret[]): Promise<Secret[]> {
  const objects = await git.text(['rev-list', '--objects', '--no-object-names', ...range]);
  if (!objects) return [];
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-'));
  try {
    const outputFile = join(dir, 'objects');
    await git.run(['cat-file', '--batch'], { input: `${objects}\n`, outputFile });
    const found = new Set<Secret>();
    const overlap = Math.max(...secrets.map(({ value }) => Buffer.byteLength(value)));
    let window = Buffer.alloc(0);
    for await (const chunk of createReadStream(outputFile, { highWaterMark: 2 ** 20 })) {
      window = Buffer.concat([window.subarray(-overlap), chunk]);
      for (const secret of secrets) if (window.includes(secret.value)) found.add(secret);
    }
    return [...found];
  } finally {
    await rm(dir, { recursive: true });
  }
}

/** The value goes in on stdin, since anyone can read a command line. */
async function filesWith(git: Git, commit: string, value: string): Promise<string[]> {
  const [inside, entries] = await Promise.all([
    git.list(['grep', '-z', '-l', '-F', '-f', '-', commit, '--'], { input: value, answers: [1] }),
    git.list(['ls-tree', '-r', '-z', commit]),
  ]);
  const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
  const files = [
    ...inside.map((file) => file.slice(commit.length + 1)),
    ...entries.map(pathOf).filter((name) => name.includes(value)),
  ];
  // `git grep` does not read where a link points.
  const links = entries.filter((entry) => entry.startsWith('120000'));
  if (links.length === 0) return files;
  const input = links.map((entry) => `${entry.split(/\s/)[2]}\n`).join('');
  const targets = (await git.text(['cat-file', '--batch=%(objectname)'], { input })).split(/^(?:\w{40}|\w{64})\n/m);
  return [...files, ...links.filter((_, i) => targets[i + 1]?.includes(value)).map(pathOf)];
}
