import { TaskFields } from './task-schema.js';

export interface FrontMatter {
  /** What lies between the two rules, and its offset in the file. */
  yaml: string;
  start: number;
  keys: string[];
  /** Where the text below it starts. */
  bodyStart: number;
  /** A heading above it, which belongs to the text. */
  above: string;
  /** Why it cannot be read, if so. */
  problem?: string;
}

const NONE: FrontMatter = { yaml: '', start: 0, keys: [], bodyStart: 0, above: '' };

/** The YAML at the top of a Markdown file. Comments and a heading may stand above a task's keys. */
export function frontMatterOf(text: string): FrontMatter {
  const opening = /^[ \t]*(---|\+\+\+)[ \t]*$\n?/m.exec(text);
  if (!opening) return NONE;
  const before = text.slice(0, opening.index);
  const above = before.replace(/<!--.*?(-->|$)/gs, '').trim();
  if (!/^(#.*)?$/.test(above)) return NONE;

  const start = opening.index + opening[0].length;
  const closing = /^(---|\.\.\.|\+\+\+)[ \t]*$/m.exec(text.slice(start));
  const yaml = text.slice(start, closing ? start + closing.index : undefined);
  const keys: string[] = yaml.match(/^\w+(?= *[:=])/gm) ?? [];
  if (before.trim() && !(closing && keys.some((key) => key in TaskFields.shape))) return NONE;
  if (opening[1] === '+++') {
    return { ...NONE, start, problem: 'front matter between "+++" is TOML. Write it as YAML, between "---" lines.' };
  }
  if (!closing) return { ...NONE, start, problem: 'the front matter is never closed. End it with a "---" line.' };
  return { yaml, start, keys, bodyStart: start + closing.index + closing[0].length, above };
}

/** Keys that only Gaffer's own tasks have. A file with one is held to Gaffer's format, misspellings and all. */
export const hasOwnKeys = (keys: string[]): boolean =>
  keys.some((key) => ['prompt', 'needs', 'keywords', 'done_when', 'paths', 'background_file'].includes(key));
