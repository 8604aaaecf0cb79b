import { randomUUID } from 'node:crypto';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Spec } from '../domain/spec.js';
import { namesIn, readRecord, writeOnce } from '../files/records.js';
import { removeTree } from '../files/trees.js';
import { withLock } from '../process/lock.js';
import { shownAs } from './contest.js';
import { digest, type Home } from './home.js';
import { RunFolder } from './run-folder.js';

// A task's lock is a chain of numbered records, each naming a run. The last one holds the lock until its custody
// is released. A chain is removed only as a whole, once all of its runs are gone.

type Key = Pick<Spec, 'commonDir'> & { task: { id: string } };

const chainOf = (home: Home, { task, commonDir }: Key): string =>
  home.path('tasks', digest(task.id), digest(commonDir));

function runsIn(home: Home, chain: string): RunFolder[] {
  const runs: RunFolder[] = [];
  for (;;) {
    const link = readRecord<{ run: string }>(join(chain, `${runs.length + 1}.json`));
    if (!link) return runs;
    runs.push(new RunFolder(home, link.run));
  }
}

/** Keeps a chain from being removed between an admission's counting of its links and the adding of one. */
const alone = <T>(home: Home, work: () => Promise<T>) => withLock(home.path('locks', 'tasks'), work);

/** Takes the lock for a run's task, unless `assertMayFollow` throws. Answers with whichever run holds it afterwards. */
export function takeTask(
  run: RunFolder,
  assertMayFollow: (earlier: RunFolder[]) => void = () => {},
): Promise<RunFolder> {
  const chain = chainOf(run.home, run.spec);
  return alone(run.home, async () => {
    for (;;) {
      const runs = runsIn(run.home, chain);
      const last = runs.at(-1);
      if (last?.has('spec') && last.custody !== 'released') return last;
      assertMayFollow(runs.map(shownAs));
      if (await writeOnce(join(chain, `${runs.length + 1}.json`), { run: run.id })) return run;
    }
  });
}

/** Removes the locks of the tasks that have no run left but those in `gone`. Answers with how many those were. */
export async function dropTaskLocks(home: Home, gone: Set<string>, dryRun: boolean): Promise<number> {
  let count = 0;
  for (const task of namesIn(home.path('tasks')).map((name) => home.path('tasks', name))) {
    const isSpent = () =>
      namesIn(task).every((repo) =>
        runsIn(home, join(task, repo)).every((run) => gone.has(run.id) || !run.has('spec')),
      );
    if (!isSpent()) continue;
    // Moved first: a chain that had lost only its first links would hide the rest.
    const doomed = home.path('tasks', `gone-${randomUUID()}`);
    if (!dryRun) await alone(home, async () => isSpent() && rename(task, doomed)).then(() => removeTree(doomed));
    count++;
  }
  return count;
}

/** The runs of one task in one repository that are still stored, oldest first. Rivals count as one. */
export const runsOfTask = (home: Home, key: Key): RunFolder[] =>
  runsIn(home, chainOf(home, key))
    .filter((run) => run.has('spec'))
    .map(shownAs);

/** The same, over all repositories. */
export function runsOfTaskId(home: Home, taskId: string): RunFolder[] {
  const dir = home.path('tasks', digest(taskId));
  return namesIn(dir)
    .flatMap((repo) => runsIn(home, join(dir, repo)))
    .filter((run) => run.has('spec'))
    .map(shownAs)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** False for a folder whose admission is under way, lost the lock, or was cut short. */
export const isAdmitted = (run: RunFolder): boolean =>
  run.has('spec') &&
  (run.has('outcome') || run.contest !== undefined || runsOfTask(run.home, run.spec).some(({ id }) => id === run.id));
