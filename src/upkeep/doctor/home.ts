import { randomUUID } from 'node:crypto';
import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../domain/errors.js';
import { plural } from '../../domain/text.js';
import type { Diagnosis } from '../../domain/upkeep.js';
import { nearestExisting } from '../../files/records.js';
import { retentionOf } from '../../run/ending/retention.js';
import type { Home } from '../../store/home.js';
import { unreleasedRuns } from '../../store/runs.js';
import { isAdmitted } from '../../store/task-lock.js';
import { about } from './diagnosis.js';

export async function examineHome({ dir }: Home): Promise<Diagnosis> {
  const { ok, warning, broken } = about('Home');
  const nearest = nearestExisting(dir);
  // Permission bits say nothing of a read-only mount or a quota.
  const probe = join(nearest, `.gaffer-doctor-${randomUUID()}`);
  try {
    await writeFile(probe, 'probe');
  } catch (error) {
    const cause = messageOf(error).replace(/, \w+( '.*')?$/, '');
    return broken(`${nearest} cannot be written: ${cause}.`, 'Make it writable, or set GAFFER_HOME to another folder.');
  } finally {
    await rm(probe, { force: true }).catch(() => {});
  }
  if (nearest !== dir) return ok(`${dir} will be made by the first run.`);
  const { mode } = await stat(dir);
  const fix = 'Give it mode 700 with chmod.';
  if (mode & 0o022) return broken(`Other users can write ${dir}, and so run code as you.`, fix);
  return mode & 0o077 ? warning(`Other users can look into ${dir}.`, fix) : ok(dir);
}

/** `server` is the one that this command uses, and `served` whether the home has a worker. */
export function examineRuns(home: Home, server: string, served: boolean): Diagnosis[] {
  const { ok, warning } = about('Runs');
  let active = 0;
  const troubles = unreleasedRuns(home).flatMap((run) => {
    const { warning, broken } = about(`Run ${run.id}`);
    try {
      if (run.custody === 'released' || !isAdmitted(run)) return [];
      if (run.custody === 'retained') {
        const { cause, fix } = retentionOf(run);
        return broken(`It still holds its worktree, so its task cannot run again. ${cause}`, fix);
      }
      if (run.spec.server !== server) {
        const fix = `Select that server again, or end the run with "gaffer stop ${run.id} --force".`;
        return warning(`It belongs to another Temporal server, ${run.spec.server}.`, fix);
      }
      active++;
      return [];
    } catch (error) {
      return warning(messageOf(error), `If the run is of no more use, delete ${run.dir}.`);
    }
  });
  if (active > 0 && !served) {
    return [warning(`${plural(active, 'run')} cannot continue without a worker.`, 'Run "gaffer up".'), ...troubles];
  }
  return troubles.length > 0 ? troubles : [ok(`${active} active.`)];
}
