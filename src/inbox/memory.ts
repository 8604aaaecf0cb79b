import { readRecord, replaceFile } from '../files/records.js';
import type { Home } from '../store/home.js';

/** What was found out about one branch of one repository. */
export interface LandingLook {
  commonDir: string;
  ref: string;
  tip: string;
  /** The runs whose work that tip holds. */
  landed: string[];
  /** The commits whose work it does not hold. */
  open: string[];
}

/** What earlier readings of the inbox learnt, so that the next opens few runs and asks git little. It may be lost. */
export interface Memory {
  /** The runs that will never be in the inbox again. */
  cleared: string[];
  looks: LandingLook[];
}

const fileOf = (home: Home): string => home.path('inbox.json');

export function recall(home: Home): Memory {
  try {
    const { cleared = [], looks = [] } = readRecord<Partial<Memory>>(fileOf(home)) ?? {};
    return { cleared: [...cleared], looks: [...looks] };
  } catch {
    return { cleared: [], looks: [] };
  }
}

/** The inbox can be read from a home that is full or read-only. */
export async function remember(home: Home, memory: Memory, before: Memory): Promise<void> {
  const text = JSON.stringify(memory);
  if (text !== JSON.stringify(before)) await replaceFile(fileOf(home), text).catch(() => {});
}
