/** The shell's exit code for a command that Ctrl-C ended. */
export const INTERRUPTED = 130;

/**
 * Hands each Ctrl-C during `work` to the next of the `responses`. Once they are used up, Ctrl-C ends the command.
 */
export async function withInterrupts<T>(responses: (() => void)[], work: () => Promise<T>): Promise<T> {
  const left = [...responses];
  const respond = () => (left.shift() ?? process.exit(INTERRUPTED))();
  process.on('SIGINT', respond);
  try {
    return await work();
  } finally {
    process.off('SIGINT', respond);
  }
}
