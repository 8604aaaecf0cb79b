import type { Agent } from '../domain/config.js';

/** Runs a user's command under bash. Its `args` follow as words of their own, whatever they contain. */
export function underBash({ command = '', args }: Agent): [string, ...string[]] {
  const script = args.length === 0 ? [command] : [`${command.trimEnd()} "$@"`, 'bash', ...args];
  // Node's pipes are sockets, and with one as its input bash would read ~/.bashrc.
  return ['bash', '--norc', '-c', ...script];
}
