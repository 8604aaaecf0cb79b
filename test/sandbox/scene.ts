// Starts commands in a real sandbox under the real keeper, on a scratch machine: a home, a checkout and Gaffer's folder.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { NO_GRANTS } from '../../src/domain/sandbox.js';
import { packageFile } from '../../src/files/package.js';
import { awaitExit, endLaunch } from '../../src/process/custody.js';
import { launch, launchFiles } from '../../src/process/launch.js';
import { confine } from '../../src/sandbox/confine.js';
import { denialsOf } from '../../src/sandbox/denials.js';
import { eventually } from '../world/processes.js';

export async function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** An HTTP server on loopback, or on a Unix socket, that notes what it was asked for. It answers "served" by default. */
export async function server({ path, answer = () => 'served\n' } = {}) {
  const asked = [];
  const http = createServer((request, response) => {
    asked.push(request.url);
    response.setHeader('content-type', 'text/html').end(answer(request.url));
  });
  await once(http.listen(path ? { path } : { host: '127.0.0.1', port: 0 }).unref(), 'listening');
  const { port } = http.address();
  return { asked, port, url: `http://127.0.0.1:${port}`, close: () => http.close().closeAllConnections() };
}

export const CURL = 'curl --silent --show-error --fail --max-time 60';

class Scene {
  #launches = [];

  async open() {
    this.root = await realpath(await mkdtemp(join(tmpdir(), 'gaffer-sandbox-')));
    this.home = join(this.root, 'é home');
    this.checkout = join(this.home, 'repo');
    this.gaffer = join(this.home, '.state');
    this.cwd = join(this.gaffer, 'work', "it's [1]");
    for (const folder of [this.checkout, this.cwd]) await mkdir(folder, { recursive: true });
    this.env = {
      HOME: this.home,
      LANG: 'C.UTF-8',
      PATH: `${dirname(process.execPath)}:${packageFile('.tools/bin')}:/usr/bin:/bin`,
    };
  }

  async close() {
    await Promise.all(this.#launches.splice(0).map((dir) => endLaunch(dir, { until: Date.now() + 5000 })));
    await rm(this.root, { recursive: true, force: true });
  }

  text(path) {
    return readFileSync(join(this.home, path), 'utf8');
  }

  async start(command, { env: more, own, agent, graceMs = 60_000, through = [], state = 'private', ...grants } = {}) {
    const { cwd, checkout, gaffer } = this;
    const dir = join(gaffer, `launch-${this.#launches.length}`);
    const env = { ...this.env, ...more };
    this.#launches.push(dir);
    const confined = await confine(dir, {
      ...{ argv: ['bash', '--norc', '-c', command], cwd, env: own ?? env, submitted: env, checkout, agent },
      ...{ sandbox: { ...NO_GRANTS, ...grants, env: grants.letIn ?? [] }, read: [], write: [], hide: [gaffer] },
      ...{ state: join(gaffer, state), caches: join(gaffer, 'caches'), logins: join(gaffer, 'logins') },
    });
    const limits = { deadline: Date.now() + 300_000, graceMs, outputLimit: 2 ** 24 };
    await launch(dir, { ...confined, argv: [...through, ...confined.argv], cwd, joinOutput: true, ...limits });
    const output = () => readFileSync(launchFiles(dir).stdout, 'utf8').trim();
    return {
      dir,
      scratch: confined.scratch,
      reached: (file) => eventually(() => existsSync(join(cwd, file))),
      finish: async () => ({ exit: await awaitExit(dir), output: output(), denials: denialsOf(dir), dir }),
    };
  }

  async run(command, options) {
    return (await this.start(command, options)).finish();
  }

  async output(command, options) {
    return (await this.run(command, options)).output;
  }
}

export function useScene() {
  const scene = new Scene();
  beforeEach(() => scene.open());
  afterEach(() => scene.close());
  return scene;
}

/** The Python package `answer`, whose module is `source`: its wheel's name, and the files to zip. */
export const wheelOf = (source) => ({
  wheel: 'answer-1.0-py3-none-any.whl',
  contents: {
    'answer.py': source,
    'answer-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: answer\nVersion: 1.0\n',
    'answer-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n',
    'answer-1.0.dist-info/RECORD': '',
  },
});
