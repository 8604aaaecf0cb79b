import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readBytes } from '../files/lines.js';
import { readPlainFile } from '../files/plain.js';
import { replaceFile } from '../files/records.js';
import { changes } from '../files/watch.js';

const MOST_BYTES = 2 ** 20;
const TOKEN = /(token|^access|refresh|expires(_?at)?|expiry_date)$/i;

type Table = Record<string, unknown>;
const isTable = (value: unknown): value is Table => value instanceof Object && !Array.isArray(value);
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
  #lent = '';

  constructor(
    private readonly original: string,
    private readonly copy: string,
  ) {}

  async lend(): Promise<void> {
    const text = readBytes(this.original, 0).toString();
    if (text === this.#lent) return;
    await replaceFile(this.copy, text);
    this.#lent = text;
  }

  /** Returns once `signal` is aborted and the last renewal is saved. */
  async keepInStep(signal: AbortSignal): Promise<void> {
    try {
      // A file that is half written, or a full disk, is tried again at the next turn.
      for await (const _ of changes(dirname(this.copy), { signal })) await this.#exchange().catch(() => {});
    } catch {
      await this.#exchange().catch(() => {});
    }
  }

  async #exchange(): Promise<void> {
    const inside = readPlainFile(this.copy, MOST_BYTES).toString();
    if (inside && inside !== this.#lent) {
      const outside = JSON.parse(readBytes(this.original, 0).toString());
      const renewed = withRenewals(outside, JSON.parse(this.#lent), JSON.parse(inside));
      if (!isDeepStrictEqual(renewed, outside)) {
        await replaceFile(realpathSync(this.original), JSON.stringify(renewed, null, 2));
      }
    }
    await this.lend();
  }
}
