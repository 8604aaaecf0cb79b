// Files that a change seems to hold by accident.
import type { Edit } from './crossing.js';

export interface Stray {
  file: string;
  why: 'left over' | 'binary' | 'only laid out anew';
}

const LEFT_OVER =
  /(?:\.(?:orig|rej|bak|swp|pyc|prof)|~)$|(?:^|\/)(?:\.DS_Store|\.coverage|nohup\.out|(?:c|cover|coverage)\.out|lcov\.info|(?:npm-debug|yarn-error)\.log)$/;
/** Pictures, fonts and the like are meant to be binary. */
const ASSET = /\.(?:png|jpe?g|gif|webp|avif|ico|icns|pdf|woff2?|[ot]tf|mp[34]|wav|ogg|webm|mo|lockb)$/i;
const INDENTS_MATTER = /\.(?:py|ya?ml|md|mk|hs|pug|sass)$|(?:^|\/)makefile$/i;

/** `mentions` are the texts in which a file's name shows that it is meant: the task's first, and then the change's. */
export function straysIn(code: Edit[], mentions: string[], isBinary: (edit: Edit) => boolean): Stray[] {
  const bare = (text = '') => text.replace(/^[ \t]+|[ \t]+$/gm, '');
  const whyOf = (edit: Edit): Stray['why'] | undefined => {
    const { path, before, after } = edit;
    if (after === undefined || before === after) return undefined;
    if (before !== undefined)
      return !INDENTS_MATTER.test(path) && bare(before) === bare(after) ? 'only laid out anew' : undefined;
    if (LEFT_OVER.test(path)) return 'left over';
    return !ASSET.test(path) && isBinary(edit) ? 'binary' : undefined;
  };
  const moved = new Set(code.flatMap(({ before, after }) => (after === undefined ? (before ?? []) : [])));
  const found = code.flatMap((edit) => {
    const why = moved.has(edit.after ?? '') ? undefined : whyOf(edit);
    const name = edit.path.slice(edit.path.lastIndexOf('/') + 1);
    // Code is bound to mention a program that is built from it.
    const isMeant = () => (name.includes('.') ? mentions : mentions.slice(0, 1)).some((text) => text.includes(name));
    return why && !isMeant() ? { file: edit.path, why } : [];
  });
  // To lay files out anew may be the very task.
  return found.length === code.length ? found.filter(({ why }) => why !== 'only laid out anew') : found;
}

export const describeStray = ({ file, why }: Stray): string => `${file} (${why})`;
