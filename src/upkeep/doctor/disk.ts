import { statfs } from 'node:fs/promises';
import type { Diagnosis } from '../../domain/upkeep.js';
import { nearestExisting } from '../../files/records.js';
import { about } from './diagnosis.js';

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const TOO_LITTLE = 100 * MIB;

const FIXES = {
  home: 'Make room ("gaffer gc" removes old runs), or set GAFFER_HOME to another folder.',
  repository: 'Make room there: work is saved as commits.',
};

export async function examineDisk(of: keyof typeof FIXES, dir: string): Promise<Diagnosis> {
  const { ok, warning, broken } = about('Disk');
  const { bavail, bsize } = await statfs(nearestExisting(dir));
  const free = bavail * bsize;
  const size = free < GIB ? `${Math.floor(free / MIB)} MiB` : `${(free / GIB).toFixed(1)} GiB`;
  const message = `${size} free in the ${of}.`;
  return free >= GIB ? ok(message) : (free < TOO_LITTLE ? broken : warning)(message, FIXES[of]);
}
