import { invalidInput } from '../../domain/errors.js';

/** Checked before any request, because fetch would quote a malformed token in its error. */
export function checkedToken(given: string | undefined, what: string, remedy: string): string {
  const token = given?.trim() ?? '';
  if (/^[!-~]+$/.test(token)) return token;
  throw invalidInput(`${token ? `The ${what} is malformed` : `There is no ${what}`}. ${remedy}`);
}
