const FRONT_MATTER = /^(\s*---[ \t]*\n)(.*?)^(?:---|\.\.\.)[ \t]*$/msy;

/** The YAML at the top of a Markdown file: its text, where that starts, where the body does, and its top-level keys. */
export function frontMatterOf(text: string): { yaml: string; start: number; bodyStart: number; keys: string[] } {
  FRONT_MATTER.lastIndex = 0;
  const [whole = '', opening = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  return { yaml, start: opening.length, bodyStart: whole.length, keys: yaml.match(/^\w+(?=:)/gm) ?? [] };
}

/** Keys that only Gaffer's own tasks have. A file with one is held to Gaffer's format, misspellings and all. */
export const hasOwnKeys = (keys: string[]): boolean =>
  keys.some((key) => ['prompt', 'needs', 'keywords', 'done_when', 'paths', 'background_file'].includes(key));
