// What a candidate's proof comes to: a line for people, and perhaps an objection.
import { noRegressionTestFeedback, testsChangedFeedback } from '../../agents/prompts/evidence.js';
import { withUnseenTests } from '../../domain/exam/exam.js';
import type { Review } from '../../domain/findings.js';
import { coveredBy } from '../../domain/globs.js';
import type { Objection } from '../../domain/objection.js';
import { ending } from '../../domain/outcome.js';
import { filesOf, unaccounted, type Warrant, waiversOf } from '../../domain/proof/accounting.js';
import type { Loss } from '../../domain/proof/losses.js';
import { isVacuous } from '../../domain/proof/measured.js';
import { describeStray } from '../../domain/proof/strays.js';
import { aboutNewTests, describeLosses, proofOf } from '../../domain/proof/wording.js';
import { NO_DESCRIPTION } from '../../domain/task.js';
import { short, some } from '../../domain/text.js';
import { digest } from '../../store/home.js';
import { withLog } from '../checks/command.js';
import { examIn, hiddenIn } from '../exam/standing.js';
import type { OpenRun } from '../open-run.js';
import { isRestored, madeIn, requireCandidate } from '../rounds.js';
import type { Proved } from '../steps.js';
import { tryMutants } from './mutants.js';
import { prove } from './prove.js';
import { testingChecks } from './testing-checks.js';

/** Proves a candidate whose checks have passed. Answers with an objection that no reviewer could lift. */
export async function holdToProof(run: OpenRun, round: number): Promise<Objection | undefined> {
  const { task, config } = run;
  if (config.proof === 'off' && !task.regression_test) return undefined;
  if (testingChecks(run).length === 0) {
    return task.regression_test ? noRegressionTest('No blocking check is configured that could run one.') : undefined;
  }

  const proved = await run.once(`${round}.proof`, () => prove(run, round));
  announce(run, round);
  const { result } = proved.newTests;
  const isMended = proved.code?.redCheck !== undefined;
  if (isVacuous(proved) && !isMended)
    run.warn({
      kind: 'tests_vacuous',
      message: `No test shows what the change of round ${round} does. ${aboutNewTests(proved)}`,
    });
  if (task.regression_test && result !== 'failed' && result !== 'unloadable')
    return noRegressionTest(aboutNewTests(proved));
  const skipped = proved.code?.skipped ?? [];
  if (task.regression_test && result === 'unloadable' && skipped.length > 0)
    return noRegressionTest(`These are not seen to pass on the change: ${some(skipped)}.`);
  return config.reviewers.length === 0 ? accountForTests(run, round, []) : undefined;
}

/** Undefined with `proof = "off"`, even where a regression test had to be looked for. */
export function provedIn(run: OpenRun, round: number): Proved | undefined {
  return run.config.proof === 'off' ? undefined : run.stored(`${madeIn(run, round)}.proof`);
}

const warrantOf = (run: OpenRun, reviews: Review[]): Warrant => ({
  changesTests: run.task.changes_tests ?? [],
  task: textsOfTask(run),
  reviews,
  accepted: run.spec.retry?.accepted,
});

/** The losses of a round that nobody accounts for. */
export const lossesIn = (run: OpenRun, round: number, reviews: Review[]): Loss[] =>
  unaccounted(provedIn(run, round)?.losses ?? [], warrantOf(run, reviews));

/** All that a person has asked of the run. */
export function textsOfTask(run: OpenRun): string[] {
  const steers = run.events.of('steer.delivered').flatMap(({ from, text }) => (from === 'user' ? text : []));
  return hasTask(run) ? [run.task.title, run.task.prompt, ...(run.spec.retry?.guidance ?? []), ...steers] : [];
}

export const hasTask = ({ spec, task }: OpenRun): boolean =>
  task.prompt !== NO_DESCRIPTION || Boolean(spec.retry?.guidance.length);

/** The losses that keep a round from shipping. */
export const forbiddenLosses = (run: OpenRun, round: number, reviews: Review[]): Loss[] =>
  run.config.proof === 'strict' && hasTask(run) ? lossesIn(run, round, reviews) : [];

/** Under `strict`, the objection to the losses that are left once the reviewers have spoken. */
export function accountForTests(run: OpenRun, round: number, reviews: Review[]): Objection | undefined {
  const proved = provedIn(run, round);
  if (!proved) return undefined;
  announce(run, round, reviews);
  const losses = forbiddenLosses(run, round, reviews);
  if (losses.length === 0) return undefined;
  return {
    ending: ending('rejected', 'tests_changed', describeUnaccounted(run, losses)),
    feedback: testsChangedFeedback(losses, proved.failed.map(withLog)),
  };
}

/** Why the work that is being delivered cannot be called verified, if it cannot. */
export function doubtOnTests(run: OpenRun): string | undefined {
  const round = run.events.of('phase.started').at(-1)?.round ?? 1;
  const losses = lossesIn(run, round, run.stored(`${round}.judgement`)?.reviews ?? []);
  return losses.length > 0 ? describeUnaccounted(run, losses) : undefined;
}

function describeUnaccounted({ task, spec, config }: OpenRun, losses: Loss[]): string {
  const isListed = coveredBy(task.changes_tests ?? []);
  const files = filesOf(losses).filter((file) => !isListed(file));
  const accept = spec.mode === 'task' && config.proof === 'strict' ? ` Or approve it: gaffer accept ${spec.id}` : '';
  return `${describeLosses(losses)} If that is meant, put ${some(files)} in the task's changes_tests.${accept}`;
}

const mutantsStep = (run: OpenRun, round: number) =>
  `${round}.${short(requireCandidate(run, round).commit)}.mutants` as const;

/** Tries the mutants of a candidate that is expected to be the last. They are no objection to it. */
export async function mutate(run: OpenRun, round: number): Promise<void> {
  const proved = provedIn(run, round);
  if (!proved?.route) return;
  await run.once(mutantsStep(run, round), () => tryMutants(run, round, requireCandidate(run, round), proved));
}

export function warnOfStrays(run: OpenRun, round: number): void {
  const strays = provedIn(run, round)?.strays?.map(describeStray) ?? [];
  if (strays.length > 0) run.warn({ kind: 'stray_files', message: `The change has stray files: ${some(strays, 20)}.` });
}

/** Records the proof, and does so again whenever the reviews or the mutants change what there is to say. */
export function announce(run: OpenRun, round: number, reviews: Review[] = []): void {
  const tests = examIn(run, round, reviews);
  if (tests.length > 0)
    run.record({ type: 'exam.finished', round, tests }, `${round}:${digest(isRestored(run, round), tests)}`);
  const proved = provedIn(run, round);
  if (!proved) return;
  const { commit } = requireCandidate(run, round);
  const waivers = waiversOf(proved.losses, warrantOf(run, reviews));
  const log = proved.failed[0]?.log;
  const mutated = run.stored(mutantsStep(run, round));
  const proof = withUnseenTests(
    { ...proofOf(proved, waivers, mutated), ...(log && { log }) },
    hiddenIn(run, round),
    tests,
  );
  run.record(
    { type: 'proof.finished', round, commit, proof },
    `${round}:${digest(isRestored(run, round), mutated, proof)}`,
  );
}

const noRegressionTest = (found: string): Objection => ({
  ending: ending('rejected', 'no_regression_test', `The change must bring a test that fails without it. ${found}`),
  feedback: noRegressionTestFeedback(found),
});
