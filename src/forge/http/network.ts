import { existsSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { invalidInput } from '../../domain/errors.js';
import { isLoopback } from '../origin.js';

/** The way to `api` by the submitter's proxy and certificate authorities, which a long-lived worker may not have. */
export function dispatcherFor(api: URL, env: NodeJS.ProcessEnv): Dispatcher {
  const variable = api.protocol === 'http:' ? 'HTTP_PROXY' : 'HTTPS_PROXY';
  const given = isLoopback(api) ? '' : env[variable] || env[variable.toLowerCase()] || '';
  const proxy = !given || given.includes('://') ? given : `http://${given}`;
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE].filter((file): file is string => existsSync(file ?? ''));
  const ca = files.length > 0 ? [...rootCertificates, ...files.map((file) => readFileSync(file, 'utf8'))] : undefined;
  try {
    // Each is given even when empty, since undici would otherwise read this process's own environment.
    return new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy: env.NO_PROXY || env.no_proxy || '',
      connect: { ca },
      proxyTls: { ca },
      requestTls: { ca },
    });
  } catch {
    // The value is not quoted: it may hold a password.
    throw invalidInput(`${variable} must be a URL, such as http://proxy.example.com:3128.`);
  }
}

/** What the user has to set, if a request failed for a reason that lies in their own set-up. */
export function remedyFor(error: unknown): string | undefined {
  if (!error) return undefined;
  const { code, message, cause } = error as { code?: unknown; message?: unknown; cause?: unknown };
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(String(code))) {
    return "Its certificate is not trusted. If your organisation signs it, name that authority's file in NODE_EXTRA_CA_CERTS.";
  }
  if (/^Proxy response \(40[137]\)/.test(String(message)))
    return 'The proxy refused. Check HTTPS_PROXY and its password.';
  return remedyFor(cause);
}
