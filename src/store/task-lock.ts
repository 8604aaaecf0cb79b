import { join } from 'node:path';
import type { Spec } from '../domain/spec.js';
import { namesIn, readRecord, writeOnce } from '../files/records.js';
import { digest, type Home } from './home.js';
import { RunFolder } from './run-folder.js';

// A task's lock is a chain of numbered records, each naming a run. The last one holds the lock until its custody
// is released. Nothing is ever unlinked, so there is no moment at which two runs could both take it.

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

/** Takes the lock for a run's task. Answers with whichever run holds it afterwards. */
export async function takeTask(run: RunFolder): Promise<RunFolder> {
  const chain = chainOf(run.home, run.spec);
  for (;;) {
    const runs = runsIn(run.home, chain);
    const last = runs.at(-1);
    if (last?.has('spec') && last.custody !== 'released') return last;
    if (await writeOnce(join(chain, `${runs.length + 1}.json`), { run: run.id })) return run;
  }
}

/** The runs of one task in one repository that are still stored, oldest first. */
export const runsOfTask = (home: Home, key: Key): RunFolder[] =>
  runsIn(home, chainOf(home, key)).filter((run) => run.has('spec'));

/** The same, over all repositories. */
export function runsOfTaskId(home: Home, taskId: string): RunFolder[] {
  const dir = home.path('tasks', digest(taskId));
  return namesIn(dir)
    .flatMap((repo) => runsIn(home, join(dir, repo)))
    .filter((run) => run.has('spec'))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** False for a folder whose admission is under way, lost the lock, or was cut short. */
export const isAdmitted = (run: RunFolder): boolean =>
  run.has('spec') && (run.has('outcome') || runsOfTask(run.home, run.spec).some(({ id }) => id === run.id));
