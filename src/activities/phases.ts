import { postingReview } from '../run/delivery/posted-review.js';
import { code } from '../run/phases/coding.js';
import { deliver } from '../run/phases/delivery.js';
import { judge } from '../run/phases/judge.js';
import { plan } from '../run/phases/planning.js';
import { preflight } from '../run/phases/preflight.js';
import { supervise } from '../run/phases/supervision.js';
import { verify } from '../run/phases/verification.js';
import { asActivity } from './phase.js';
import type { AtRound, Host } from './types.js';

export const phaseActivities = ({ home, coders }: Host) => ({
  planning: asActivity<AtRound>(home, (run) => plan(run)),
  preflight: asActivity<AtRound>(home, (run) => preflight(run)),
  coding: asActivity<AtRound>(home, (run, { round }) => code(run, round, coders)),
  supervision: asActivity<AtRound & { number: number }>(home, (run, at) => supervise(run, at.round, at.number)),
  verification: asActivity<AtRound>(home, (run, { round }) => postingReview(run, verify(run, round))),
  judge: asActivity<AtRound>(home, (run, { round }) => postingReview(run, judge(run, round))),
  delivery: asActivity<AtRound>(home, (run, { round }) => postingReview(run, deliver(run, round))),
});
