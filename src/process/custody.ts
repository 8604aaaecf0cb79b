import { GafferError } from '../domain/errors.js';
import { changes, until as found } from '../files/watch.js';
import { type Conclusion, conclude, descendantsOf } from './conclude.js';
import { probe, signal } from './identity.js';
import {
  type Claim,
  custodyDir,
  END_SIGNAL,
  type Exit,
  note,
  notedResult,
  readClaim,
  readExit,
  readJournal,
} from './records.js';
import { type ProcessTable, systemTable } from './table.js';
import { awaitAbsence, KILL_MS, unproven } from './terminate.js';

/** How long a keeper gets to show that it has heard a request. */
const RESPONSE_MS = 2000;

/** An exit is seen at once. This only bounds how long a keeper's death goes unnoticed. */
const PROBE_MS = 2000;

/** The part of an ending's bound that is kept for SIGKILL and the proof. */
const RESERVE_MS = 500;

/** Waits for a claimed launch's exit, and stands in for its keeper if that dies. Aborting only lets go. */
export function awaitExit(
  dir: string,
  { signal, table = systemTable() }: { signal?: AbortSignal; table?: ProcessTable } = {},
): Promise<Exit> {
  const look = () => {
    const claim = readClaim(dir);
    if (!claim) throw new GafferError('not_found', `There is no launch in ${dir}. Was the folder removed?`);
    return probe(claim.keeper, table) === 'absent' ? takeOver(dir, claim, table, { signal }) : undefined;
  };
  return found(custodyDir(dir), () => readExit(dir) ?? look(), { signal, everyMs: PROBE_MS });
}

/**
 * Ends a launch and proves its processes gone, cutting their grace short to be done by `until`. Undefined for a launch
 * that was never claimed: only its fence keeps that from starting later.
 */
export async function endLaunch(
  dir: string,
  { until, table = systemTable() }: { until: number; table?: ProcessTable },
): Promise<Exit | undefined> {
  const claim = readClaim(dir);
  if (!claim) return undefined;
  const killAt = until - RESERVE_MS;
  const exit = readExit(dir) ?? (await askKeeper(dir, claim, table, killAt));
  if (exit) return exit;

  // Noted first, so that an observer who sees the keeper die does not record a loss.
  if (probe(claim.keeper, table) !== 'unknown') note(dir, { result: { kind: 'ended', cause: 'requested' } });
  // A keeper that is merely stuck could still start its process.
  signal(claim.keeper, 'SIGKILL', table);
  if (!(await awaitAbsence([claim.keeper], Date.now() + KILL_MS, table))) throw unproven([claim.keeper]);
  return takeOver(dir, claim, table, { killAt });
}

/** Throws if a launch's keeper can be shown neither to be there nor to be gone. */
export function proveKeeper(dir: string, table: ProcessTable = systemTable()): void {
  const claim = readExit(dir) ? undefined : readClaim(dir);
  if (claim && probe(claim.keeper, table) === 'unknown') throw unproven([claim.keeper]);
}

/** Undefined when the keeper is dead, deaf or too slow. */
async function askKeeper(dir: string, claim: Claim, table: ProcessTable, killAt: number): Promise<Exit | undefined> {
  const askedAt = Date.now();
  let asked = false;
  note(dir, { asked: true });
  for await (const _ of changes(custodyDir(dir), { everyMs: 50 })) {
    const patience = RESPONSE_MS + (notedResult(dir) ? 2 * claim.graceMs : 0);
    const late = Date.now() >= Math.min(killAt, askedAt + patience);
    if (late || readExit(dir) || probe(claim.keeper, table) === 'absent') break;
    if (!asked) asked = signal(claim.keeper, END_SIGNAL, table);
  }
  return readExit(dir);
}

/** Finishes the work of a keeper that is proved gone. */
async function takeOver(
  dir: string,
  claim: Claim,
  table: ProcessTable,
  bounds: Pick<Conclusion, 'killAt' | 'signal'>,
): Promise<Exit> {
  // Writing it may have been the keeper's last act.
  const exit = readExit(dir);
  if (exit) return exit;
  const descendants = descendantsOf(dir, claim, table);
  for (const identity of readJournal(dir).flatMap((line) => line.main ?? line.descendant ?? []))
    descendants.add(identity);
  return conclude({ dir, claim, descendants, result: notedResult(dir) ?? { kind: 'lost' }, ...bounds });
}
