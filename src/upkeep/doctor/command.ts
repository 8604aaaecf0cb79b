import { execa } from 'execa';
import { messageOf } from '../../domain/errors.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import type { Env } from '../../git/git.js';
import { about } from './diagnosis.js';

export interface Place {
  root: string;
  env: Env;
  /** Whether `setup` runs before the command, and so may supply its programs. */
  isSetUp: boolean;
}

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

/** Has bash parse a command and look for its programs. The command itself is not run. */
export async function examineCommand(subject: string, command: string, place: Place): Promise<Diagnosis> {
  const { ok, warning, broken } = about(subject);
  const bash = execa({ cwd: place.root, env: place.env, extendEnv: false, stdin: 'ignore', reject: false });
  const parsed = await bash('bash', ['--norc', '-n', '-c', '--', command]);
  if (parsed.exitCode === undefined) return broken(messageOf(parsed), 'Install bash, and put it on PATH.');
  if (parsed.failed) return broken(parsed.stderr, 'Correct the command in gaffer.toml.');

  const programs = programsOf(command);
  const look = 'for name; do found=$(command -v -- "$name") && [[ $found != */* || -x $found ]] || echo "$name"; done';
  const missing = (await bash('bash', ['--norc', '-c', look, 'bash', ...programs])).stdout.split('\n').filter(Boolean);
  if (missing.length === 0) {
    return ok(programs.length > 0 ? `Found ${programs.join(', ')}.` : 'It parses. Only a run can tell what it needs.');
  }
  const message = missing
    .map((name) => `${name} is ${name.includes('/') ? 'no executable file' : 'not on PATH'}.`)
    .join(' ');
  return place.isSetUp
    ? warning(message, 'Unless the set-up supplies that, install it or correct the command in gaffer.toml.')
    : broken(message, 'Install it, or correct the command in gaffer.toml.');
}
