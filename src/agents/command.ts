import type { Agent } from '../domain/config.js';

/** Runs a user's command under bash. Its `args` follow as words of their own, whatever they contain. */
export const underBash = ({ command = '', args }: Agent): [string, ...string[]] =>
  args.length === 0 ? ['bash', '--norc', '-c', command] : ['bash', '-c', `${command.trimEnd()} "$@"`, 'bash', ...args];
