// The walls on Linux: bubblewrap's namespaces.
import { lstatSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entryScript } from './entry.js';
import { loadLinux } from './library.js';
import { forwardPort, serveProxy } from './network.js';
import { holds, within } from './paths.js';
import type { Policy } from './policy.js';
import { directions, patiently, type Site } from './walls.js';

/** Far from the ports that projects' own tests listen on. */
const PROXY_PORT = 31_279;

/** Opens the ways out, and answers with the shell command that starts the sandbox. */
export async function onLinux(site: Site): Promise<string> {
  const { policy, scratch, tmp, onRefusal } = site;
  const { wrapCommandWithSandboxLinux } = await loadLinux();
  let proxyPort = PROXY_PORT;
  while (policy.ports.includes(proxyPort)) proxyPort++;
  const socketOf = (port: number) => join(scratch, `${port}.sock`);
  await Promise.all([
    serveProxy({ path: socketOf(proxyPort) }, { rules: policy, onRefusal }),
    ...policy.ports.map((port) => forwardPort(socketOf(port), port)),
  ]);
  const doors = [proxyPort, ...policy.ports].map((port) => ({ port, socket: socketOf(port) }));

  const write = [...policy.write, tmp];
  // The library mounts a readable folder over a writable one inside it, unless that is denied first.
  const covered = write.filter((path) => within(policy.read, path) && statSync(path).isDirectory());
  const wrap = () =>
    wrapCommandWithSandboxLinux({
      command: entryScript(policy, { doors, diesWithParent: true }),
      needsNetworkRestriction: true,
      readConfig: {
        denyOnly: ['/', ...policy.hide, ...covered, ...servicesIn(policy)],
        allowWithinDeny: [...policy.read, ...doors.map(({ socket }) => socket)],
      },
      writeConfig: { allowOnly: write, denyWithinAllow: [] },
      setEnvVars: directions(site, proxyPort),
      // Build tools and agents talk to themselves through Unix sockets. Those of other programs are out of sight.
      allowAllUnixSockets: true,
      // It would search this process's folder for dotfiles to protect. Nothing in a worktree needs that, and
      // with no program to start, it finds none.
      ripgrepConfig: { command: '' },
      bwrapPath: policy.programs.bwrap,
    });
  // The library has no option for this, and would leave a database's shared memory within reach.
  return (await patiently(wrap)).replace(' --new-session ', ' --unshare-ipc$&');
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
