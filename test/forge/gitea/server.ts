// A real Gitea on loopback, below a sub-path, whose lists have small pages.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chown, copyFile, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll } from '@jest/globals';
import { execa } from 'execa';
import getPort from 'get-port';
import { eventually } from '../../world/processes.js';

const INSTALLED = fileURLToPath(new URL('../../../.tools/bin/gitea', import.meta.url));
/** Gitea refuses to run as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
const PASSWORD = 'a long password';
/** Gaffer has the token of the maintainer, who is no administrator of anything. */
const PEOPLE = ['maintainer', 'writer', 'reader', 'stranger'];

export class Gitea {
  tokens = {};
  #process;
  #names = 0;

  async open() {
    this.dir = await realpath(await mkdtemp(join(tmpdir(), 'gaffer-gitea-')));
    const port = await getPort({ host: '127.0.0.1' });
    this.url = `http://127.0.0.1:${port}/code`;
    // A copy, since the checkout may be closed to that user.
    await copyFile(INSTALLED, join(this.dir, 'gitea'));
    await writeFile(join(this.dir, 'app.ini'), settings(this.url, port));
    for (const path of NOBODY.uid ? [this.dir, join(this.dir, 'app.ini')] : [])
      await chown(path, NOBODY.uid, NOBODY.gid);
    await this.start();
    const owner = ['--username', 'owner', '--password', PASSWORD, '--email', 'owner@example.com', '--admin'];
    await execa(...this.#command('admin', 'user', 'create', ...owner, '--must-change-password=false'));
    this.tokens.owner = await this.tokenOf('owner', ['all']);
    for (const username of PEOPLE) {
      const account = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
      await this.call('owner', 'POST', 'admin/users', account);
      this.tokens[username] = await this.tokenOf(username, ['write:repository', 'write:issue']);
    }
  }

  async start() {
    const [program, args, options] = this.#command('web');
    const child = spawn(program, args, { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    this.#process = { pid: child.pid, ended: once(child, 'exit') };
    await eventually(() => {
      if (child.exitCode !== null) throw new Error(`Gitea did not start:\n${output}`);
      return fetch(`${this.url}/api/v1/version`).then(
        ({ ok }) => ok,
        () => false,
      );
    });
  }

  /** With the git and the hooks that it is running. */
  async kill() {
    const { pid, ended } = this.#process;
    this.#process = undefined;
    process.kill(-pid, 'SIGKILL');
    await ended;
  }

  async close() {
    if (this.#process) await this.kill();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }

  async tokenOf(user, scopes) {
    const body = { name: `token-${++this.#names}`, scopes };
    return (await this.call(user, 'POST', `users/${user}/tokens`, body, `Basic ${btoa(`${user}:${PASSWORD}`)}`)).sha1;
  }

  async call(user, method, path, body?, authorization = `token ${this.tokens[user]}`) {
    const headers = { authorization, 'content-type': 'application/json' };
    const reply = await fetch(`${this.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`Gitea answered ${reply.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** An empty, public repository of the owner's, or of an organisation's. */
  async repository(organisation?) {
    const name = `widgets-${++this.#names}`;
    const path = `${organisation ?? 'owner'}/${name}`;
    const as = (user) => (method, below, body?) =>
      this.call(user, method, `repos/${path}${below && '/'}${below}`, body);
    await this.call('owner', 'POST', organisation ? `orgs/${organisation}/repos` : 'user/repos', {
      name,
      default_branch: 'main',
    });
    const members = organisation ? {} : { maintainer: 'write', writer: 'write', reader: 'read' };
    for (const [user, permission] of Object.entries(members))
      await as('owner')('PUT', `collaborators/${user}`, { permission });
    const env = { GITEA_URL: this.url, GITEA_TOKEN: this.tokens.maintainer };
    /** Gitea takes in a first push a moment after it has answered. */
    const filled = () => eventually(async () => !(await as('owner')('GET', '')).empty, { everyMs: 100 });
    return {
      path,
      as,
      env,
      filled,
      remoteUrl: `${this.url.replace('//', `//maintainer:${env.GITEA_TOKEN}@`)}/${path}.git`,
    };
  }

  #command(...args) {
    const env = { HOME: this.dir, PATH: process.env.PATH.replace(/^/, '/usr/bin:/bin:') };
    const places = ['--work-path', this.dir, '--config', join(this.dir, 'app.ini')];
    return [join(this.dir, 'gitea'), [...places, ...args], { cwd: this.dir, env, extendEnv: false, ...NOBODY }];
  }
}

/** One server for all the tests of a file. */
export function useGitea() {
  const gitea = new Gitea();
  beforeAll(() => gitea.open());
  afterAll(() => gitea.close());
  return gitea;
}

const settings = (url, port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
LOCAL_ROOT_URL = ${url}/
USE_SUB_URL_PATH = true
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;
