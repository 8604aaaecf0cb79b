import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { deferred } from '../domain/deferred.js';
import { messageOf } from '../domain/errors.js';
import { EXCERPT } from './bounds.js';
import { jsonLines } from './stream.js';
import { askVersion } from './version.js';

/** How long an exited program's output may take to end. A child of its own can hold it open for ever. */
const DRAIN_MS = 1000;

export interface ProgramOptions {
  env?: NodeJS.ProcessEnv;
  /** For a program that does not leave at the end of its input. */
  closeWith?: NodeJS.Signals;
}

/** An agent's process, and the JSON lines that pass to and from it. */
export class Program {
  /** Set by an adapter whose protocol tells it. */
  version?: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #trouble = deferred<string>();
  readonly #exited = deferred<void>();
  readonly #replies = new Map<unknown, (reply: never) => void>();
  readonly #closeWith?: NodeJS.Signals;
  #reading: Promise<unknown> = Promise.resolve();
  #stderr = '';

  constructor([file, ...args]: [string, ...string[]], cwd: string, { env, closeWith }: ProgramOptions = {}) {
    this.#closeWith = closeWith;
    this.#child = spawn(file, args, { cwd, env: { ...process.env, PWD: cwd, ...env } });
    // A write fails when the program has gone, and its exit says more.
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      process.stderr.write(text);
      this.#stderr = (this.#stderr + text).slice(-EXCERPT / 2);
    });
    this.#child.on('error', (error) => {
      this.#exited.resolve();
      this.#trouble.resolve(`could not start: ${error.message}`);
    });
    const closed = new Promise((resolve) => this.#child.on('close', resolve));
    this.#child.on('exit', async (code, signal) => {
      this.#exited.resolve();
      await Promise.race([closed.then(() => this.#reading), setTimeout(DRAIN_MS)]);
      // A last line that ended the turn comes first.
      await setTimeout();
      const how = signal ? `was ended by ${signal}` : `exited with status ${code}`;
      this.#trouble.resolve(`${how} before its turn was over. ${stripVTControlCharacters(this.#stderr).trim()}`.trim());
    });
  }

  /** Resolves, with the rest of a sentence about the program, once it has exited or stopped making sense. */
  get trouble(): Promise<string> {
    return this.#trouble.promise;
  }

  /** Whether it ran, and exited with an error of its own. From 126 on, a status is a shell's. */
  get hasFailed(): boolean {
    const status = this.#child.exitCode ?? 0;
    return status > 0 && status < 126;
  }

  get stdout(): AsyncIterable<Buffer> {
    return this.#child.stdout;
  }

  /** Hands each message to `handle`. A message that makes it throw makes no sense. */
  listen<T>(handle: (message: T) => void, messages: AsyncIterable<unknown> = jsonLines(this.stdout)): void {
    this.#reading = (async () => {
      for await (const message of messages) handle(message as T);
    })().catch((error) => this.#trouble.resolve(`sent something that Gaffer cannot read: ${messageOf(error)}`));
  }

  send(message: object): void {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** Sends a request, and waits for the `reply` with its id. */
  ask<T>(request: (id: string) => object): Promise<T> {
    const id = randomUUID();
    this.send(request(id));
    return new Promise<T>((resolve) => this.#replies.set(id, resolve));
  }

  reply(id: unknown, reply: unknown): void {
    this.#replies.get(id)?.(reply as never);
    this.#replies.delete(id);
  }

  askVersion(): Promise<string | undefined> {
    return askVersion(this.#child.spawnfile);
  }

  /** Asks the program to leave, so that it can save its conversation, and waits until it has. */
  close(): Promise<void> {
    this.#child.stdin.end();
    if (this.#closeWith) this.#child.kill(this.#closeWith);
    return this.#exited.promise;
  }
}
