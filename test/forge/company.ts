// A company's network, on loopback: an authority of its own, and a proxy that wants a password.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';

/** Still this machine, but not an address that is exempt from the proxy. */
const ADDRESS = '127.0.0.2';

/** What a scripted GitHub needs to serve HTTPS, and the `file` that a client must trust. */
export async function certificateIn(dir) {
  const [key, file] = ['key.pem', 'cert.pem'].map((name) => join(dir, name));
  const kind = ['-x509', '-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-days', '2'];
  const names = ['-subj', '/CN=company', '-addext', `subjectAltName=IP:${ADDRESS}`];
  await execa('openssl', ['req', ...kind, ...names, '-keyout', key, '-out', file]);
  return { address: ADDRESS, key: await readFile(key), cert: await readFile(file), file };
}

/** It leads to `port` alone, whatever it is asked for. `tunnels` lists what that was. */
export async function startProxy(port) {
  const tunnels = [];
  const sockets = [];
  const server = createServer().on('connect', (request, client) => {
    sockets.push(client.on('error', () => {}));
    if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:sesame')}`) {
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    }
    tunnels.push(request.url);
    const far = connect(port, ADDRESS, () => client.write('HTTP/1.1 200 OK\r\n\r\n')).on('error', () => {});
    sockets.push(far);
    client.pipe(far).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    tunnels,
    url: `http://me:sesame@127.0.0.1:${server.address().port}`,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
