import { type HeldSeat, RELEASE_SEAT } from '../domain/board-interface.js';
import type { Halt } from '../domain/objection.js';
import type { PhaseResult } from '../domain/workflow-interface.js';
import { postingReview } from '../run/delivery/posted-review.js';
import { setExam } from '../run/exam/examiner.js';
import { awaitEvidence } from '../run/landing/evidence.js';
import type { OpenRun } from '../run/open-run.js';
import { code } from '../run/phases/coding.js';
import { deliver } from '../run/phases/delivery.js';
import { judge } from '../run/phases/judge.js';
import { plan } from '../run/phases/planning.js';
import { preflight } from '../run/phases/preflight.js';
import { supervise } from '../run/phases/supervision.js';
import { verify } from '../run/phases/verification.js';
import { awaitChoice, followChosen, holdContest } from '../run/rivals/contest.js';
import type { Home } from '../store/home.js';
import { inTime } from '../temporal/timeouts.js';
import { ownWorkflowId } from './context.js';
import { asActivity } from './phase.js';
import type { AtRound, Host } from './types.js';

/** The workflow of a `gaffer settle --merge` that is still under way asks for these too. Its landing does all that is needed. */
const beforeDelivery = <At extends AtRound>(home: Home, phase: (run: OpenRun, at: At) => Promise<Halt | undefined>) =>
  asActivity<At>(home, async (run, at) => (run.spec.mode === 'merge' ? undefined : phase(run, at)));

/** The board's next coder need not wait for this one's work to be saved. If the signal fails, the workflow sends its own. */
function coding({ home, client, coders }: Host) {
  const free = async ({ board, round }: HeldSeat) => {
    const asker = { workflowId: ownWorkflowId(), round };
    await inTime(client, () => client.workflow.getHandle(board).signal(RELEASE_SEAT, asker));
    return true;
  };
  const activity = beforeDelivery<AtRound & { onGone(): void }>(home, (run, { round, onGone }) =>
    code(run, round, { most: coders, onGone }),
  );
  return async (at: AtRound): Promise<PhaseResult> => {
    let freed: Promise<boolean> | undefined;
    const onGone = () => {
      freed = at.seat && free(at.seat).catch(() => false);
    };
    return { ...(await activity({ ...at, onGone })), seatFreed: await freed };
  };
}

export const phaseActivities = (host: Host) => ({
  planning: asActivity<AtRound>(host.home, (run) => plan(run)),
  preflight: asActivity<AtRound>(host.home, (run) =>
    run.spec.mode === 'merge' ? awaitEvidence(run, run.spec.batch) : preflight(run),
  ),
  coding: coding(host),
  examination: asActivity<AtRound>(host.home, (run) => setExam(run)),
  supervision: asActivity<AtRound & { number: number }>(host.home, (run, at) => supervise(run, at.round, at.number)),
  verification: beforeDelivery(host.home, (run, { round }) => postingReview(run, verify(run, round))),
  judge: asActivity<AtRound>(host.home, (run, { round }) => postingReview(run, judge(run, round))),
  contest: asActivity<AtRound>(host.home, (run) => holdContest(run)),
  chosenRun: asActivity<AtRound>(host.home, (run) => followChosen(run)),
  choice: asActivity<AtRound>(host.home, (run, { round }) => awaitChoice(run, round)),
  delivery: asActivity<AtRound>(host.home, (run, { round }) => postingReview(run, deliver(run, round))),
});
