import type { InboxItem } from '../../domain/inbox.js';
import { keepFirst } from '../../files/records.js';
import { boardOf } from '../../store/board-folder.js';
import { shownAs } from '../../store/contest.js';
import type { RunFolder } from '../../store/run-folder.js';
import { storedRun } from '../../store/runs.js';
import { hasShipped } from '../../store/succession.js';
import { itemsOf } from '../../work/inbox.js';
import { Works } from '../../work/works.js';
import type { OpenRun } from '../open-run.js';

/** What this run's end has put in the inbox, and no other run tells of: itself, and the work that it outdated or left. */
export async function newsOf(run: OpenRun): Promise<InboxItem[]> {
  const folder = shownAs(run.folder);
  const { spec } = folder;
  const works = new Works(folder.home, run.env);
  const results = spec.retry ? [...(boardOf(folder)?.results.values() ?? [])] : [];
  const others = (spec.mode === 'merge' ? spec.batch : results)
    .flatMap(({ runId }) => storedRun(folder.home, runId ?? '') ?? [])
    .filter((it) => it.id !== spec.id && it.has('spec') && hasShipped(it));

  const news: InboxItem[] = [];
  for (const owner of [...(wasStoppedByHand(folder) ? [] : [folder]), ...others]) {
    const [item] = await itemsOf(works, owner);
    if (!item || (owner !== folder && item.kind === 'ready')) continue;
    // Two retries may each outdate the same work.
    const { by } = await keepFirst(owner.path(`notified-${item.kind}.json`), { by: spec.id });
    if (by === spec.id) news.push(item);
  }
  return news;
}

const wasStoppedByHand = (run: RunFolder) => ['requested', 'forced'].includes(run.read('outcome')?.reason ?? '');
