import type { InboxItem } from '../../domain/inbox.js';
import { keepFirst } from '../../files/records.js';
import { boardOf } from '../../store/board-folder.js';
import type { RunFolder } from '../../store/run-folder.js';
import { storedRun } from '../../store/runs.js';
import { staleness } from '../../store/succession.js';
import { isCleared, isOnTarget, itemOf } from '../inbox-item.js';
import type { OpenRun } from '../open-run.js';

/** What this run's end has put in the inbox, and no other run tells of: itself, and the work that it outdated or left. */
export async function newsOf(run: OpenRun): Promise<InboxItem[]> {
  const { folder, spec } = run;
  const outdatedBy = staleness();
  const stored = (ids: (string | null)[]) =>
    ids.flatMap((id) => storedRun(folder.home, id ?? '') ?? []).filter((it) => it.has('outcome'));
  const siblings = spec.retry ? stored([...(boardOf(folder)?.results.values() ?? [])].map(({ runId }) => runId)) : [];
  const others = [
    ...siblings.filter((it) => it.id !== spec.id && it.read('outcome')?.status === 'shipped' && outdatedBy(it)),
    ...stored(spec.mode === 'merge' ? spec.batch.map(({ runId }) => runId) : []).filter((it) => it.has('left')),
  ];

  const news: InboxItem[] = [];
  for (const owner of [...(wasStoppedByHand(folder) ? [] : [folder]), ...others]) {
    if (isCleared(owner) || (owner !== folder && (await isOnTarget(owner, run.git)))) continue;
    const item = itemOf(owner, outdatedBy);
    // Two retries may each outdate the same work.
    const { by } = await keepFirst(owner.path(`notified-${item.kind}.json`), { by: spec.id });
    if (by === spec.id) news.push(item);
  }
  return news;
}

const wasStoppedByHand = (run: RunFolder) => ['requested', 'forced'].includes(run.read('outcome')?.reason ?? '');
