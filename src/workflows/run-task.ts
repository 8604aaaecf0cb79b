import { canAnswer } from '../domain/objection.js';
import type { Ending } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import type { RunTaskInput } from '../domain/workflow-interface.js';
import { withAdmission } from './admission.js';
import { Interruption } from './interruption.js';
import type { Phases } from './phases.js';
import { TaskRuns } from './task-runs.js';

/** Takes one task to its one outcome. */
export async function runTask(input: RunTaskInput): Promise<Run> {
  const interruption = new Interruption();
  return withAdmission(input, interruption, (ticket, progress, steering) => {
    const runs = new TaskRuns(input, ticket, { progress, steering, interruption });
    return interruption.guard({
      deadline: ticket.run.deadline,
      work: () => runs.through((run) => (ticket.mode === 'plan' ? run.plan() : work(run))),
      end: (ending) => runs.end(ending),
    });
  });
}

async function work(run: Phases): Promise<Ending> {
  if (run.isBatch) return run.merge();
  const settled = await run.preflight();
  if (settled) return settled.ending;
  if (run.holdsContest) return run.contest();

  for (let round = 1; ; round++) {
    const halt =
      (await run.code(round)) ??
      (await run.verify(round)) ??
      (await run.judge(round)) ??
      (await run.awaitChoice(round)) ??
      (await run.deliver(round));
    if (!canAnswer(halt, round, run.rounds)) return halt.ending;
  }
}
