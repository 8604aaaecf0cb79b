import { readFileSync } from 'node:fs';
import { packageFile } from '../../files/package.js';

type Values = Record<string, string | boolean | undefined>;

const TAG = /\{\{#(\w+)\}\}\r?\n(.*?)\{\{\/\1\}\}\r?\n|\{\{(\w+)\}\}/gs;

/**
 * Fills in prompts/NAME.md. `{{key}}` is a value, and `{{#key}}…{{/key}}` is kept only when there is one.
 * Only the file's own text is searched for tags, so a value that looks like one stays as it is.
 */
export function render(name: string, values: Values): string {
  const fill = (template: string): string =>
    template.replace(TAG, (_, section: string | undefined, body: string, key: string) => {
      if (section) return values[section] ? fill(body) : '';
      if (!(key in values)) throw new Error(`prompts/${name}.md asks for {{${key}}}, which has no value.`);
      return String(values[key] ?? '');
    });
  return fill(readFileSync(packageFile(`prompts/${name}.md`), 'utf8')).trimEnd();
}

export const bullet = (text: string): string => `- ${text.trim().replaceAll('\n', '\n  ')}`;

export const bullets = (items: string[]): string => items.map(bullet).join('\n');
