import type { LeftWork } from '../../domain/merge.js';
import { shellLine } from '../../domain/text.js';
import type { RunFolder } from '../../store/run-folder.js';
import type { Works } from '../../work/works.js';

export type Unmerged = Pick<LeftWork, 'message' | 'log'> & { run: RunFolder; next?: string[] };

/** Gives each piece of work that a merge left the command that moves it on. What only needs another merge shares one. */
export async function leftWork(works: Works, unmerged: Unmerged[], flags: string[] = []): Promise<LeftWork[]> {
  const steps = await Promise.all(unmerged.map(async ({ run, next }) => next ?? (await works.retriesOf(run)).next));
  const names = new Set(steps.filter(([, verb]) => verb === 'merge').flatMap((step) => step.slice(2)));
  return unmerged.map(({ run, next: _, ...why }, at) => {
    const step = steps[at] ?? [];
    const next = step[1] === 'merge' ? ['gaffer', 'merge', ...names, ...flags] : step;
    return { taskId: run.spec.task.id, runId: run.id, ...why, next: shellLine(...next) };
  });
}
