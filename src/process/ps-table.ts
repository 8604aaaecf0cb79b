import { spawnSync } from 'node:child_process';
import type { ProcessEntry, ProcessTable } from './table.js';

// The macOS ps does not tell sessions apart, so the process group stands in for the session.
const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((name) => ['-o', `${name}=`]);

/** The processes as `ps` lists them, for systems without /proc. */
export function psTable(boot = ask('sysctl', ['-n', 'kern.bootsessionuuid']).join()): ProcessTable {
  return {
    boot: () => boot,
    entry: (pid) => ask('ps', ['-p', String(pid), ...COLUMNS]).map(parseLine)[0],
    entries: (wanted = () => true) =>
      ask('ps', ['-A', ...COLUMNS])
        .map(parseLine)
        .filter(({ pid }) => wanted(pid)),
    marked(entries, { variable }) {
      const pids = ask('ps', ['axeww', '-o', 'pid=', '-o', 'command='])
        .filter((line) => line.includes(` ${variable}=`))
        .map((line) => Number.parseInt(line, 10));
      return entries.filter(({ pid }) => pids.includes(pid));
    },
    lastPid: () => undefined,
    kill: (pid, signal) => process.kill(pid, signal),
  };
}

function ask(program: string, args: string[]): string[] {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    // A start time must read the same to every process, whatever the user's language and time zone.
    env: { PATH: '/bin:/usr/bin:/usr/sbin', LC_ALL: 'C', TZ: 'UTC0' },
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
    timeout: 10_000,
  });
  if (error) throw error;
  // When no process matches, ps says nothing and exits with 1.
  if (status !== 0 && (status !== 1 || stderr)) throw new Error(`${program} failed: ${stderr.trim()}`);
  return stdout.split('\n').filter(Boolean);
}

function parseLine(line: string): ProcessEntry {
  const [pid, parent, group, state = '', ...date] = line.trim().split(/\s+/);
  const start = Date.parse(`${date.join(' ')} UTC`) / 1000;
  if (Number.isNaN(start)) throw new Error(`ps gave no start time in "${line}"`);
  return { pid: Number(pid), parent: Number(parent), session: Number(group), start, zombie: state.startsWith('Z') };
}
