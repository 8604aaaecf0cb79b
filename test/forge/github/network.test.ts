import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { certificateIn, startProxy } from '../company.js';
import { useScene } from './scene.js';
import { ScriptedGitHub } from './scripted-github.js';

const scene = useScene();
let server;
let proxy;
let trusting;
beforeEach(async () => {
  const tls = await certificateIn(scene.dir);
  server = await ScriptedGitHub.start(scene.dir, { tls });
  proxy = await startProxy(new URL(server.url).port);
  trusting = { NODE_EXTRA_CA_CERTS: tls.file };
});
afterEach(async () => {
  proxy.close();
  await server.close();
});

const ask = async (env) => (await scene.open({ ...server.env, ...env })).tracker.openIssues('ready');

test("the submitter's proxy is used, however it is spelt", async () => {
  await ask({ ...trusting, HTTPS_PROXY: proxy.url });
  await ask({ ...trusting, https_proxy: proxy.url.replace('http://', '') });
  expect(proxy.tunnels).toEqual(Array(2).fill(new URL(server.url).host));
});

test('NO_PROXY and loopback go past the proxy', async () => {
  await ask({ ...trusting, HTTPS_PROXY: proxy.url, NO_PROXY: `.example.com,${new URL(server.url).hostname}` });
  await ask({ ...scene.server.env, HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url });
  expect([server.requests.length, scene.server.requests.length, proxy.tunnels]).toEqual([1, 1, []]);
});

test('an untrusted certificate and a wrong proxy say what to set, without the password', async () => {
  await expect(ask({})).rejects.toThrow('NODE_EXTRA_CA_CERTS');
  for (const HTTPS_PROXY of [proxy.url.replace('sesame', 'sesame2'), 'http://me:sesame@']) {
    const { message } = await ask({ ...trusting, HTTPS_PROXY }).catch((error) => error);
    expect(message).toContain('HTTPS_PROXY');
    expect(message).not.toContain('sesame');
  }
  expect(server.requests).toEqual([]);
});
