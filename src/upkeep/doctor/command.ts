import { execa } from 'execa';
import { messageOf } from '../../domain/errors.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import type { Env } from '../../git/git.js';
import { missingPrograms, programsOf } from '../../run/checks/programs.js';
import { about } from './diagnosis.js';

export interface Place {
  root: string;
  env: Env;
  /** Whether `setup` runs before the command, and so may supply its programs. */
  isSetUp: boolean;
}

/** Has bash parse a command and look for its programs. The command itself is not run. */
export async function examineCommand(subject: string, command: string, place: Place): Promise<Diagnosis> {
  const { ok, warning, broken } = about(subject);
  const bash = execa({ cwd: place.root, env: place.env, extendEnv: false, stdin: 'ignore', reject: false });
  const parsed = await bash('bash', ['--norc', '-n', '-c', '--', command]);
  if (parsed.exitCode === undefined) return broken(messageOf(parsed), 'Install bash, and put it on PATH.');
  if (parsed.failed) return broken(parsed.stderr, 'Correct the command in gaffer.toml.');

  const programs = programsOf(command);
  const missing = await missingPrograms(programs, place.root, place.env);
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
