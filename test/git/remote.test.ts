import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { packageFile } from '../../dist/files/package.js';
import { Git } from '../../dist/git/git.js';
import { Remote } from '../../dist/git/remote.js';
import { certificateIn } from '../forge/company.js';

let dir;
let tls;
beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'gaffer-remote-'));
  tls = await certificateIn(dir);
});
afterAll(() => rm(dir, { recursive: true }));

const onStream = (handle) => () =>
  createSecureServer(tls).on('stream', (stream) => handle(stream.on('error', () => {})));
const SERVERS = {
  'closes during the handshake': () => createServer((socket) => socket.once('data', () => socket.end())),
  'resets during the handshake': () => createServer((socket) => socket.once('data', () => socket.resetAndDestroy())),
  'breaks an HTTP/2 stream': onStream((stream) => stream.close(constants.NGHTTP2_INTERNAL_ERROR)),
  'says no': onStream((stream) => stream.respond({ ':status': 403 }, { endStream: true })),
};

// Each TLS library has its own words. Debian's git uses GnuTLS, and conda-forge's OpenSSL.
describe.each(['/usr/bin', packageFile('.tools/recent-git')])('a push by the git in %s', (PATH) => {
  async function failureAt(server, trusted = true) {
    await once(server.listen(0, tls.address), 'listening');
    const env = { PATH, HOME: dir, ...(trusted && { GIT_SSL_CAINFO: tls.file }) };
    const git = new Git(await mkdtemp(join(dir, 'repo-')), env);
    await git.text(['init']);
    await git.text(['commit', '--allow-empty', '-m', 'Work'], {
      config: ['user.name=Test', 'user.email=test@example.com'],
    });
    await git.text(['remote', 'add', 'origin', `https://${tls.address}:${server.address().port}/widgets.git`]);
    return new Remote(git)
      .tryPushing('HEAD')
      .catch((error) => error)
      .finally(() => server.close());
  }

  test.each(Object.keys(SERVERS))('to a server that %s is waited out only if it broke off', async (kind) => {
    const { passing, message } = await failureAt(SERVERS[kind]());
    expect({ passing, message }).toEqual({ passing: kind !== 'says no', message });
  });

  test('to a server that is not trusted is refused', async () => {
    expect(await failureAt(SERVERS['says no'](), false)).toMatchObject({ passing: false });
  });
});
