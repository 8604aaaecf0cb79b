// The walls on macOS: a profile for sandbox-exec. In a profile, the last rule that matches wins.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { entryScript } from './entry.js';
import { javaProxyAgent, loadMacOS, quote } from './library.js';
import { listeningPorts } from './listening.js';
import { serveProxy } from './network.js';
import { directions, patiently, type Site } from './walls.js';

const PRIVATE = ['/Users', '/Volumes', '/private/tmp', '/private/var/folders'];
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];

/** Where the library's profile has ended its rules for the network and for reading. */
const AFTER_READING = '\n; File write\n';

/** Opens the way out, and answers with the shell command that starts the sandbox. */
export async function onMacOS(site: Site): Promise<string> {
  const { policy, scratch, tmp, onRefusal } = site;
  const write = [...policy.write, tmp];
  const pattern = write.find((path) => /[*?[\]]/.test(path));
  if (pattern) throw new Error(`On macOS the sandbox cannot write to a path with *, ? or brackets: ${pattern}`);
  const services = listeningPorts('darwin').filter((port) => !policy.ports.includes(port));
  const token = randomUUID();
  const proxy = await serveProxy({ host: '127.0.0.1', port: 0 }, { rules: policy, onRefusal, token });
  const { port } = proxy.address() as AddressInfo;

  // The library forbids writing .vscode, .idea and the like anywhere below the current folder.
  mkdirSync(join(scratch, 'empty'));
  process.chdir(join(scratch, 'empty'));

  const jar = javaProxyAgent();
  const variables = directions(site, port, token);
  // Java's sockets for both IP versions do not count as being on localhost.
  variables.JAVA_TOOL_OPTIONS += ` -Djava.net.preferIPv4Stack=true "-javaagent:${jar}"`;
  const exports = quote(['export', ...Object.entries(variables).map(([name, value]) => `${name}=${value}`)]);
  const hide = [...PRIVATE, ...policy.hide];
  const { wrapCommandWithSandboxMacOS } = await loadMacOS();
  const command = await patiently(() =>
    wrapCommandWithSandboxMacOS({
      command: `${exports}\n${entryScript(policy, { doors: [], diesWithParent: false })}`,
      needsNetworkRestriction: true,
      httpProxyPort: port,
      allowLocalBinding: true,
      // Go asks trustd whether a certificate is good.
      enableWeakerNetworkIsolation: true,
      readConfig: { denyOnly: hide },
      writeConfig: { allowOnly: [...write, ...DEVICES], denyWithinAllow: [] },
      allowUnixSockets: write,
      allowGitConfig: true,
      allowPty: true,
    }),
  );
  const rules = [
    // All share one loopback. Tests may use it, but not what already listens there.
    ...services.map((service) => `(deny network-outbound (remote ip "*:${service}"))`),
    ...readingRules(hide, [...policy.read, ...write, jar]),
  ];
  if (!command.includes(AFTER_READING)) throw new Error("sandbox-runtime's profile is not as expected.");
  // The profile stands in single quotes.
  return command.replace(AFTER_READING, () => `\n${quote([rules.join('\n')]).slice(1, -1)}${AFTER_READING}`);
}

/** The library cannot open a folder that lies in a hidden one that lies in an open one, as with `read = ["~"]`. */
function readingRules(hide: string[], open: string[]): string[] {
  const rules = [...open.map((path) => ({ path, action: 'allow' })), ...hide.map((path) => ({ path, action: 'deny' }))];
  return [
    ...rules
      .sort((a, b) => a.path.length - b.path.length)
      .map(({ path, action }) => `(${action} file-read* (subpath ${JSON.stringify(path)}))`),
    // The way to an open folder leads through hidden ones, and through version managers' links.
    '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK))',
  ];
}
