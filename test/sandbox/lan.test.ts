// What the sandbox reaches of other hosts. They are all the test's own, in a network namespace.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { packageFile } from '../../src/files/package.js';
import { ADDRESSES, canMakeNetworks, Lan } from './lan.js';
import { CURL, server, useScene, writeFiles } from './scene.js';

const scene = useScene();
const [PRIVATE, PUBLIC] = [ADDRESSES[0], ADDRESSES.at(-1)];
const AGENTS = packageFile('.tools/agents/node_modules/.bin');
let lan;
afterEach(() => lan?.close());

(canMakeNetworks ? describe : describe.skip)('on a LAN', () => {
  /** Asks each host for its own name, and answers with those that were reached. */
  async function reached(hosts, options) {
    const path = join(scene.root, 'web');
    const web = await server({ path });
    const names = { ...Object.fromEntries(hosts.map((it) => [it, PRIVATE])), 'www.test': PUBLIC };
    lan = await Lan.create(scene.root, { names, ports: { 8080: path } });
    const tries = hosts.flatMap((host) => ['', '--proxytunnel'].map((how) => `${CURL} ${how} ${host}:8080/${host}`));
    const { denials } = await scene.run(tries.join('\n'), { ...options, through: lan.enter });
    web.close();
    return { hosts: [...new Set(web.asked)].map((url) => url.slice(1)), denials };
  }

  test('no private address is reached, as such or by a name, and the advice keeps the internet', async () => {
    const { hosts, denials } = await reached(['nas.test', ...ADDRESSES, 'www.test']);

    expect(hosts).toEqual([PUBLIC, 'www.test']);
    expect(denials[0]).toMatch(/a connection to nas.test.*: network = \["\*", "nas.test"\]$/);
  });

  test('those that "network" names are', async () => {
    const network = ['*', 'nas.test', '*.corp.test', ADDRESSES[1], 'printer.test:631'];
    const { hosts } = await reached(['nas.test', 'git.corp.test', 'printer.test', ...ADDRESSES], { network });
    expect(hosts).toEqual(['nas.test', 'git.corp.test', ADDRESSES[1], PUBLIC]);
  });

  test("so are the user's own registries and model, but not those that a worktree names", async () => {
    await writeFiles(scene.home, {
      '.npmrc': '# registry=http://old.test/\nregistry=http://ada:token@npm.test:8080/',
      '.config/go/env': 'GOPROXY=http://go.test,direct',
      'repo/.yarnrc.yml': 'npmRegistryServer: "http://yarn.test"',
    });
    await writeFiles(scene.cwd, { '.npmrc': 'registry=http://planted.test/' });
    const env = { PIP_INDEX_URL: `http://${ADDRESSES[2]}/simple`, OPENAI_BASE_URL: 'http://model.test/v1' };
    const own = ['npm.test', 'go.test', 'yarn.test', ADDRESSES[2], 'model.test'];

    const { hosts } = await reached([...own, 'old.test', 'planted.test'], { env, agent: { kind: 'codex', args: [] } });
    expect(hosts).toEqual(own);
  });

  test("and the user's proxy", async () => {
    const { hosts } = await reached(['www.test'], { env: { HTTP_PROXY: `http://${PRIVATE}:8080` } });
    expect(hosts).toEqual([expect.stringContaining('//www.test:8080/www.test')]);
  });

  test("Node's own fetch finds the proxy, and says nothing of it", async () => {
    const path = join(scene.root, 'web');
    const web = await server({ path });
    lan = await Lan.create(scene.root, { names: { 'www.test': PUBLIC }, ports: { 8080: path } });
    const command = `node -e "fetch('http://www.test:8080/').then((it) => it.text()).then(console.log)"`;

    const env = { PATH: `${AGENTS}:${scene.env.PATH}` };
    expect(await scene.output(command, { env, through: lan.enter })).toBe('served');
    web.close();
  });

  test('two Claude Codes whose login has expired renew it once, and both go on', async () => {
    const names = { 'platform.claude.com': PUBLIC, 'api.anthropic.com': PUBLIC };
    const [key, cert, path] = ['key', 'cert', 'tls'].map((name) => join(scene.root, name));
    const alternatives = `subjectAltName=${Object.keys(names).map((name) => `DNS:${name}`)}`;
    await execa`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext ${alternatives} -keyout ${key} -out ${cert}`;
    const [renewals, used] = [[], new Set()];
    const provider = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
      const reply = (status, body) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      const body = await text(request);
      if (request.url.startsWith('/v1/messages')) used.add(`${/agent-\d/.exec(body)} ${request.headers.authorization}`);
      if (request.url !== '/v1/oauth/token') return reply(400, { error: { message: 'That is all.' } });
      if (renewals.push(JSON.parse(body).refresh_token) > 1) return reply(400, { error: 'invalid_grant' });
      // A slow provider, so that the other agent comes to renew meanwhile.
      await sleep(3000);
      reply(200, { access_token: 'new', refresh_token: 'second', expires_in: 28_800, scope: 'user:inference' });
    }).listen(path);
    lan = await Lan.create(scene.root, { names, ports: { 443: path } });
    const login = { accessToken: 'old', refreshToken: 'first', expiresAt: 1, scopes: ['user:inference'] };
    await writeFiles(scene.home, { '.claude/.credentials.json': JSON.stringify({ claudeAiOauth: login }) });

    const env = {
      PATH: `${AGENTS}:${scene.env.PATH}`,
      NODE_EXTRA_CA_CERTS: cert,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    };
    const options = { env, agent: { kind: 'claude', args: [] }, through: lan.enter };
    await Promise.all(['agent-1', 'agent-2'].map((state) => scene.run(`claude -p ${state}`, { ...options, state })));
    provider.close().closeAllConnections();

    expect(renewals).toEqual(['first']);
    expect([...used].sort()).toEqual(['agent-1 Bearer new', 'agent-2 Bearer new']);
    expect(JSON.parse(scene.text('.claude/.credentials.json')).claudeAiOauth.refreshToken).toBe('second');
  });
});
