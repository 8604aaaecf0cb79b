import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../domain/errors.js';
import { custodyDir, launchFiles } from './records.js';

/** The most that a pipe can hold. */
const PIPE_BYTES = 2 ** 20;

/**
 * Carries joined output to its file through a pipe. Given the file itself, a script's `echo > /dev/stderr` would open
 * it anew on Linux, and erase all that came before. Node's own pipes are sockets, which cannot be opened that way.
 */
export class Relay {
  #ends?: { source: number; sink: number; file: number; reader: Socket };
  #saved = 0;

  constructor(
    readonly dir: string,
    readonly limit: number,
  ) {}

  /** The descriptor that the process writes to. It stays open here too, so the pipe never ends. */
  open(): number {
    if (this.#ends) return this.#ends.sink;
    const pipe = join(custodyDir(this.dir), 'pipe');
    execFileSync('mkfifo', [pipe], { stdio: 'pipe' });
    const source = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
    const sink = openSync(pipe, 'w');
    rmSync(pipe);
    const file = openSync(launchFiles(this.dir).stdout, 'a');
    const reader = new Socket({ fd: source, writable: false }).on('data', (bytes) => this.#save(file, bytes));
    this.#ends = { source, sink, file, reader };
    return sink;
  }

  /** Saves what is still in the pipe. */
  drain(): void {
    if (!this.#ends) return;
    const bytes = Buffer.allocUnsafe(PIPE_BYTES);
    try {
      this.#save(this.#ends.file, bytes.subarray(0, readSync(this.#ends.source, bytes)));
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
  }

  close(): void {
    if (!this.#ends) return;
    this.#ends.reader.destroy();
    closeSync(this.#ends.sink);
    closeSync(this.#ends.file);
  }

  #save(file: number, bytes: Buffer): void {
    // Just enough is saved to show that the limit was passed, so a flood never reaches the disk.
    if (this.#saved > this.limit) return;
    this.#saved += bytes.length;
    try {
      writeFileSync(file, bytes);
    } catch {
      // A full disk costs the log its end. It must not change how the process exits.
    }
  }
}
