// What `gaffer merge --verified` takes without being told.
import type { Spec } from '../../domain/spec.js';
import { some } from '../../domain/text.js';
import { isVerifiedWork, wasLanded } from '../../domain/work.js';
import { gitOf } from '../../git/repository.js';
import { wasEverOn } from '../../git/undone.js';
import { RunFolder } from '../../store/run-folder.js';
import { targetOf } from '../../store/succession.js';
import { readInbox } from '../../work/inbox.js';
import type { Works } from '../../work/works.js';
import type { Offered } from './draft.js';

/** The work of one repository that is ready for a merge, oldest first. */
export async function readyWork(works: Works, isOfRepo: (spec: Spec) => boolean): Promise<Offered[]> {
  const offered: Offered[] = [];
  for (const { kind, runId } of await readInbox(works, () => {})) {
    const run = kind === 'ready' && runId ? new RunFolder(works.home, runId) : undefined;
    if (run && isOfRepo(run.spec) && (await works.retriesOf(run)).isToMerge) offered.push({ run });
  }
  return offered;
}

/** Work that somebody took off its target again was not wanted there, however good its evidence. */
export async function verifiedAmong(works: Works, offered: Offered[], notice: (message: string) => void) {
  const [taken, unverified, undone]: [Offered[], string[], string[]] = [[], [], []];
  for (const { run: folder } of offered) {
    const { run, state } = await works.retriesOf(folder);
    if (state === 'landed') continue;
    if (!isVerifiedWork(run)) unverified.push(run.task.id);
    else if (wasLanded(run) || (await wasEverOn(gitOf(folder.spec, works.env), run.commit ?? '', targetOf(folder))))
      undone.push(run.task.id);
    else taken.push({ run: folder });
  }
  if (unverified.length > 0) notice(`Not verified, and so left for you to read: ${some(unverified, 20)}.`);
  if (undone.length > 0) notice(`Landed before and undone, and so left unless you name it: ${some(undone, 20)}.`);
  return taken;
}
