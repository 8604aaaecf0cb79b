import { execa } from 'execa';

/** What one of the submitter's programs prints. Empty if it fails, or is not installed. */
export async function outputOf(program: string, args: string[], env: NodeJS.ProcessEnv, cancelSignal?: AbortSignal) {
  const options = { env, extendEnv: false, stdin: 'ignore', reject: false, timeout: 30_000, cancelSignal } as const;
  const { failed, stdout } = await execa(program, args, options);
  cancelSignal?.throwIfAborted();
  return failed ? '' : stdout;
}
