import * as z from 'zod';
import { listOf, table, text, wholeNumber } from './fields.js';

const HOST = /^(\*$|(\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])(:|$)/i;

const host = text
  .trim()
  .regex(HOST, 'must be a host, such as "pypi.org", "*.npmjs.org" or "example.com:8443", and no URL.')
  .refine((name) => !LOOPBACK.test(name), 'is this machine. List its port in "ports" instead.');

const hosts = listOf(host);

const network = z
  .union([z.boolean(), z.string(), z.array(z.string())], { error: 'must be true, false or a list of hosts.' })
  .transform((value, context) => {
    if (typeof value === 'boolean') return value;
    // Checked apart from the union, which would hide what is wrong with a host.
    const { data = [], error } = hosts.safeParse(value);
    for (const { message, path } of error?.issues ?? []) context.addIssue({ code: 'custom', message, path });
    return data;
  });

// Nothing inside has the privilege to listen on a lower port.
const port = wholeNumber(1024).refine((number) => number < 2 ** 16, 'must be a port, 65535 or less.');
const path = text.refine((value) => !/^~[^/]|\*/.test(value), 'must be a file or a folder, without "*" or "~user".');
const variable = text.regex(/^[a-z_]\w*\*?$/i, 'must be the name of a variable, or the start of one followed by "*".');

const grants = table({
  network: network
    .default(true)
    .describe(
      'true: the internet, but no private address. false: none. Or a list of hosts, where "*" is the internet.',
    ),
  ports: listOf(port).describe("Ports of this machine's loopback, reachable inside under the same number."),
  read: listOf(path).describe('More files and folders to read.'),
  write: listOf(path).describe('More files and folders to write.'),
  env: listOf(variable).describe("Variables to let in, beyond the harmless ones and the agent's own."),
});

/** `true`, `false`, or a table, which also turns the sandbox on. Off, or left out, it is undefined. */
export const sandbox = z
  .preprocess((value) => (value === true ? {} : value === false ? undefined : value), grants.optional())
  .optional()
  .describe('Confines set-up, checks and agents. It is on unless this is false.');
