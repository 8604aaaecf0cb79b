import {
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  condition,
  proxyLocalActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/types.js';
import { messageOf } from '../domain/errors.js';
import { blankRun } from '../domain/fold.js';
import { type Ending, ending } from '../domain/outcome.js';
import type { Run } from '../domain/run.js';
import {
  type OutcomeOf,
  type RawStart,
  type RunTaskInput,
  type Ticket,
  WORKFLOW_QUEUE,
} from '../domain/workflow-interface.js';
import { ownFailure } from './failures.js';
import { tell } from './grants.js';
import { activitiesOn, RunHost } from './host.js';
import { type Interruption, stopSignal } from './interruption.js';
import { Progress } from './progress.js';
import { seekAdmission } from './raw-start.js';
import { Steering } from './steering.js';

type Work = (ticket: Ticket, progress: Progress, steering: Steering) => Promise<Run>;

const { checkStart } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1 minute',
  summary: 'Check the input',
});

const FORGED = ending(
  'errored',
  'not_admitted',
  'No host issued this "admitted" ticket to this workflow. Start it with {"repo": …, "task": {"id": …, "prompt": …}}. If it was reset, "gaffer gc" may have removed its run.',
);

/** Does `work` for a run that a host has admitted, and for no other. Input that is not valid fails the workflow. */
export function withAdmission(input: RunTaskInput, interruption: Interruption, work: Work): Promise<Run> {
  const steering = new Steering();
  const workOn = (ticket: Ticket, progress: Progress) => workOnTicket(progress, () => work(ticket, progress, steering));
  return CancellationScope.nonCancellable(async () => {
    try {
      const checked = await checkStart(input);
      if (checked.kind === 'ticket') {
        const { admitted } = input as { admitted: Ticket };
        const progress = new Progress(admitted.run);
        steering.begin(admitted, progress);
        return await workOn(admitted, progress);
      }
      if (checked.kind === 'outcome') return await showOutcome(checked);
      const run = unadmitted(checked.kind === 'raw' ? { repo: checked.repo, task: checked.task } : {});
      const progress = new Progress(run);
      if (checked.kind !== 'raw') return turnAway(run, FORGED, progress);

      const answer = await seekAdmission(input as RawStart, checked.instead, { run, progress, interruption }).catch(
        (error) => {
          // Or the failed workflow would be listed as active for ever.
          turnAway(run, ending('errored', 'not_admitted', messageOf(ownFailure(error))), progress);
          throw error;
        },
      );
      if ('refused' in answer) return turnAway({ ...run, host: progress.current.host }, answer.refused, progress);
      const ticket = 'ticket' in answer ? answer.ticket : answer.joined;
      steering.begin(ticket, progress);
      progress.update(ticket.run);
      return await ('ticket' in answer ? workOn(ticket, progress) : join(ticket, progress, interruption));
    } catch (error) {
      throw ownFailure(error);
    } finally {
      await condition(allHandlersFinished);
    }
  });
}

async function workOnTicket(progress: Progress, work: () => Promise<Run>): Promise<Run> {
  try {
    return await work();
  } catch (error) {
    const failure = ownFailure(error);
    const disowned =
      failure instanceof ApplicationFailure && ['not_found', 'not_admitted'].includes(failure.type ?? '');
    if (disowned) return turnAway(unadmitted({}), FORGED, progress);
    throw error;
  }
}

/** Waits for the task's live run, which is another workflow's, and passes a stop on to it. */
async function join({ run, queue, failover }: Ticket, progress: Progress, interruption: Interruption): Promise<Run> {
  const message = `This start joined run ${run.id}, which had the task already. Its own settings were not used.`;
  progress.note('joined', message);
  void interruption.stopped.then(() => CancellationScope.nonCancellable(() => tell(run.workflowId, stopSignal)));
  const title = `Join run ${run.id}, which has this task`;
  // Work that can move is followed through its workflow, and from any host.
  const ended = failover
    ? await activitiesOn(WORKFLOW_QUEUE, { summary: title }).awaitWorkflow({ workflowId: run.workflowId })
    : await new RunHost(queue, (away) => progress.hostIsAway(away)).work(title, (on) => on.awaitRun({ id: run.id }));
  progress.update(ended);
  return { ...ended, warnings: [{ kind: 'joined', message }, ...ended.warnings] };
}

/** Has a run as its result and in its search attributes, where the run's own workflow was cut short. */
async function showOutcome({ id, queue }: OutcomeOf): Promise<Run> {
  const run = await new RunHost(queue, () => {}).work(`Read the outcome of run ${id}`, (on) => on.awaitRun({ id }));
  const progress = new Progress(run);
  progress.note('outcome', `This is how the run ended after its own workflow, ${run.workflowId}, was cut short.`);
  progress.update(run);
  return run;
}

/** What is shown of a start that has no run. It goes by its workflow's id. */
function unadmitted(known: Partial<Run>): Run {
  const { workflowId, startTime } = workflowInfo();
  return blankRun({ workflowId, repo: '', task: { id: '', title: '' }, startedAt: startTime.toISOString(), ...known });
}

function turnAway(run: Run, reason: Ending, progress: Progress): Run {
  const ended: Run = {
    ...run,
    phase: 'ended',
    state: 'failed',
    custody: 'released',
    outcome: { ...reason, at: new Date().toISOString() },
  };
  progress.update(ended);
  return ended;
}
