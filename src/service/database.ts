// The embedded Temporal's database. The runs' folders hold all that matters, so a new one can stand in for a bad one.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { messageOf } from '../domain/errors.js';
import { ifPresent, replaceFile } from '../files/records.js';
import { Home } from '../store/home.js';
import { unreleasedRuns } from '../store/runs.js';
import { askWorker } from '../store/start-requests.js';
import { endOfLog, serviceFile } from './daemon.js';
import type { OnNotice } from './options.js';
import { serverLog } from './server-record.js';

export const DATABASE = 'temporal.db';
const UNFINISHED = 'temporal.db.unfinished';
const SET_ASIDE = 'temporal.db.damaged';
const PARTS = ['', '-wal', '-shm'];

/** SQLite's words for a damaged file. Temporal repeats them in its log. */
const DAMAGE = /database disk image is malformed|file is not a database/;

/** True when the server has lately complained of its database. It then stays up, and fails or hangs on calls. */
export const reportsDamage = (home: string): boolean => DAMAGE.test(endOfLog(serverLog(home)));

/** Temporal makes its tables only where there is no file, so a first start that was cut short would spoil all others. */
const isFinished = (home: string) =>
  existsSync(serviceFile(home, DATABASE)) && !existsSync(serviceFile(home, UNFINISHED));

export const markFinished = (home: string): void => rmSync(serviceFile(home, UNFINISHED), { force: true });

/** What is wrong with the database, if anything. The caller holds the service's lock, and the server is down. */
export function findDamage(home: string): string | undefined {
  if (!isFinished(home)) return undefined;
  const file = serviceFile(home, DATABASE);
  // Required at run time, because the package finds its WebAssembly beside its own file.
  const sqlite: typeof import('node-sqlite3-wasm') = createRequire(import.meta.url)('node-sqlite3-wasm');
  let database: InstanceType<typeof sqlite.Database> | undefined;
  try {
    // The package's own lock, which a check that was killed leaves behind.
    rmSync(`${file}.lock`, { recursive: true, force: true });
    database = new sqlite.Database(file, { readOnly: true });
    // Only in this mode does the package read the write-ahead log.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    const check = reportsDamage(home) ? 'integrity_check' : 'quick_check';
    if (database.get(`PRAGMA ${check}(1)`)?.[check] !== 'ok') return 'some of its pages are corrupt';
    return database.get("SELECT 1 FROM sqlite_schema WHERE name = 'namespaces'") ? undefined : 'it has no tables';
  } catch (error) {
    // A file that cannot be opened, as on a full disk, may be whole.
    return DAMAGE.exec(messageOf(error))?.[0];
  } finally {
    database?.close();
  }
}

/** Leaves either a sound database, or none. True for none: the server will then make a new one. */
export async function prepareDatabase(home: string, onNotice?: OnNotice): Promise<boolean> {
  const [file, aside] = [serviceFile(home, DATABASE), serviceFile(home, SET_ASIDE)];
  const damage = findDamage(home);
  if (!damage && isFinished(home)) return false;
  // The new database knows none of their workflows. Started again, each skips the steps that its folder has.
  for (const run of unreleasedRuns(new Home({}, home))) await askWorker(run);
  await replaceFile(serviceFile(home, UNFINISHED), '');
  for (const part of PARTS) {
    rmSync((damage ? aside : file) + part, { force: true });
    if (damage) ifPresent(() => renameSync(file + part, aside + part));
  }
  if (damage) {
    onNotice?.(
      `Temporal's database was damaged (${damage}), so it was set aside as ${aside}. Runs resume from their folders. ` +
        'The Temporal UI has lost its history, and any Schedule of your own must be created again.',
    );
  }
  return true;
}
