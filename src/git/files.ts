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

/** Every file of a commit, by its path. */
export async function filesAt(git: Git, commit: string): Promise<Map<string, File>> {
  const entries = await git.list(['ls-tree', '-r', '-z', '--full-tree', commit], BYTES);
  return new Map(
    entries.map((entry) => {
      const tab = entry.indexOf('\t');
      const [mode = '', , id = ''] = entry.slice(0, tab).split(' ');
      const name = entry.slice(tab + 1);
      return [asText(name), { name, mode, id }];
    }),
  );
}

/** Looks up the text of each of `files`. A submodule or a very large file has its id for a text. */
export async function readTexts(git: Git, files: File[]): Promise<(file: File) => string> {
  const ask = async (form: string, ids: string[]) =>
    ids.length > 0 ? (await git.run(['cat-file', form], { ...BYTES, input: `${ids.join('\n')}\n` })).stdout : '';
  const blobs = (
    await ask('--batch-check=%(objectname) %(objecttype) %(objectsize)', [...new Set(files.map(({ id }) => id))])
  )
    .split('\n')
    .map((line) => line.split(' '))
    .flatMap(([id = '', type, size]) =>
      type === 'blob' && Number(size) <= LONGEST_TEXT ? [{ id, size: Number(size) }] : [],
    );

  const all = await ask(
    '--batch=',
    blobs.map(({ id }) => id),
  );
  const texts = new Map<string, string>();
  let at = 0;
  for (const { id, size } of blobs) {
    // Each has a line of its own before it, which is empty here, and a line break after it.
    texts.set(id, asText(all.slice(at + 1, at + 1 + size)));
    at += size + 2;
  }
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
