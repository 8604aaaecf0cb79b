import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, GafferError, messageOf } from '../domain/errors.js';
import { clip } from '../domain/text.js';
import type { Git, GitOptions } from './git.js';
import type { BranchMove } from './landing.js';

export const ORIGIN = 'origin';

const TRANSFER_MS = 10 * 60_000;

/** Git exits 128 whatever went wrong with a remote, so only its words tell a fault of the network from a refusal. */
const NETWORK =
  /could not resolve|(failed to|couldn't|unable to) connect|connection (refused|reset|closed)|timed out|is unreachable|no route to host|(error:|HTTP) (5\d\d|429)|early EOF|empty reply|(send|recv) failure|SSL_ERROR_SYSCALL|SSL_read|unexpected eof|handshake\(\) failed: (the TLS|error in the pu)|gnutls (recv|send) error|TLS connection was non-properly|HTTP\/2 stream|HTTP2 framing|curl (16|18|55|56|92) |transfer closed|broken pipe/i;

/** What the remote's hooks print is their own business, whatever it sounds like. */
export const isNetworkFault = (message: string): boolean => !message.includes('rejected]') && NETWORK.test(message);

export type Bounds = Pick<GitOptions, 'signal' | 'timeoutMs'>;

/** Moves a ref from exactly `from`. Undefined stands for no ref. */
export interface RefUpdate {
  ref: string;
  from?: string;
  to?: string;
}

/** The remote could not be used. A `passing` fault is one of the network, which is worth waiting out. */
export class RemoteFailure extends GafferError {
  constructor(
    message: string,
    readonly passing: boolean,
  ) {
    super('git_failed', message);
  }
}

/** A repository's `origin`, reached with git's own credentials. A method can throw `RemoteFailure`. */
export class Remote {
  constructor(
    private readonly git: Git,
    private readonly bounds: Bounds = {},
  ) {}

  /** The commit that a ref of the remote's points at, fetched. No local ref moves, nor does FETCH_HEAD. */
  async fetch(ref: string): Promise<string | undefined> {
    const options = ['-q', '--no-tags', '--no-prune', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
    for (;;) {
      const commit = await this.look(ref);
      if (!commit) return undefined;
      try {
        await this.#run(['fetch', ...options, ORIGIN, ref]);
      } catch (error) {
        if ((error as RemoteFailure).passing || (await this.look(ref))) throw error;
        return undefined;
      }
      // It is missing if the ref was forced elsewhere between the two requests.
      if ((await this.git.resolve(`${commit}^{commit}`))[0]) return commit;
    }
  }

  tipOf(branch: string): Promise<string | undefined> {
    return this.fetch(`refs/heads/${branch}`);
  }

  /**
   * Creates a branch or moves it forward, never by force. With `from`, which `to` must contain, it moves only from
   * there: a plain push would also bring back commits that someone has just taken off the branch. The refs
   * `along` move with it, or nothing does.
   */
  async advance(branch: string, to: string, from?: string, along: RefUpdate[] = []): Promise<BranchMove> {
    const ref = `refs/heads/${branch}`;
    await this.#uploadLargeFiles(to);
    try {
      await this.#push(from ? [`--force-with-lease=${ref}:${from}`] : [], [`${to}:${ref}`], along);
      return { result: 'moved' };
    } catch (error) {
      if (!(error instanceof RemoteFailure) || error.passing) throw error;
      const tip = await this.tipOf(branch).catch((failure) => Promise.reject(failure.passing ? failure : error));
      if (tip && (await this.git.contains(tip, to))) return { result: 'moved' };
      const overtaken = from ? tip !== from : tip && !(await this.git.contains(to, tip));
      return overtaken ? { result: 'overtaken' } : { result: 'refused', why: error.message };
    }
  }

  async swap(update: RefUpdate): Promise<void> {
    if (update.to) await this.#uploadLargeFiles(update.to);
    await this.#push([], [], [update]);
  }

  /** Logs in as a push does, and sends nothing. */
  async tryPushing(commit: string): Promise<void> {
    await this.#push(['--dry-run'], [`${commit}:refs/heads/gaffer/dry-run-${commit}`]);
  }

  /** Where a ref of the remote's points. It fetches nothing. */
  async look(ref: string): Promise<string | undefined> {
    const lines = (await this.#run(['ls-remote', '--refs', ORIGIN, ref])).split('\n');
    return lines.map((line) => line.split('\t')).find(([, name]) => name === ref)?.[0];
  }

  #push(given: string[], refspecs: string[], updates: RefUpdate[] = []): Promise<string> {
    const leases = updates.map(({ ref, from = '' }) => `--force-with-lease=${ref}:${from}`);
    const options = ['-q', '--no-follow-tags', '--recurse-submodules=no', ...given, ...leases];
    if (updates.length > 0) options.push('--atomic');
    return this.#run(['push', ...options, ORIGIN, ...refspecs, ...updates.map(({ ref, to = '' }) => `${to}:${ref}`)]);
  }

  /** Git LFS uploads from a pre-push hook, and Gaffer runs no hook. */
  async #uploadLargeFiles(commit: string): Promise<void> {
    const { GIT_DIR } = this.git.env;
    if (GIT_DIR && existsSync(join(GIT_DIR, 'lfs', 'objects'))) await this.#run(['lfs', 'push', ORIGIN, commit]);
  }

  async #run(args: string[]): Promise<string> {
    try {
      const config = ['advice.pushUpdateRejected=false', `remote.${ORIGIN}.mirror=false`];
      return await this.git.text(args, { timeoutMs: TRANSFER_MS, config, ...this.bounds });
    } catch (error) {
      this.bounds.signal?.throwIfAborted();
      // Anything but git's own failure is a git that was killed, by the timeout as a rule.
      if (codeOf(error) !== 'git_failed') throw new RemoteFailure(`git ${args[0]} did not finish.`, true);
      const message = messageOf(error).replace(/(?<=:\/\/)[^\s/]*@/g, '');
      throw new RemoteFailure(clip(message, 1500), isNetworkFault(message));
    }
  }
}
