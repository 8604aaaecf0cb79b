import { parsePatch, type StructuredPatch } from 'diff';

export interface Line {
  kind: 'added' | 'removed' | 'same' | 'hunk' | 'note';
  text: string;
  old?: number;
  new?: number;
}

export interface ChangedFile {
  path: string;
  /** What its lines do not show, such as "new" or "renamed from a.js". */
  notes: string[];
  insertions: number;
  deletions: number;
  lines: Line[];
}

/** Each file is parsed by itself, so that one that the parser refuses hides no other. */
export const filesOf = (patch: string): ChangedFile[] =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .flatMap((part) => {
      try {
        return parsePatch(part.replace(/\nGIT binary patch\n.*/s, '\nBinary files differ\n')).map(fileOf);
      } catch {
        const [header = '', ...rest] = part.split('\n');
        const lines = rest.map((text): Line => ({ kind: 'note', text }));
        return [{ path: header, notes: ['as git printed it'], insertions: 0, deletions: 0, lines }];
      }
    });

function fileOf(patch: StructuredPatch): ChangedFile {
  const { isCreate, isDelete, isRename, isBinary, oldMode, newMode, hunks } = patch;
  const [before, after] = [patch.oldFileName?.slice(2), patch.newFileName?.slice(2)];
  const lines = hunks.flatMap(linesOf);
  const notes = [
    isCreate && 'new',
    isDelete && 'deleted',
    isRename && `renamed from ${before}`,
    isBinary && 'binary',
    newMode === '120000' && 'symbolic link',
    oldMode && newMode && oldMode !== newMode && `mode ${oldMode} to ${newMode}`,
  ];
  return {
    path: (isDelete ? before : after) ?? '',
    notes: notes.filter((note) => typeof note === 'string'),
    insertions: lines.filter(({ kind }) => kind === 'added').length,
    deletions: lines.filter(({ kind }) => kind === 'removed').length,
    lines,
  };
}

function linesOf({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatch['hunks'][number]): Line[] {
  const next = { old: oldStart, new: newStart };
  const numbered = lines.map((line): Line => {
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('+')) return { kind: 'added', text, new: next.new++ };
    if (line.startsWith('-')) return { kind: 'removed', text, old: next.old++ };
    return line.startsWith('\\') ? { kind: 'note', text } : { kind: 'same', text, old: next.old++, new: next.new++ };
  });
  if (oldStart <= 1 && newStart <= 1) return numbered;
  return [{ kind: 'hunk', text: `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@` }, ...numbered];
}
