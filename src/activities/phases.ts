import { RELEASE_SEAT } from '../domain/board-interface.js';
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
const beforeDelivery = (home: Home, phase: (run: OpenRun, at: AtRound) => Promise<Halt | undefined>) =>
  asActivity<AtRound>(home, async (run, at) => (run.spec.mode === 'merge' ? undefined : phase(run, at)));

/** The board's next coder need not wait for this one's work to be saved. If the signal fails, the workflow sends its own. */
function coding({ home, client, coders }: Host) {
  const freed = new WeakMap<AtRound, Promise<boolean>>();
  const free = async ({ seat }: AtRound) => {
    if (!seat) return false;
    const asker = { workflowId: ownWorkflowId(), round: seat.round };
    await inTime(client, () => client.workflow.getHandle(seat.board).signal(RELEASE_SEAT, asker));
    return true;
  };
  const activity = beforeDelivery(home, (run, at) =>
    code(run, at.round, {
      most: coders,
      onGone: () =>
        freed.set(
          at,
          free(at).catch(() => false),
        ),
    }),
  );
  return async (at: AtRound): Promise<PhaseResult> => ({ ...(await activity(at)), seatFreed: await freed.get(at) });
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
