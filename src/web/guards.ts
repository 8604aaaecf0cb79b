// The dashboard runs code as the user, so every request must come from the user's own page.
import { randomBytes } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Failure } from './protocol.js';

const SELF = ["'self'"];
const NONE = ["'none'"];

const failure = (code: string, message: string): Failure => ({ code, message });

export const strictHeaders = (): MiddlewareHandler[] => [
  secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      fontSrc: SELF,
      imgSrc: SELF,
      connectSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
      requireTrustedTypesFor: ["'script'"],
    },
    xFrameOptions: 'DENY',
    strictTransportSecurity: false,
  }),
  (c, next) => {
    c.header('Cache-Control', 'no-store');
    return next();
  },
];

/** Host tells of a foreign name that resolves to this machine, and Origin of a foreign page. */
export const ownOrigin =
  (port: () => number): MiddlewareHandler =>
  async (c, next) => {
    const { host = '', origin } = c.req.header();
    const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port()}`).host);
    if (!hosts.includes(host)) return c.json(failure('forbidden', `The Host must be ${hosts.join(' or ')}.`), 403);
    // Browsers name the origin of every request that is not a GET.
    const isOwn = origin === undefined ? ['GET', 'HEAD'].includes(c.req.method) : origin === `http://${host}`;
    if (!isOwn) return c.json(failure('forbidden', "The Origin must be the dashboard's own."), 403);
    return next();
  };

const NO_TOKEN = 'This address lacks the right token. Open the one that "gaffer web" printed.';

/** Not a cookie, which a browser would also send to every other server on this machine. */
export const withToken =
  (token: string): MiddlewareHandler =>
  async (c, next) => {
    if (await timingSafeEqual(token, c.req.query('token') ?? '')) return next();
    return c.req.path.startsWith('/api/') ? c.json(failure('unauthorized', NO_TOKEN), 401) : c.text(NO_TOKEN, 401);
  };

/** A path that leads to `target` once. It stands in for the token on a command line, which other users can read. */
export function ticketTo(target: string): { path: string; redeem: MiddlewareHandler } {
  const path = `/open/${randomBytes(24).toString('hex')}`;
  let used = false;
  const redeem: MiddlewareHandler = async (c, next) => {
    if (used || c.req.path !== path) return next();
    used = true;
    return c.redirect(target);
  };
  return { path, redeem };
}
