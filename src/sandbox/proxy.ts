// Where a sandbox may connect to, enforced by sandbox-runtime's proxy. As in library.ts, its modules are private to it.
import { ADDRCONFIG, type LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { isLoopbackName } from '@anthropic-ai/sandbox-runtime/dist/sandbox/address.js';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import { canonicalizeHost, resolveParentProxy } from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  isResolvedAddressDenied,
  type Resolver,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Policy, Refusal } from './policy.js';

type Rules = Pick<Policy, 'network' | 'ports' | 'ownHosts'>;

/** A LAN, a VPN, and this machine's containers. */
const PRIVATE = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7', 'fec0::/10'];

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
export function networkRules({ network, ports, ownHosts }: Rules, ask = addressesOf) {
  const resolve = remembering(ask);
  const elsewhere = createResolvedAddressGuard({ resolve });
  const internet = createResolvedAddressGuard({ resolve, deniedResolvedAddresses: PRIVATE });
  const allowed = network === true ? ['*'] : network || [];
  const named = [...allowed.filter((it) => it !== '*'), ...ownHosts];
  const isIn = (list: string[], host: string, port: number) =>
    list.some((it) => matchesDomainPatternWithPort(host, port, it));
  const guardOf = (host: string, port: number) => (isIn(named, host, port) ? elsewhere : internet);

  async function denies(guard: typeof internet, host: string, port: number): Promise<boolean> {
    // A guard passes an address that is asked for as such, so it is given a name.
    if (isIP(host)) return !guard.permits('address.invalid', host, port);
    return new Promise((answer) => guard.lookupFor(port)(host, {}, (error) => answer(isResolvedAddressDenied(error))));
  }

  async function refusal(asked: string, port: number): Promise<Refusal | undefined> {
    const host = canonicalizeHost(asked) ?? asked;
    // Some programs send even these to their proxy.
    if (['localhost', '127.0.0.1'].includes(host) && ports.includes(port)) return undefined;
    const isAllowed = isIn(allowed, host, port);
    // Nothing is looked up for a host that is not allowed, since its name alone could carry data out.
    const isThisMachine =
      isLoopbackName(host) || ((isAllowed || isIP(host) > 0) && (await denies(elsewhere, host, port)));
    const isRefused = isThisMachine || !isAllowed || (await denies(guardOf(host, port), host, port));
    return isRefused ? { host, port, isThisMachine } : undefined;
  }

  const lookupFor: typeof internet.lookupFor = (port) => (host, options, callback) =>
    guardOf(canonicalizeHost(host) ?? host, port).lookupFor(port)(host, options, callback);
  return { refusal, lookupFor };
}

export interface ProxyOptions {
  rules: Rules;
  onRefusal: (it: Refusal) => void;
  token?: string;
}

/** Goes through the proxy that this process's own environment names, if any. */
export function createProxy({ rules, onRefusal, token }: ProxyOptions) {
  const { refusal, lookupFor } = networkRules(rules);
  async function filter(port: number, host: string) {
    const refused = await refusal(host, port);
    if (refused) onRefusal(refused);
    return !refused;
  }
  return createHttpProxyServer({ filter, lookupFor, parentProxy: resolveParentProxy(), proxyAuthToken: token });
}
