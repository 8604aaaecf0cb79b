import { canAnswer } from '../domain/objection.js';
import type { Ending } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import type { RunTaskInput } from '../domain/workflow-interface.js';
import { withAdmission } from './admission.js';
import { Interruption } from './interruption.js';
import { Phases } from './phases.js';

/** Takes one task to its one outcome. */
export async function runTask(input: RunTaskInput): Promise<Run> {
  const interruption = new Interruption();
  return withAdmission(input, interruption, (ticket, progress) => {
    const run = new Phases(ticket, progress);
    return interruption.guard({
      deadline: ticket.run.deadline,
      work: () => (ticket.mode === 'plan' ? run.plan() : work(run)),
      end: (ending) => run.end(ending),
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
