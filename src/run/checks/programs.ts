import { realpathSync, statSync } from 'node:fs';
import { execa } from 'execa';
import { findProgram } from '../../config/programs.js';
import type { Env } from '../../git/git.js';

const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs;
const SEPARATOR = /&&|\|\|?|;|\n/;
const PROGRAM = /^\s*(?:(?!PATH=)\w+=[^\s$`(]*\s+)*([\w./+@-]+)(?:\s|$)/;
/** After one of these, only running the command would tell what a name means. */
const OPAQUE = /[$`(){}#]|<<|^\s*(?:\.|source|cd|pushd|export|eval|alias|if|for|while|until|case)\s/;

/** The programs that a shell command is sure to look for, as far as can be told by reading it. */
export function programsOf(command: string): string[] {
  const programs = new Set<string>();
  const [first = '', ...alternatives] = command.replace(QUOTED, "''").split('||');
  // What comes before "||" is allowed to be missing.
  for (const part of alternatives.length > 0 ? [] : first.split(SEPARATOR).filter((it) => it.trim())) {
    const program = part.match(PROGRAM)?.[1];
    if (program) programs.add(program);
    if (!program || OPAQUE.test(part)) break;
  }
  return [...programs];
}

/** What tells these installed programs from other copies or versions. A relative path is the commit's own. */
export const editionsOf = (programs: string[], env: Env) =>
  programs
    .flatMap((name) => (name.indexOf('/') > 0 ? [] : (findProgram(name, env) ?? [])))
    .map((program) => [realpathSync(program), statSync(program).mtimeMs]);

const LOOK = `cd -- "$1" || exit; PATH=$2; shift 2
for name; do found=$(command -v -- "$name") && [[ $found != */* || -x $found ]] || echo "$name"; done`;

/**
 * Those of the programs that bash would not find in `cwd`, or could not start. Bash itself starts elsewhere, with the
 * user's `env`: a worktree and its `path` may hold another bash, which a sandbox has written.
 */
export async function missingPrograms(programs: string[], cwd: string, env: Env, path = env.PATH): Promise<string[]> {
  const args = ['--norc', '-c', LOOK, 'bash', cwd, path ?? '/usr/bin:/bin', ...programs];
  const { stdout } = await execa('bash', args, { cwd: '/', env, extendEnv: false, stdin: 'ignore', reject: false });
  return stdout.split('\n').filter(Boolean);
}
