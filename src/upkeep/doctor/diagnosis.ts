import { execa } from 'execa';
import type { Diagnosis } from '../../domain/upkeep.js';

const ANSWER_MS = 30_000;

/** The three things that can be said of a subject. */
export function about(subject: string) {
  const trouble = (status: Diagnosis['status']) => (message: string, fix: string) => ({
    subject,
    status,
    message,
    fix,
  });
  return {
    ok: (message: string): Diagnosis => ({ subject, status: 'ok', message, fix: null }),
    warning: trouble('warning'),
    broken: trouble('broken'),
  };
}

/** Runs a program with `--version`. `says` is its first line, or why it failed. */
export async function askVersion(program: string, env: NodeJS.ProcessEnv): Promise<{ runs: boolean; says: string }> {
  const { failed, stdout, stderr, shortMessage } = await execa(program, ['--version'], {
    env,
    extendEnv: false,
    stdin: 'ignore',
    timeout: ANSWER_MS,
    reject: false,
  });
  const text = (failed ? stderr || shortMessage : stdout || stderr) ?? '';
  return { runs: !failed, says: text.trim().split('\n')[0] ?? '' };
}
