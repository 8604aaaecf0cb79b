import { getSystemErrorMap } from 'node:util';
import { CommanderError } from 'commander';
import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import { note } from './output.js';

const BAD_USAGE = 2;

/** Says why a command failed, and sets the exit code. */
export function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has printed its message, or the help that was asked for.
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
    return;
  }
  note(`error: ${explain(error)}`);
  process.exitCode = codeOf(error) === 'invalid_input' || codeOf(error) === 'missing_program' ? BAD_USAGE : 1;
}

export function explain(error: unknown): string {
  if (error instanceof GafferError || !(error instanceof Error)) return messageOf(error);
  const { errno, syscall, path } = error as NodeJS.ErrnoException;
  const [code, cause] = (errno !== undefined && getSystemErrorMap().get(errno)) || [];
  if (cause) return `Could not ${[syscall, path].filter(Boolean).join(' ')}: ${cause} (${code}).`;
  return process.env.GAFFER_DEBUG
    ? `${error.stack}`
    : `${error.message}\nSet GAFFER_DEBUG=1 to see where this came from.`;
}
