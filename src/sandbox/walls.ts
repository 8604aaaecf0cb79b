// Has sandbox-runtime build a sandbox. Its SandboxManager takes up to 0.4 s to start, and lets /tmp/claude be written,
// so its parts are used here one by one.
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { generateProxyEnvVars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js';
import { entryScript } from './entry.js';
import { forwardPort, serveProxy } from './network.js';
import { holds, within } from './paths.js';
import type { Policy, WardenNote } from './policy.js';

export interface Site {
  policy: Policy;
  /** An empty folder with a short path, as Unix sockets need. */
  scratch: string;
  onRefusal: (refused: WardenNote['refused']) => void;
}

/** Far from the ports that projects' own tests listen on. */
const PROXY_PORT = 31_279;
const TRIES = 3;

/** Opens the ways out, and answers with the shell command that starts the sandbox. */
export function buildWalls(site: Site): Promise<string> {
  mkdirSync(join(site.scratch, 'tmp'));
  return process.platform === 'darwin' ? onMacOS(site) : onLinux(site);
}

async function onLinux({ policy, scratch, onRefusal }: Site): Promise<string> {
  const { wrapCommandWithSandboxLinux } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js'
  );
  let proxyPort = PROXY_PORT;
  while (policy.ports.includes(proxyPort)) proxyPort++;
  const socketOf = (port: number) => join(scratch, `${port}.sock`);
  await Promise.all([
    serveProxy({ path: socketOf(proxyPort) }, { network: policy.network, onRefusal }),
    ...policy.ports.map((port) => forwardPort(socketOf(port), port)),
  ]);
  const doors = [proxyPort, ...policy.ports].map((port) => ({ port, socket: socketOf(port) }));

  const write = [...policy.write, join(scratch, 'tmp')];
  // The library mounts a readable folder over a writable one inside it, unless that is denied first.
  const covered = write.filter((path) => within(policy.read, path) && statSync(path).isDirectory());
  const wrap = () =>
    wrapCommandWithSandboxLinux({
      command: entryScript(policy, doors),
      needsNetworkRestriction: true,
      readConfig: {
        denyOnly: ['/', ...policy.hide, ...covered, ...servicesIn(policy)],
        allowWithinDeny: [...policy.read, ...doors.map(({ socket }) => socket)],
      },
      writeConfig: { allowOnly: write, denyWithinAllow: [] },
      setEnvVars: { ...proxyVariables(proxyPort, policy), TMPDIR: join(scratch, 'tmp') },
      // Build tools and agents talk to themselves through Unix sockets. Those of other programs are out of sight.
      allowAllUnixSockets: true,
      // It would search this process's folder for dotfiles to protect. Nothing in a worktree needs that.
      ripgrepConfig: { command: 'true' },
      bwrapPath: policy.programs.bwrap,
    });
  // The library gives `which` one second to find bash, and a busy machine can take longer.
  for (let tries = 1; ; tries++) {
    try {
      // The library has no option for this, and would leave a database's shared memory within reach.
      return (await wrap()).replace(' --new-session ', ' --unshare-ipc$&');
    } catch (error) {
      if (tries === TRIES) throw error;
    }
  }
}

/** A socket can be connected to through a read-only mount. One that was granted by its own path is meant. */
function servicesIn({ read }: Policy): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? [];
  return [...new Set(paths)].filter(
    (path) => !read.includes(path) && read.some((folder) => holds(folder, path)) && isSocket(path),
  );
}

function isSocket(path: string): boolean {
  try {
    return lstatSync(path).isSocket();
  } catch {
    return false;
  }
}

function proxyVariables(port: number, { home }: Policy): Record<string, string> {
  const variables = generateProxyEnvVars(port, undefined, undefined, undefined, true).map((line) => line.split('='));
  // Java heeds neither those variables nor HOME.
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(variables),
    NO_PROXY: 'localhost,127.0.0.1,::1,0.0.0.0',
    no_proxy: 'localhost,127.0.0.1,::1,0.0.0.0',
    JAVA_TOOL_OPTIONS: `${java.join(' ')} -Daether.connector.http.useSystemProperties=true -Duser.home="${home.inside}"`,
  };
}

/** macOS has one loopback for all, so it stays closed but for the proxy. */
async function onMacOS({ policy, scratch, onRefusal }: Site): Promise<string> {
  const { wrapCommandWithSandboxMacOS } = await import(
    '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js'
  );
  if (policy.ports.length > 0) throw new Error('On macOS the sandbox cannot forward ports. Remove "ports".');
  const token = randomUUID();
  const proxy = await serveProxy({ host: '127.0.0.1', port: 0 }, { network: policy.network, onRefusal, token });
  const write = [...policy.write, join(scratch, 'tmp')];
  return wrapCommandWithSandboxMacOS({
    command: `export TMPDIR=${join(scratch, 'tmp')}\n${entryScript(policy, [])}`,
    needsNetworkRestriction: true,
    httpProxyPort: (proxy.address() as AddressInfo).port,
    proxyAuthToken: token,
    readConfig: {
      denyOnly: ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', ...policy.hide],
      allowWithinDeny: [...policy.read, ...write],
    },
    writeConfig: { allowOnly: [...write, '/dev/null', '/dev/stdout', '/dev/stderr'], denyWithinAllow: [] },
    allowUnixSockets: write,
    allowGitConfig: true,
    allowPty: true,
  });
}
