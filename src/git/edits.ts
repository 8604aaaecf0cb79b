// Questions about many edits, each put to one git.
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mergeTrees } from './commit.js';
import { listFiles, readBlobs } from './files.js';
import { BYTES, type Git } from './git.js';
import { entryOf, type IndexChange } from './index-changes.js';

/** What leads from one commit's files to another's. Without `from`, `to` is a root commit. */
export interface Edit {
  from?: string;
  to: string;
}

/** A file's name as bytes, and its mode and object on each side where it exists. */
export interface FileEdit {
  path: string;
  before?: string;
  after?: string;
}

const diffs = async (git: Git, edits: Edit[], format: string[]): Promise<string> => {
  const input = edits.map(({ from, to }) => (from ? `${to} ${from}\n` : `${to}\n`)).join('');
  const options = ['--stdin', '--always', '--root', '-r', '--no-renames'];
  return (await git.run(['diff-tree', ...options, ...format], { ...BYTES, input })).stdout;
};

export async function filesOf(git: Git, edits: Edit[]): Promise<FileEdit[][]> {
  const fields = (await diffs(git, edits, ['--raw', '-z'])).split('\0').values();
  const side = ({ mode, id }: IndexChange['before']) => (Number(mode) === 0 ? undefined : `${mode} ${id}`);
  const files: FileEdit[][] = [];
  for (const field of fields) {
    if (field.startsWith(':')) {
      const { name, before, after } = entryOf(field, fields.next().value ?? '');
      files.at(-1)?.push({ path: name, before: side(before), after: side(after) });
    } else if (field) files.push([]);
  }
  return files;
}

/** Patches without line numbers and white space, which is how `git cherry` compares them. */
export async function patchesOf(git: Git, edits: Edit[]): Promise<string[]> {
  const text = await diffs(git, edits, ['-p', '--full-index', '--no-indent-heuristic']);
  const [, ...patches] = `\n${text}`.split(/\n[0-9a-f]{40,}(?=\n)/);
  return patches.map((patch) => patch.replace(/\n(?:@@ |\\ |index (?![^\n]*\nBinary))[^\n]*|[ \t\r\n]/g, ''));
}

/** Modes and objects by name. Others may be there than were asked for. */
export async function filesIn(git: Git, commit: string, paths: string[]): Promise<Map<string, string>> {
  // An argument cannot hold every name, nor a command line very many.
  const only = paths.length <= 100 && paths.every((path) => /^[ -~]+$/.test(path)) ? paths : [];
  return new Map((await listFiles(git, commit, only)).map(({ name, mode, id }) => [name, `${mode} ${id}`]));
}

const MOST_BYTES = { each: 2 ** 18, all: 2 ** 26 };

/** What these blobs hold, as bytes. Undefined for those that are too large, and for other objects. */
export async function textsOf(git: Git, objects: string[]): Promise<(string | undefined)[]> {
  let total = 0;
  const texts = await readBlobs(git, objects, (size) => {
    if (size > MOST_BYTES.each || total > MOST_BYTES.all) return false;
    total += size;
    return true;
  });
  return objects.map((object) => texts.get(object));
}

/** For each edit, whether a merge of it into `tip` is clean and leaves that as it is. */
export function mergeToNothing(git: Git, tip: string, edits: Required<Edit>[]): Promise<boolean[]> {
  return withScratchObjects(git, async (scratch) => {
    const [tipTree, ...trees] = await git.resolve(...[tip, ...edits.map(({ to }) => to)].map((it) => `${it}^{tree}`));
    const commits = edits.flatMap(({ from }, at) => [tipTree, trees[at]].map((tree) => ({ tree, from })));
    const ids = await importCommits(scratch, commits);
    const pairs = edits.map((_, at) => ids.slice(2 * at, 2 * at + 2) as [string, string]);
    return (await mergeAll(scratch, pairs)).map(({ tree, clean }) => clean && tree === tipTree);
  });
}

/** Git 2.38 has no `--stdin`, and is then asked for one pair at a time. */
async function mergeAll(git: Git, pairs: [string, string][]): Promise<{ tree: string; clean: boolean }[]> {
  if (pairs[0] && pairs.length === 1) return [await mergeTrees(git, ...pairs[0])];
  const input = pairs.map((pair) => `${pair.join(' ')}\n`).join('');
  const { stdout } = await git.run(['merge-tree', '--stdin', '-z', '--name-only', '--no-messages'], { input });
  const merges = stdout.split('\0\0').filter(Boolean);
  if (merges.length !== pairs.length) throw new Error('git merge-tree did not answer for every pair.');
  return merges.map((merge) => merge.split('\0')).map(([status, tree = '']) => ({ tree, clean: status === '1' }));
}

async function importCommits(git: Git, commits: { tree?: string; from: string }[]): Promise<string[]> {
  const header = 'commit refs/scratch\nmark :1\ncommitter Gaffer <gaffer@localhost> 0 +0000\ndata 0\n';
  const made = commits.map(({ tree, from }) => `${header}from ${from}\nM 040000 ${tree} ""\n\nget-mark :1\n`);
  // After the reset, no ref is written.
  const input = `${made.join('')}reset refs/scratch\n`;
  return (await git.text(['fast-import', '--quiet'], { input, config: ['fastimport.unpackLimit=0'] })).split('\n');
}

/** What `work` writes stays out of the repository, and so need not be flushed. */
async function withScratchObjects<T>(git: Git, work: (git: Git) => Promise<T>): Promise<T> {
  const objects = await git.text(['rev-parse', '--path-format=absolute', '--git-path', 'objects']);
  const dir = await mkdtemp(join(tmpdir(), 'gaffer-objects-'));
  try {
    await mkdir(join(dir, 'info'));
    await writeFile(join(dir, 'info', 'alternates'), `${objects}\n`);
    return await work(git.with({ GIT_OBJECT_DIRECTORY: dir }, ['core.fsync=none', 'core.compression=0']));
  } finally {
    await rm(dir, { recursive: true });
  }
}
