// A change that is too large for a prompt is put in an order that has what matters first.
import { rm, writeFile } from 'node:fs/promises';
import { isCode } from '../../domain/proof/source-files.js';
import { writePatch } from '../../git/history.js';
import type { OpenRun } from '../open-run.js';

const MOST_ORDERED = 500;
const GENERATED = /(?:^|\/)(?:vendor|dist|generated|node_modules|fixtures|testdata)\/|\.(?:min|gen|generated|pb)\./;

export interface ListedFile {
  path: string;
  /** Such as "+12 -3". */
  size: string;
}

/** Tests and code before data. Within each, the files of which a folder has few come before those that came in bulk. */
export async function filesByWeight({ git }: OpenRun, base: string, commit: string): Promise<ListedFile[]> {
  const rows = await git.list(['diff-tree', '-r', '-z', '--numstat', '--no-renames', base, commit]);
  const crowds = new Map<string, number>();
  const files = rows.map((row) => {
    const [added, removed, ...name] = row.split('\t');
    const path = name.join('\t');
    const kind = path.replace(/[^/]*?(\.\w+)?$/, '$1');
    crowds.set(kind, (crowds.get(kind) ?? 0) + 1);
    const isData = !isCode({ path, before: '', after: '' }) || GENERATED.test(path);
    return { path, size: added === '-' ? 'binary' : `+${added} -${removed}`, kind, isData };
  });
  const crowdOf = ({ kind }: { kind: string }) => crowds.get(kind) ?? 0;
  return files.toSorted((a, b) => Number(a.isData) - Number(b.isData) || crowdOf(a) - crowdOf(b));
}

export async function writeInOrder(run: OpenRun, base: string, commit: string, files: ListedFile[], diffFile: string) {
  const order = `${diffFile}.order`;
  const patterns = files.slice(0, MOST_ORDERED).map(({ path }) => `${path.replace(/[\\*?[#\n]/g, '?')}\n`);
  await writeFile(order, patterns.join(''));
  await writePatch(run.git, base, commit, diffFile, [`-O${order}`]);
  await rm(order);
}
