import type { Halt } from '../domain/objection.js';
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
import { asActivity } from './phase.js';
import type { AtRound, Host } from './types.js';

/** The workflow of a `gaffer settle --merge` that is still under way asks for these too. Its landing does all that is needed. */
const beforeDelivery = (home: Home, phase: (run: OpenRun, round: number) => Promise<Halt | undefined>) =>
  asActivity<AtRound>(home, async (run, { round }) => (run.spec.mode === 'merge' ? undefined : phase(run, round)));

export const phaseActivities = ({ home, coders }: Host) => ({
  planning: asActivity<AtRound>(home, (run) => plan(run)),
  preflight: asActivity<AtRound>(home, (run) =>
    run.spec.mode === 'merge' ? awaitEvidence(run, run.spec.batch) : preflight(run),
  ),
  coding: beforeDelivery(home, (run, round) => code(run, round, coders)),
  examination: asActivity<AtRound>(home, (run) => setExam(run)),
  supervision: asActivity<AtRound & { number: number }>(home, (run, at) => supervise(run, at.round, at.number)),
  verification: beforeDelivery(home, (run, round) => postingReview(run, verify(run, round))),
  judge: asActivity<AtRound>(home, (run, { round }) => postingReview(run, judge(run, round))),
  contest: asActivity<AtRound>(home, (run) => holdContest(run)),
  chosenRun: asActivity<AtRound>(home, (run) => followChosen(run)),
  choice: asActivity<AtRound>(home, (run, { round }) => awaitChoice(run, round)),
  delivery: asActivity<AtRound>(home, (run, { round }) => postingReview(run, deliver(run, round))),
});
