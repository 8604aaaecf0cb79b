import { appendLine } from '../files/lines.js';
import { removeTree } from '../files/trees.js';
import { Descendants } from './descendants.js';
import type { DiskGuard } from './disk.js';
import { probe } from './identity.js';
import { limitOutput } from './output.js';
import { type Claim, type Exit, launchFiles, note, type Result, readJournal, recordExit } from './records.js';
import type { Relay } from './relay.js';
import type { ProcessTable } from './table.js';
import { awaitAbsence, terminate } from './terminate.js';

export interface Conclusion {
  dir: string;
  claim: Claim;
  descendants: Descendants;
  result: Result;
  relay?: Relay;
  disk?: DiskGuard;
  /** When any grace is over, in epoch milliseconds. */
  killAt?: number;
  signal?: AbortSignal;
}

/** A launch's processes. Each one found goes into the journal, for whoever may have to take over. */
export const descendantsOf = (dir: string, claim: Claim, table: ProcessTable): Descendants =>
  new Descendants(claim.keeper, claim.marker, table, (descendant) => note(dir, { descendant }));

/** Ends what is left of a launch, and only then records its exit. Run by the keeper, or in a dead keeper's place. */
export async function conclude(ending: Conclusion): Promise<Exit> {
  const { dir, claim, descendants, disk, signal } = ending;
  let { result } = ending;
  const isFilling = result.kind === 'ended' && result.cause === 'disk';
  // In its grace, it would fill the rest.
  const killAt = isFilling ? Date.now() : (ending.killAt ?? Number.POSITIVE_INFINITY);
  // Half of a short bound is kept for SIGTERM.
  if (claim.cancelThroughInbox) await cancel(ending, Math.min(claim.graceMs, (killAt - Date.now()) / 2));
  const walls = readJournal(dir).flatMap(({ wall }) => wall ?? []);
  await terminate(descendants, Math.min(Date.now() + claim.graceMs, killAt), signal, walls);
  // A quick writer fills the disk, and exits, between two looks.
  if (isFilling || disk?.isFilled({ isLastLook: true }))
    result = { kind: 'ended', cause: 'disk', removed: disk?.makeRoom() };
  // A folder that cannot be removed must not keep the exit from being recorded.
  if (claim.scratch) await removeTree(claim.scratch).catch(() => {});
  ending.relay?.drain();
  const overflowed = limitOutput(dir, claim.outputLimit) > claim.outputLimit && result.kind !== 'ended';
  return recordExit(dir, claim, overflowed ? { kind: 'ended', cause: 'output_limit' } : result);
}

async function cancel({ dir, descendants, signal }: Conclusion, graceMs: number): Promise<void> {
  const main = readJournal(dir).find((line) => line.main)?.main;
  if (!main || probe(main, descendants.table) !== 'present') return;
  try {
    // Once the process is gone, nothing shows who its children were.
    descendants.sample();
    appendLine(launchFiles(dir).inbox, { cancel: true });
  } catch {
    // Signals work even on a full disk.
    return;
  }
  await awaitAbsence([main], Date.now() + graceMs, descendants.table, signal);
}
