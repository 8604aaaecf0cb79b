// Lets models on loopback pass for providers on the internet, which a sandbox reaches only through its proxy.
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';

const HOST = 'provider.invalid';

/** Gives the models a name that leads nowhere, and starts the user's proxy, which knows them and no other host. */
export async function behindProxy(models) {
  for (const model of models) model.url = model.url.replace('127.0.0.1', HOST);
  const portOf = (host) => models.map(({ url }) => new URL(url)).find((url) => url.host === host)?.port;
  const quietly = () => {};

  const proxy = createServer((asked, answer) => {
    const { host, pathname, search } = new URL(asked.url);
    const port = portOf(host);
    if (!port) return answer.writeHead(403).end();
    const { method, headers } = asked;
    const onward = request({ host: '127.0.0.1', port, path: pathname + search, method, headers }, (reply) =>
      pipeline(reply, answer.writeHead(reply.statusCode, reply.headers), quietly),
    );
    pipeline(asked, onward, quietly);
  });
  proxy.on('connect', ({ url }, socket) => {
    const port = portOf(url);
    if (!port) return socket.on('error', quietly).end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(port, '127.0.0.1'), socket, quietly);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${proxy.address().port}`;
  return { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost' };
}
