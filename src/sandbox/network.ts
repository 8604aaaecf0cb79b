// The two ways out of a sandbox: sandbox-runtime's proxy, and the forwarded ports.
import { ADDRCONFIG, type LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, createServer, isIP, type ListenOptions, type Server, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { isLoopbackName } from '@anthropic-ai/sandbox-runtime/dist/sandbox/address.js';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { canonicalizeHost, resolveParentProxy } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  isResolvedAddressDenied,
  type Resolver,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Sandbox } from '../domain/sandbox.js';
import type { WardenNote } from './policy.js';

type Refusal = NonNullable<WardenNote['refused']>;

/** The networks of this machine's containers and virtual machines. */
const guestNetworks = (): string[] =>
  Object.entries(networkInterfaces())
    .filter(([name]) => /^(docker|br-|podman|cni|virbr|lxcbr|lxdbr)/.test(name))
    .flatMap(([, addresses = []]) => addresses.flatMap(({ cidr }) => cidr ?? []));

const REMEMBER_MS = 30_000;

const addressesOf = (host: string) => lookup(host, { all: true, hints: ADDRCONFIG });

/** A package manager connects once for each package, and many a name server drops such a burst of questions. */
function remembering(ask: typeof addressesOf): Resolver {
  const known = new Map<string, Promise<LookupAddress[]>>();
  return (host, _, callback) => {
    const answer = known.get(host) ?? ask(host);
    if (!known.has(host)) {
      known.set(host, answer);
      const forget = () => known.delete(host);
      answer.then(() => setTimeout(forget, REMEMBER_MS).unref(), forget);
    }
    answer.then(
      (addresses) => callback(null, addresses),
      (error) => callback(error, []),
    );
  };
}

/** Decides where the proxy may connect to. `lookupFor` repeats the test on the very address that is dialled. */
export function networkRules(network: Sandbox['network'], ask = addressesOf) {
  const guard = createResolvedAddressGuard({ deniedResolvedAddresses: guestNetworks(), resolve: remembering(ask) });
  // The guard passes an address or "localhost" that is asked for as such, so it is given another name.
  const isHere = (host: string, port: number) =>
    isLoopbackName(host) || (isIP(host) !== 0 && !guard.permits('address.invalid', host, port));
  const resolvesHere = (host: string, port: number) =>
    new Promise<boolean>((answer) =>
      guard.lookupFor(port)(host, {}, (error) => answer(isResolvedAddressDenied(error))),
    );

  async function refusal(asked: string, port: number): Promise<Refusal | undefined> {
    const host = canonicalizeHost(asked) ?? asked;
    if (isHere(host, port)) return { host, port, isThisMachine: true };
    // Nothing is looked up for a host that is not allowed, since its name alone could carry data out.
    const isAllowed = network === true || (network || []).some((it) => matchesDomainPatternWithPort(host, port, it));
    if (!isAllowed) return { host, port, isThisMachine: false };
    return (await resolvesHere(host, port)) ? { host, port, isThisMachine: true } : undefined;
  }
  return { refusal, lookupFor: guard.lookupFor };
}

async function serve(address: ListenOptions, onConnection: (socket: Socket) => unknown): Promise<Server> {
  const server = createServer({ allowHalfOpen: true }, (socket) => onConnection(socket.on('error', () => {})));
  await once(server.listen(address), 'listening');
  return server;
}

/** Goes through the proxy that this process's own environment names, if any. */
export function serveProxy(
  address: ListenOptions,
  { network, onRefusal, token }: { network: Sandbox['network']; onRefusal: (it: Refusal) => void; token?: string },
): Promise<Server> {
  async function create() {
    const { createHttpProxyServer } = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js');
    const { refusal, lookupFor } = networkRules(network);
    async function filter(port: number, host: string) {
      const refused = await refusal(host, port);
      if (refused) onRefusal(refused);
      return !refused;
    }
    return createHttpProxyServer({ filter, lookupFor, parentProxy: resolveParentProxy(), proxyAuthToken: token });
  }
  // Loading the proxy costs as much as all the rest of a start, and most checks never use it.
  let proxy: Promise<Server> | undefined;
  return serve(address, async (socket) => {
    proxy ??= create();
    (await proxy).emit('connection', socket);
  });
}

export const forwardPort = (path: string, port: number): Promise<Server> =>
  serve({ path }, (inside) => {
    const outside = connect({ host: 'localhost', port, allowHalfOpen: true, noDelay: true });
    outside.on('error', () => inside.destroy());
    inside.on('error', () => outside.destroy());
    inside.pipe(outside).pipe(inside);
  });
