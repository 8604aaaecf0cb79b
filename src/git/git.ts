import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, GafferError } from '../domain/errors.js';
import { holderEnv } from '../process/lock.js';
import { runProgram, type SpawnOptions } from '../spawn/index.js';

export type Env = Record<string, string>;

export interface GitOptions extends Omit<SpawnOptions, 'cwd' | 'env'> {
  env?: Env;
  /** Settings for this one command, as `name=value`. */
  config?: string[];
  /** Exit codes besides 0 that are answers and not failures. */
  answers?: number[];
}

/** No hook, prompt or background process may come between Gaffer and saving work, and what it saves is flushed. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.fsync=objects,reference',
  'core.fsyncMethod=batch',
  'core.splitIndex=false',
  'core.safecrlf=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'log.showSignature=false',
  'color.ui=false',
];
const UNATTENDED = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: 'true',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  LANGUAGE: 'en',
};

/** Another git holds a lock, or is half-way through making or removing a worktree. */
const CONTENTION =
  /\.lock': File exists|could not lock config file|worktrees\/[^\n]*(commondir|No such file)|bad object worktrees\//;
const CONTENTION_MS = 60_000;

/** Git does not always pass on the system's reason for a failed write. */
const NO_ROOM = /no space left|quota exceeded|out of diskspace|unable to write (file|new.index)|couldn't write/i;

/** Options for a command that reads and prints file names, which need not be text in any encoding. */
export const BYTES = { encoding: 'latin1' } as const;
export const asText = (name: string): string => Buffer.from(name, 'latin1').toString();
export const onDisk = (dir: string, name: string): Buffer =>
  Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(name, 'latin1')]);
/** File names as the input of a command with `-z --stdin`. */
export const naming = (names: string[]): GitOptions => ({ ...BYTES, input: names.map((name) => `${name}\0`).join('') });

/** Runs git in one folder. Every argument is data: nothing passes through a shell. */
export class Git {
  constructor(
    readonly cwd: string,
    readonly env: Env,
    private readonly config: string[] = [],
  ) {}

  /** The same git, with more in its environment and settings. */
  with(env: Env, config: string[] = []): Git {
    return new Git(this.cwd, { ...this.env, ...env }, [...this.config, ...config]);
  }

  /** The command's output. */
  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.replace(/\n$/, '');
  }

  /** The entries of output that is separated by NULs. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).stdout.split('\0').filter(Boolean);
  }

  /** For commands that answer yes or no with their exit code. */
  async holds(args: string[], options?: GitOptions): Promise<boolean> {
    return (await this.run(args, { answers: [1], ...options })).exitCode === 0;
  }

  /** The object that each name stands for, or undefined. */
  async resolve(...names: string[]): Promise<(string | undefined)[]> {
    const input = names.map((name) => `${name.replaceAll('\n', ' ')}\n`).join('');
    const lines = (await this.text(['cat-file', '--batch-check=%(objectname)'], { input })).split('\n');
    return lines.map((line) => (/^[0-9a-f]+$/.test(line) ? line : undefined));
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return commit === ancestor || this.holds(['merge-base', '--is-ancestor', ancestor, commit]);
  }

  async run(args: string[], options: GitOptions = {}): Promise<{ stdout: string; stderr: string; exitCode: number }> {
    const giveUpAt = Date.now() + CONTENTION_MS;
    for (let pause = 10; ; pause = Math.min(pause * 2, 500)) {
      const { exitCode, stdout, stderr } = await this.#spawn(args, options);
      if (exitCode === 0 || (exitCode && options.answers?.includes(exitCode))) return { stdout, stderr, exitCode };
      options.signal?.throwIfAborted();
      // A git that was killed says nothing of the repository, so this is a fault and not git's refusal.
      if (exitCode === null) throw new Error(`git ${args[0]} timed out or was killed. ${stderr}`.trim());
      // Nor does a full disk, which the run waits out.
      if (NO_ROOM.test(stderr)) throw new Error(`ENOSPC: git ${args[0]} failed: ${stderr.trim()}`);
      if (!CONTENTION.test(stderr) || Date.now() > giveUpAt) {
        throw new GafferError('git_failed', `git ${args[0]} failed: ${stderr.trim() || stdout.trim()}`);
      }
      await sleep(pause);
    }
  }

  #spawn(args: string[], { config = [], env, ...options }: GitOptions) {
    return runProgram(
      ['git', ...[...SETTINGS, ...this.config, ...config].flatMap((setting) => ['-c', setting]), ...args],
      {
        ...options,
        cwd: this.cwd,
        env: { ...this.env, ...UNATTENDED, ...holderEnv(), ...env },
      },
    ).catch((error) => Promise.reject(codeOf(error) === 'ENOENT' ? this.#notStarted() : error));
  }

  #notStarted(): GafferError {
    return existsSync(this.cwd)
      ? new GafferError('missing_program', 'git is not on PATH. Install git 2.38 or later.')
      : new GafferError('git_failed', `The folder ${this.cwd} no longer exists.`);
  }
}
