import { createReadStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { credentialsIn, type Secret } from '../domain/secrets.js';
import type { Git } from './git.js';

/** A secret that a change holds. With no files, it is only in its history. */
export interface Leak {
  name: string;
  files: string[];
}

/** Enough to send a change back. Each costs a search of the whole tree. */
const MOST_LEAKS = 20;

/** The longest private key. */
const OVERLAP = 2 ** 13;

/**
 * The secrets that the commits from `base` to `commit` hold, in a file, a name or a message, and `base` does not: those
 * that are known, and whatever has a credential's shape.
 */
export async function leaksIn(git: Git, base: string, commit: string, secrets: Secret[]): Promise<Leak[]> {
  const found = commit === base ? [] : await amongObjects(git, [commit, `^${base}`], secrets);
  if (found.length === 0) return [];
  const input = found.map(({ value }) => value).join('\n');
  const inBase = await git.text(['grep', '-ahoF', '-f', '-', base, '--'], { input, answers: [1] });
  const leaks: Leak[] = [];
  for (const { name, value } of found.filter((it) => !inBase.includes(it.value)).slice(0, MOST_LEAKS)) {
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
    const found = new Map<string, Secret>();
    const overlap = Math.max(OVERLAP, ...secrets.map(({ value }) => Buffer.byteLength(value)));
    let window = Buffer.alloc(0);
    for await (const chunk of createReadStream(outputFile, { highWaterMark: 2 ** 20 })) {
      window = Buffer.concat([window.subarray(-overlap), chunk]);
      const here = [
        ...secrets.filter(({ value }) => window.includes(value)),
        ...credentialsIn(window.toString('latin1')),
      ];
      for (const secret of here) if (!found.has(secret.value)) found.set(secret.value, secret);
    }
    return [...found.values()];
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
