// Reads and recombines commits' files without a worktree.
import { asText, BYTES, type Git } from './git.js';

export interface File {
  /** The path as git has it, byte for byte. */
  name: string;
  mode: string;
  id: string;
}

/** A larger file is data, and only needs telling from its other versions. */
const LONGEST_TEXT = 2 ** 20;

/** A commit's files: all of them, or those under the paths in `only`. */
export async function listFiles(git: Git, commit: string, only: string[] = []): Promise<File[]> {
  const entries = await git.list(['ls-tree', '-r', '-z', '--full-tree', commit, '--', ...only], BYTES);
  return entries.map((entry) => {
    const tab = entry.indexOf('\t');
    const [mode = '', , id = ''] = entry.slice(0, tab).split(' ');
    return { name: entry.slice(tab + 1), mode, id };
  });
}

/** Every file of a commit, by its path. */
export const filesAt = async (git: Git, commit: string): Promise<Map<string, File>> =>
  new Map((await listFiles(git, commit)).map((file) => [asText(file.name), file]));

/** The bytes of those of the objects that are blobs, and whose size is wanted. */
export async function readBlobs(git: Git, ids: string[], isWanted: (size: number) => boolean) {
  const ask = async (form: string, names: string[]) =>
    names.length > 0
      ? (await git.run(['cat-file', form, '--buffer'], { ...BYTES, input: `${names.join('\n')}\n` })).stdout
      : '';
  const sizes = new Map<string, number>();
  for (const [, id = '', size] of (await ask('--batch-check', [...new Set(ids)])).matchAll(/^(\w+) blob (\d+)$/gm)) {
    if (isWanted(Number(size))) sizes.set(id, Number(size));
  }

  const all = await ask('--batch=', [...sizes.keys()]);
  const blobs = new Map<string, string>();
  let at = 0;
  for (const [id, size] of sizes) {
    // Each has a line of its own before it, which is empty here, and a line break after it.
    blobs.set(id, all.slice(at + 1, at + 1 + size));
    at += size + 2;
  }
  return blobs;
}

/** Looks up the text of each of `files`. A submodule or a very large file has its id for a text. */
export async function readTexts(git: Git, files: File[]): Promise<(file: File) => string> {
  const ids = files.map(({ id }) => id);
  const blobs = await readBlobs(git, ids, (size) => size <= LONGEST_TEXT);
  const texts = new Map([...blobs].map(([id, bytes]) => [id, asText(bytes)]));
  return ({ id }) => texts.get(id) ?? id;
}

export const writeText = (git: Git, text: string): Promise<string> =>
  git.text(['hash-object', '-w', '--stdin'], { input: text });

/** The tree of `commit`, with `files` put in and `absent` taken out. `git` must have an index to spare. */
export async function treeWith(git: Git, commit: string, files: File[], absent: File[]): Promise<string> {
  const entries = [...absent.map((file) => ({ ...file, mode: '0' })), ...files];
  await git.run(['read-tree', commit]);
  await git.run(['update-index', '-z', '--index-info'], {
    ...BYTES,
    input: entries.map(({ mode, id, name }) => `${mode} ${id}\t${name}\0`).join(''),
  });
  return git.text(['write-tree']);
}
