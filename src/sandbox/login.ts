import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isObject } from '../domain/is-object.js';
import { readBytes } from '../files/lines.js';
import { readPlainFile } from '../files/plain.js';
import { replaceFile } from '../files/records.js';
import { removeTree } from '../files/trees.js';
import { changes } from '../files/watch.js';
import { withLock } from '../process/lock.js';
import type { Policy } from './policy.js';

const MOST_BYTES = 2 ** 20;
const TOKEN = /(token|^access|refresh|expires(_?at)?|expiry_date)$/i;

type Table = Record<string, unknown>;
const isTable = (value: unknown): value is Table => isObject(value) && !Array.isArray(value);
/** To pi, a value that starts with "!" is a command, and one with "$" a variable. */
const isToken = (value: unknown) => typeof value === 'number' || (typeof value === 'string' && /^[^!$]/.test(value));

/**
 * The user's login, with the tokens that were renewed inside since it was `lent`. Nothing else comes out: a login file
 * can also name a command or a server. What has changed outside meanwhile stays.
 */
export function withRenewals(outside: unknown, lent: unknown, inside: unknown): unknown {
  if (!isTable(outside) || !isTable(lent) || !isTable(inside)) return outside;
  const result = { ...outside };
  for (const [key, value] of Object.entries(inside)) {
    if (Object.hasOwn(outside, key) && isTable(outside[key]))
      result[key] = withRenewals(outside[key], lent[key], value);
    else if (TOKEN.test(key) && isToken(value) && outside[key] === lent[key]) result[key] = value;
  }
  return result;
}

/**
 * Lends an agent a copy of its login, and keeps the two in step. Renewing a token revokes the one before it, so a
 * renewal has to reach the user's own agent and other runs at once, and theirs this one.
 */
export class Login {
  constructor(private readonly places: Policy['logins'][number]) {}

  /** Saves what a launch that was killed had renewed, and mends a copy that one has spoilt. */
  lend(): Promise<void> {
    return this.#locked(async (inside) => {
      await this.#takeBack(inside).catch(() => {});
      await this.#putIn(inside);
    });
  }

  /** Returns once `signal` is aborted and the last renewal is saved. */
  async keepInStep(signal: AbortSignal): Promise<void> {
    try {
      // A file that is half written, or a full disk, is tried again at the next turn.
      for await (const _ of changes(dirname(this.places.copy), { signal })) await this.#exchange().catch(() => {});
    } catch {
      await this.#exchange().catch(() => {});
    }
  }

  async #exchange(): Promise<void> {
    const lent = textOf(this.places.lent);
    if (this.#inside() === lent && textOf(this.places.original) === lent) return;
    await this.#locked(async (inside) => {
      await this.#takeBack(inside);
      if (textOf(this.places.original) !== textOf(this.places.lent)) await this.#putIn(inside);
    });
  }

  #inside(): string {
    return readPlainFile(this.places.copy, MOST_BYTES).toString();
  }

  /** Several launches may share the copy. */
  #locked(work: (inside: string) => Promise<void>): Promise<void> {
    return withLock(`${this.places.lent}.lock`, () => work(this.#inside()));
  }

  async #takeBack(inside: string): Promise<void> {
    const { original, lent } = this.places;
    if (!inside || inside === textOf(lent)) return;
    const outside = JSON.parse(textOf(original));
    const renewed = withRenewals(outside, JSON.parse(textOf(lent)), JSON.parse(inside));
    if (!isDeepStrictEqual(renewed, outside))
      await replaceFile(realpathSync(original), JSON.stringify(renewed, null, 2));
  }

  async #putIn(inside: string): Promise<void> {
    const text = textOf(this.places.original);
    // A launch may have left a folder in its place.
    if (text && !inside) await removeTree(this.places.copy);
    if (text !== inside) await replaceFile(this.places.copy, text);
    if (text !== textOf(this.places.lent)) await replaceFile(this.places.lent, text);
  }
}

const textOf = (file: string) => readBytes(file, 0).toString();
