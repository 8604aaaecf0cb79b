import { createRequire } from 'node:module';
import type { JSONPath, ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { LIMITS } from '../../domain/limits.js';
import { lineAt } from '../text-file.js';
import { invalid, isTable, NOT_JSON, nestedTooDeep, tooMany, validate } from '../validate.js';
import type { PlanFile, TextEdit } from './plan.js';

// Its main file is UMD, which a bundler cannot follow.
const { findNodeAtLocation, parse, parseTree, visit }: typeof import('jsonc-parser') = createRequire(import.meta.url)(
  'jsonc-parser',
);

export const looseId = z.union([z.string(), z.number()], 'must be a number or text.').transform(String);
export const looseText = z.string('must be text.').nullish();
export const looseList = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item, 'must be a list.')
    .nullish()
    .transform((items) => items ?? []);

/** A file that may be JSON. Its shape can be told even if it is broken, so that the error is about the right thing. */
export class JsonFile {
  readonly value: Record<string, unknown>;
  readonly #errors: ParseError[] = [];

  constructor(readonly source: PlanFile) {
    // Measured first, since parsing recurses and builds.
    let depth = 0;
    let entries = 0;
    const enter = (_offset: number, _length: number, line: number) => {
      if (++depth > LIMITS.nesting) throw nestedTooDeep(`${source.file}:${line + 1}`);
      if (++entries > LIMITS.planEntries) throw tooMany(source.file, 'tables and lists', LIMITS.planEntries);
    };
    const leave = () => void depth--;
    visit(source.text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave });
    const value = parse(source.text, this.#errors, { allowTrailingComma: true });
    this.value = isTable(value) ? value : {};
  }

  /** Checks what lies at `path`. Keys that the schema does not name are the other tool's business. */
  read<T>(path: JSONPath, schema: z.ZodType<T>): T {
    const { file, text } = this.source;
    const [error] = this.#errors;
    if (error) throw invalid(`${file}:${lineAt(text, error.offset)}`, `${NOT_JSON.problem}. ${NOT_JSON.advice}`);
    const value = path.reduce<unknown>((parent, key) => (parent as Record<string, unknown>)[key], this.value);
    return validate(schema, value, (keys) => `${file}:${lineAt(text, this.#offsetOf([...path, ...keys] as JSONPath))}`);
  }

  /** The edit that gives a key of the table at `path` this value. A new key goes first, where no comma can go wrong. */
  set(path: JSONPath, key: string, value: unknown): TextEdit {
    const text = JSON.stringify(value);
    const node = this.#nodeAt([...path, key]);
    if (node) return { start: node.offset, end: node.offset + node.length, text };
    const start = this.#offsetOf(path) + 1;
    const [space] = /^\s*/.exec(this.source.text.slice(start)) ?? [];
    return { start, end: start, text: `${space}"${key}": ${text},` };
  }

  #nodeAt(path: JSONPath) {
    const tree = parseTree(this.source.text);
    return tree && findNodeAtLocation(tree, path);
  }

  /** Where the value is, or else the closest thing that holds it. */
  #offsetOf(path: JSONPath): number {
    return this.#nodeAt(path)?.offset ?? (path.length > 0 ? this.#offsetOf(path.slice(0, -1)) : 0);
  }
}
