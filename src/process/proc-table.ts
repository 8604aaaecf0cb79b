import { readdirSync, readFileSync } from 'node:fs';
import { codeOf } from '../domain/errors.js';
import type { Marker, ProcessEntry, ProcessTable } from './table.js';

const GONE = ['ENOENT', 'ESRCH'];
const GONE_OR_PRIVATE = [...GONE, 'EACCES', 'EPERM'];

/** Linux's processes, read from /proc. */
export function procTable(): ProcessTable {
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return {
    boot: () => boot,
    entry: (pid) => parseStat(read(pid, 'stat', GONE)),
    entries: (wanted = () => true) =>
      readdirSync('/proc')
        .map(Number)
        .filter((pid) => pid > 0 && wanted(pid))
        .flatMap((pid) => parseStat(read(pid, 'stat', GONE_OR_PRIVATE)) ?? []),
    marked: (entries, marker) => entries.filter(({ pid }) => carries(pid, marker)),
    lastPid: () => Number(readFileSync('/proc/loadavg', 'utf8').split(' ')[4]) || undefined,
    kill: (pid, signal) => process.kill(pid, signal),
  };
}

function read(pid: number, file: string, excused: unknown[]): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (excused.includes(codeOf(error))) return '';
    throw error;
  }
}

function parseStat(stat: string): ProcessEntry | undefined {
  if (!stat) return undefined;
  // The program's name comes second, in brackets, and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    pid: Number.parseInt(stat, 10),
    parent: Number(fields[1]),
    session: Number(fields[3]),
    start: Number(fields[19]),
    // A process shows as a zombie once its first thread has ended, though other threads may still run.
    zombie: (fields[0] === 'Z' || fields[0] === 'X') && Number(fields[17]) <= 1,
  };
}

function carries(pid: number, { variable, limit }: Marker): boolean {
  if (limit !== undefined && read(pid, 'limits', GONE_OR_PRIVATE).includes(` ${limit} `)) return true;
  return `\0${read(pid, 'environ', GONE_OR_PRIVATE)}`.includes(`\0${variable}=`);
}
