import { createHash, randomUUID } from 'node:crypto';
import { chmod, mkdir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { keepFirst } from '../files/records.js';

/** Users' text as a file name. */
export const digest = (...parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 24);

/** The folder that holds all of Gaffer's state on this host. Whoever can write it can run code as its owner. */
export class Home {
  readonly dir: string;
  readonly host: string;

  constructor(env: NodeJS.ProcessEnv, dir?: string) {
    // The library's "log" folder is the XDG state folder on Linux, but a place for real logs on macOS.
    const paths = envPaths('gaffer', { suffix: '' });
    this.dir = resolve(dir || env.GAFFER_HOME || (process.platform === 'darwin' ? paths.data : paths.log));
    this.host = env.GAFFER_HOST || hostname();
  }

  path(...parts: string[]): string {
    return join(this.dir, ...parts);
  }

  async create(): Promise<void> {
    await mkdir(this.dir, { recursive: true, mode: 0o700 });
    await chmod(this.dir, 0o700);
  }

  /** The task queue of this home's activities. It is stored, because a host's name can change or repeat. */
  async queue(): Promise<string> {
    const named = { queue: `gaffer-host-${this.host}-${randomUUID().slice(0, 8)}` };
    return (await keepFirst(this.path('host.json'), named)).queue;
  }
}
