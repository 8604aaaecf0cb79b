// Tells what a sandbox refused. The proxy logs the hosts. For the rest the kernel keeps no log, so the launch's own
// complaints are held against what exists outside.
import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, join, relative, resolve } from 'node:path';
import { refusalOf } from '../domain/sandbox.js';
import { readBytes } from '../files/lines.js';
import { readRecord } from '../files/records.js';
import { launchFiles } from '../process/records.js';
import { entriesOf } from './failure.js';
import { listeningPorts } from './listening.js';
import { holds, Resolver, within } from './paths.js';
import { type Policy, type Refusal, wardenFiles } from './policy.js';

const TAIL_BYTES = 2 ** 18;
const LINE_LENGTH = 1000;
const MOST = 5;

const MISSING = /No such file|ENOENT|not found|not exist|cannot find|can't open|Directory nonexistent/i;
const READ_ONLY = /Read-only file system|EROFS/;
/** On macOS, whatever is refused. */
const FORBIDDEN = /Operation not permitted|EPERM/i;
const CREATING = /cannot (create|touch)|mkdir|line \d+: \/[^:]*: No such/;
const UNREACHABLE =
  /ECONNREFUSED|connect:? (EPERM|operation not)|connection (refused|error|failed)|(failed|unable|cannot|n't|not) (to )?connect|error sending/i;
/** A driver's last event. Agents word it as they like, and Claude Code names neither the cause nor the port. */
const NO_PROVIDER = '"result":"unavailable"';
const UNSET = /not set|unset|unbound|undefined|not defined|missing|required|KeyError|parameter null/i;
const PATH = /'(\/[^']+)'|"(\/[^"]+)"|(?<=: )(\/[^:]+)(?=: )|(?<![\w.:/])(\/[^\s'"`:,;()\\]+)/g;

/** Sentences that each name something refused, and the line that would allow it. */
export function denialsOf(dir: string): string[] {
  const policy = readRecord<Policy>(wardenFiles(dir).policy);
  if (!policy) return [];
  const { stdout, stderr } = launchFiles(dir);
  const output = [stdout, stderr].map((file) => readBytes(file, -TAIL_BYTES)).join('\n');
  // A driver's events are JSON, with the ends of lines escaped.
  const lines = output.split(/\n|\\n|":"/).map((line) => line.slice(0, LINE_LENGTH));
  const kinds = [
    entriesOf(dir).flatMap(({ refused }) => (refused ? ofHost(refused, policy) : [])),
    lines.flatMap((line) => ofPath(line, policy) ?? []),
    ofPorts(lines, policy, output.includes(NO_PROVIDER)),
    ofVariables(lines, policy),
  ];
  return kinds.flatMap((denials) => [...new Set(denials)].slice(0, MOST));
}

const ofPort = (port: number, { granted }: Policy) => refusalOf(`port ${port} of this machine`, granted, 'ports', port);

function ofHost({ host, port, isThisMachine }: Refusal, policy: Policy): string {
  if (!isThisMachine)
    return refusalOf(`a connection to ${host}`, policy.granted, 'network', isIPv6(host) ? `[${host}]` : host);
  if (/^(localhost|127\.[\d.]+|::1)$/.test(host)) return ofPort(port, policy);
  return `The sandbox refused a connection to ${host}, an address of this machine or its link. Only "ports" leads there.`;
}

function ofPath(line: string, policy: Policy): string | undefined {
  const isReadOnly = READ_ONLY.test(line);
  const isForbidden = FORBIDDEN.test(line);
  const named =
    (isReadOnly || isForbidden || MISSING.test(line)) && [...line.matchAll(PATH)].at(-1)?.slice(1).find(Boolean);
  if (!named) return undefined;
  const { inside, outside } = policy.home;
  const path = holds(inside, resolve(named)) ? join(outside, relative(inside, named)) : resolve(named);
  const isNew = !existsSync(path);
  // What is forbidden though it can be read, or is not there to read, was being written.
  const isWrite = isReadOnly || (isNew && CREATING.test(line)) || (isForbidden && (isNew || isReadable(path, policy)));
  const wanted = isNew && isWrite ? dirname(path) : path;
  const real = new Resolver(policy.write).real(wanted);
  // No advice is given that would open Gaffer's evidence, or the whole home.
  if (!real || within([...policy.gaffers, ...policy.write], real) || holds(real, outside)) return undefined;
  if (!isReadOnly && within(['/proc', '/dev', '/sys'], real)) return undefined;
  // A program that macOS will not start inside, such as ps, is forbidden too.
  if (isReadable(real, policy) && (!isWrite || (isForbidden && /\/s?bin\//.test(real)))) return undefined;
  const short = (it: string) => (holds(outside, it) ? join('~', relative(outside, it)) : it);
  const key = isWrite ? 'write' : 'read';
  return refusalOf(`to ${key} ${short(path)}`, policy.granted, key, short(wanted));
}

const isReadable = (path: string, { read, hide }: Policy): boolean =>
  read.some((folder) => holds(folder, path) && !hide.some((it) => holds(it, path) && !holds(it, folder)));

/** Ports that were complained of, and on which something listens outside. */
function ofPorts(lines: string[], policy: Policy, missesProvider: boolean): string[] {
  const complaints = lines.filter((line) => UNREACHABLE.test(line) || /^\S*: line \d+: \/dev\/tcp/.test(line));
  if (complaints.length === 0 && !missesProvider) return [];
  const named = complaints.flatMap((line) => line.match(/(?<=(?:[:/]|port[ =]))\d{4,5}\b/g) ?? []).map(Number);
  const listening = listeningPorts();
  return [...named, ...policy.providerPorts]
    .filter((port) => listening.includes(port) && !policy.ports.includes(port))
    .map((port) => ofPort(port, policy));
}

function ofVariables(lines: string[], policy: Policy): string[] {
  const words = new Set(lines.filter((line) => UNSET.test(line)).flatMap((line) => line.match(/\w{4,}/g) ?? []));
  return policy.withheld
    .filter((name) => words.has(name))
    .map((name) => refusalOf(`the variable ${name}`, policy.granted, 'env', name));
}
