import { accessSync, constants } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { CommanderError } from 'commander';
import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import { nearestExisting } from '../files/records.js';
import { note } from './output.js';

const BAD_USAGE = 2;
const BEFORE_ANY_RUN: unknown[] = ['invalid_input', 'missing_program', 'no_sandbox'];

const MAKE_ROOM = 'Make room, and try again. "gaffer gc" removes old runs.';
const NOT_WRITABLE = 'Correct its permissions, or, if it is in the Gaffer home, set GAFFER_HOME to another folder.';

/** What to do about the system errors that a user can do something about. */
const FIXES: Record<string, string> = {
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EACCES: NOT_WRITABLE,
  EPERM: NOT_WRITABLE,
  EROFS: 'Mount it writable, or set GAFFER_HOME to another folder.',
};

/** Says why a command failed, and sets the exit code. */
export function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has printed its message, or the help that was asked for.
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    return;
  }
  note(`error: ${explain(error)}`);
  process.exitCode = BEFORE_ANY_RUN.includes(codeOf(error)) ? BAD_USAGE : 1;
}

export function explain(error: unknown): string {
  if (error instanceof GafferError || !(error instanceof Error)) return messageOf(error);
  const { errno, syscall, path } = rootOf(error);
  const [code, cause] = (errno !== undefined && getSystemErrorMap().get(errno)) || [];
  if (code) {
    const attempt =
      syscall === 'access' || syscall === 'write' ? `write to ${path ?? 'a file'}` : [syscall, path].join(' ').trim();
    return `Could not ${attempt}: ${cause} (${code}). ${FIXES[code] ?? ''}`.trim();
  }
  return process.env.GAFFER_DEBUG
    ? `${error.stack}`
    : `${error.message}\nSet GAFFER_DEBUG=1 to see where this came from.`;
}

/** Node reports a read-only file system as a missing folder when it makes folders recursively. */
function rootOf(error: NodeJS.ErrnoException): NodeJS.ErrnoException {
  if (error.code !== 'ENOENT' || error.syscall !== 'mkdir' || !error.path) return error;
  try {
    accessSync(nearestExisting(error.path), constants.W_OK);
    return error;
  } catch (refusal) {
    return refusal as NodeJS.ErrnoException;
  }
}
