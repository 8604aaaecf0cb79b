import { randomUUID } from 'node:crypto';
import type { Wait } from '../domain/events.js';
import { type Pool, Slot } from '../store/slots.js';
import type { OpenRun } from './open-run.js';

interface SlotRequest {
  pool: Pool;
  size: number;
  wait: Omit<Wait, 'until'>;
}

/** Does `work` in one of a pool's places. If `work` throws, its process may live on, so the place stays the run's. */
export async function withSlot<T>(run: OpenRun, { pool, size, wait }: SlotRequest, work: () => Promise<T>): Promise<T> {
  const slot = new Slot(run.folder, pool);
  run.assertOpen();
  if (slot.tryTake(size) === undefined) {
    beginWait(run, { ...wait, until: null });
    await slot.take(size, run.signal);
  }
  endWait(run, wait.reason);
  const result = await work();
  await slot.release();
  return result;
}

function currentWait(run: OpenRun) {
  const last = run.events.all().findLast(({ type }) => type.startsWith('wait.') || type === 'phase.started');
  return last?.type === 'wait.started' ? last : undefined;
}

/** Shows why the run is waiting, unless it shows that already. */
export function beginWait(run: OpenRun, wait: Wait): void {
  const current = currentWait(run);
  if (current?.message !== wait.message) run.record({ type: 'wait.started', ...wait }, randomUUID());
}

export function endWait(run: OpenRun, reason: Wait['reason']): void {
  if (currentWait(run)?.reason === reason) run.record({ type: 'wait.finished' }, randomUUID());
}
