import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { ifPresent } from '../files/records.js';

/** The TCP ports on which something of this machine listens. */
export function listeningPorts(platform = process.platform): number[] {
  if (platform === 'darwin') {
    const env = { PATH: `/usr/sbin:${process.env.PATH}` };
    const table = execFileSync('netstat', ['-an', '-p', 'tcp'], { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
    return [...new Set(table.match(/(?<=\.)\d+(?= +\*\.\* +LISTEN)/g))].map(Number);
  }
  const table = ['tcp', 'tcp6'].map((name) => ifPresent(() => readFileSync(`/proc/net/${name}`, 'utf8'))).join('');
  return [...table.matchAll(/:([\dA-F]{4}) \S+ 0A /g)].map(([, hex]) => Number(`0x${hex}`));
}
